import type { Prompt } from "#model";
import { digest } from "#runtime";
import type { Checkpoint } from "../state/checkpoints.ts";
import { bytesOf } from "./view.ts";

const MAX_OUTPUT_TOKENS = 4_096;
/** English has about four. Spanish, numbers and markup have fewer. */
const BYTES_PER_TOKEN = 3;
/** What a provider adds to a request that has tools. */
const TOOL_OVERHEAD_TOKENS = 350;
/** A history shorter than this is worth more to the model than it costs. */
const SHORT_HISTORY_TOKENS = 8_000;
/** What a summary and a new conversation cost, in tokens read from the cache, at Claude's prices. */
const RESTART_TOKENS = 50_000;
/** How many calls it takes for a new conversation to have paid for itself. */
const PAYBACK_CYCLES = 6;
const TURN_BYTES = 60_000;
/** One passage of the greatest length, with its markup. */
const LEAST_BYTES = 1_800;
const AFTER_OVERFLOW = 0.6;

/** The start of every request of a run. */
export type Prefix = Required<Pick<Prompt, "system" | "tools">>;

let lastMeasured: { prefix: Prefix; key: string; bytes: number } | undefined;

/** A prefix's digest and size. Nearly every run has the same one as the run before. */
export function measureOf(prefix: Prefix) {
  const { system, tools } = lastMeasured?.prefix ?? {};
  const same =
    system === prefix.system &&
    tools?.length === prefix.tools.length &&
    tools.every((tool, index) => tool === prefix.tools[index]);
  if (!lastMeasured || !same)
    lastMeasured = { prefix, key: digest(prefix), bytes: bytesOf(prefix) };
  return lastMeasured;
}

export type ContextBudget = ReturnType<typeof contextBudgetOf>;

/** How a conversation stands against the model's window, as far as can be told without asking. */
export function contextBudgetOf(
  state: Checkpoint,
  prefixBytes: number,
  goal: string,
  modelTokens: number,
) {
  const { history, measured, notices, misfires } = state;
  const window = Math.min(modelTokens, state.window ?? Infinity);
  const outputTokens = Math.min(MAX_OUTPUT_TOKENS * (1 + misfires), Math.floor(window / 4));
  const sum = (texts: readonly string[]) =>
    texts.reduce((bytes, text) => bytes + Buffer.byteLength(text), 0);

  // Text that the provider has counted as denser than usual is taken to stay so.
  const counted = prefixBytes + sum(history.slice(0, measured?.messages ?? 0));
  const density = Math.min(
    BYTES_PER_TOKEN,
    measured?.tokens ? counted / measured.tokens : Infinity,
  );
  const added = sum([...history.slice(measured?.messages ?? 0), ...notices]);
  const prefixTokens = TOOL_OVERHEAD_TOKENS + prefixBytes / BYTES_PER_TOKEN;
  const inputTokens = Math.ceil((measured?.tokens || prefixTokens) + added / density);

  const freshBytes = Math.floor((window - outputTokens - prefixTokens) * density) - bytesOf(goal);
  return {
    window,
    inputTokens,
    outputTokens,
    overflows: inputTokens + outputTokens > window,
    tooSmall: freshBytes < LEAST_BYTES,
    /** What a new conversation can hold besides its goal. */
    freshBytes,
    /** What one turn's results may take, so that they would fit a new conversation too. */
    turnBytes: Math.min(TURN_BYTES, Math.max(LEAST_BYTES, Math.floor(0.6 * freshBytes))),
    /** What a new conversation would no longer carry. */
    historyTokens: measured ? measured.tokens - prefixTokens : 0,
    replies: Math.floor(history.length / 2),
  };
}

/** A step is cheapest if a conversation ends when rereading it has cost as much as a restart. */
export function shouldCompact(
  { historyTokens, replies }: ContextBudget,
  cyclesLeft: number,
): boolean {
  const reread = (historyTokens * (replies - 1)) / 2;
  return (
    historyTokens > SHORT_HISTORY_TOKENS && reread > RESTART_TOKENS && cyclesLeft >= PAYBACK_CYCLES
  );
}

/** Always less than what was tried, so that overflows come to an end. */
export function windowAfterOverflow(contextBudget: ContextBudget, named = Infinity): number {
  const tried = Math.min(
    contextBudget.window,
    contextBudget.inputTokens + contextBudget.outputTokens,
  );
  return named < tried ? named : Math.floor(AFTER_OVERFLOW * tried);
}
