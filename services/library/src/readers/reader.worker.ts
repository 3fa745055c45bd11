// The process that parses files, one at a time. `processes.ts` starts it.
import { Worker } from "node:worker_threads";
import { workerPath } from "#runtime";
import { chunkContents } from "./chunking.ts";
import type { ReaderMessage } from "./processes.ts";
import { readContents, type Input } from "./read.ts";

const workerData = { maxBytes: Number(process.argv[2]), parent: process.ppid };
new Worker(workerPath("reader-watchdog"), { workerData }).unref();

// Ctrl-C reaches the whole process group, but the library decides when its readers stop.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
process.on("disconnect", () => process.exit());
// PDF.js leaves rejections unhandled for a damaged page, which it also reports in the usual way.
process.on("unhandledRejection", () => {});
const send = (message: ReaderMessage) => process.send?.(message);
process.on("message", (input: Input) => {
  readContents(input, (progress) => send({ progress }))
    .then((contents) => send(chunkContents(contents)))
    .catch(() => process.exit(1));
});
process.send?.("ready");
