export { BatchClient } from "./batch-client.ts";
export { Client } from "./client.ts";
export { TOO_BIG, type Added, type LocalFile } from "./upload.ts";
export type { RunEvent } from "./api.ts";
