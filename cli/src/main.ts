import { setMaxListeners } from "node:events";
import { CommanderError } from "commander";
import { CotejoError, messageOf } from "#runtime";
import { EXIT } from "./command.ts";
import { programWith } from "./program.ts";
import { note } from "./terminal.ts";

const interruption = new AbortController();
setMaxListeners(0, interruption.signal);
let firstSignalAt = Infinity;
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(signal, () => {
    // Under npm, one Ctrl-C arrives twice. A later one means that the user will not wait.
    if (Date.now() - firstSignalAt > 500) process.exit(EXIT.interrupted);
    firstSignalAt = Math.min(firstSignalAt, Date.now());
    interruption.abort();
  });
}
// The reader has left, as `head` does.
for (const stream of [process.stdout, process.stderr])
  stream.on("error", () => interruption.abort());

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.badInput;
  if (interruption.signal.aborted) return EXIT.interrupted;
  note(`cotejo: ${messageOf(error)}`);
  if (error instanceof CotejoError && error.code !== "internal") {
    return error.code === "unavailable" ? EXIT.unavailable : EXIT.badInput;
  }
  if (error instanceof Error && process.env.COTEJO_LOG_LEVEL === "debug") note(error.stack ?? "");
  return EXIT.failed;
}

await programWith(interruption.signal)
  .parseAsync()
  .catch((error: unknown) => (process.exitCode = exitCodeFor(error)));
// A job that overran the drain may still have a timer, and must not keep the process alive.
process.stdout.write("", () => process.exit());
