export { Bus, NoResponder } from "./bus.ts";
export { connectNats, NatsUrl, readNatsAccess } from "./connect.ts";
export { consume, type Worker } from "./consumer.ts";
export { Superseded, type Job, type Tuning } from "./job.ts";
export { PERMISSIONS } from "./permissions.ts";
export { natsPort, type BusPort } from "./port.ts";
export { inboxOf } from "./replies.ts";
export { JobCensus } from "./job-census.ts";
export { removeMessages } from "./removal.ts";
