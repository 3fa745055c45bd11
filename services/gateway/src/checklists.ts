import { fork } from "node:child_process";
import pLimit from "p-limit";
import type { Filling, Row } from "#checklists";
import type { ShownResult } from "#exports";
import { invalid, outage, workerPath } from "#runtime";
import { Refusal } from "./problems.ts";

const HEAP_MIB = 384;
const READING_MS = 20_000;
const inTurn = pLimit(2);

export interface Task {
  readonly bytes: Buffer;
  readonly name: string;
  readonly fill?: Filling & { readonly results: readonly ShownResult[] };
}

export type Outcome = { questions: Row[] } | { filled: Buffer } | { refusal: string };

function workApart(task: Task, signal: AbortSignal): Promise<Outcome> {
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
  return new Promise<Outcome>((resolve, reject) => {
    const tooLarge = `${task.name} is too big for a checklist. Save only its questions, as CSV.`;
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
      .send(task);
  }).finally(() => child.kill("SIGKILL"));
}

/**
 * Works in a process of its own. A malformed workbook of a kilobyte can need gigabytes, and no
 * stream would move while a large file was parsed here.
 */
async function outcomeOf(task: Task, signal: AbortSignal) {
  const outcome = await inTurn(() => workApart(task, signal));
  if ("refusal" in outcome) throw invalid(outcome.refusal);
  return outcome;
}

export const questionsIn = (bytes: Buffer, name: string, signal: AbortSignal) =>
  outcomeOf({ bytes, name }, signal);

export async function filledIn(task: Required<Task>, signal: AbortSignal): Promise<Buffer> {
  const outcome = await outcomeOf(task, signal);
  if ("filled" in outcome) return outcome.filled;
  throw new Error("The checklist was read, and not filled.");
}
