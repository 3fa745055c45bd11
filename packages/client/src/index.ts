export { BatchClient } from "./batch-client.ts";
export type { EndedRow } from "./batches.ts";
export { Client } from "./client.ts";
export { awaitReading, TOO_BIG, type Added, type LocalFile } from "./upload.ts";
export type { RunEvent } from "./api.ts";
