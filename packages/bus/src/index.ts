export { Bus, NoResponder, type BusOptions, type HeardEvent } from "./bus.ts";
export { connectNats, readNatsAccess, type NatsAccess } from "./connect.ts";
export { consume, type Worker } from "./consumer.ts";
export { Superseded, type Job, type Tuning } from "./delivery.ts";
export { PERMISSIONS } from "./permissions.ts";
export { inboxOf } from "./replies.ts";
