export { BatchClient } from "./batch-client.ts";
export { Client } from "./client.ts";
export { awaitReading, TOO_BIG, type Added, type LocalFile } from "./upload.ts";
export type { RunEvent } from "./api.ts";
