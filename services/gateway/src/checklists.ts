import { fork } from "node:child_process";
import pLimit from "p-limit";
import type { Row } from "#checklists";
import { invalid, outage, workerPath } from "#runtime";
import { Refusal } from "./problems.ts";

const HEAP_MIB = 384;
const READING_MS = 20_000;
const inTurn = pLimit(2);

export type Reading = { questions: Row[] } | { refusal: string };

function readApart(bytes: Buffer, name: string, signal: AbortSignal): Promise<Reading> {
  signal.throwIfAborted();
  const child = fork(workerPath("checklist"), {
    execArgv: [`--max-old-space-size=${HEAP_MIB}`],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    env: {},
    signal,
    timeout: READING_MS,
    killSignal: "SIGKILL",
  });
  return new Promise<Reading>((resolve, reject) => {
    const tooLarge = `${name} is too big for a checklist. Save only its questions, as CSV.`;
    child
      .on("message", resolve)
      .on("error", (cause) => reject(outage("The gateway could not read the checklist.", cause)))
      .on("close", (code, killedBy) => {
        if (code !== null) reject(new Error(`The checklist's reader ended with code ${code}.`));
        // Ctrl-C reaches the whole process group.
        else if (killedBy === "SIGINT" || killedBy === "SIGTERM")
          reject(outage("The gateway is stopping."));
        else reject(new Refusal("too_large", tooLarge));
      })
      .send({ bytes, name });
  }).finally(() => child.kill("SIGKILL"));
}

/**
 * Reads in a process of its own. A malformed workbook of a kilobyte can need gigabytes, and no
 * stream would move while a large file was parsed here.
 */
export async function questionsIn(bytes: Buffer, name: string, signal: AbortSignal) {
  const reading = await inTurn(() => readApart(bytes, name, signal));
  if ("refusal" in reading) throw invalid(reading.refusal);
  return reading;
}
