import type { Interruption } from "#contracts";
import type { Reply } from "#model";
import { windowAfterOverflow, type ContextBudget } from "../context/budget.ts";
import { passagesInView } from "../context/view.ts";
import type { Checkpoint } from "../state/checkpoints.ts";
import { messagesOf, withNotices, tell, textIn } from "../state/conversation.ts";
import { callWrittenIn, submissionFromProse } from "../tools/repair-output.ts";
import type { Turn } from "./agent.ts";

const MAX_UNUSABLE_REPLIES = 2;
const MAX_PAUSES = 3;
const WHOLE = new Set<unknown>(["tool_use", "end_turn", "stop_sequence", "pause_turn"]);

/** The next turn finds the conversation too long, and starts a smaller one. */
export const overflowed = (
  state: Checkpoint,
  contextBudget: ContextBudget,
  named?: number,
): Checkpoint => ({
  ...state,
  window: windowAfterOverflow(contextBudget, named),
  prefix: undefined,
});

/** What a reply leads to, by the reason that it stopped for. */
export function withReply(
  before: Checkpoint,
  reply: Reply,
  { contextBudget, tools }: Pick<Turn, "contextBudget" | "tools">,
  question: string,
): Checkpoint {
  const { content, stopReason, settlement, measured } = reply;
  const state = { ...before, cycles: before.cycles + 1, settlement };
  const misfires = state.misfires + 1;
  const stop = (cause: Interruption["cause"], reason: string) => ({
    ...state,
    interruption: { cause, reason },
  });
  const keeping = (blocks: readonly object[]) => ({
    ...state,
    measured,
    history: [...state.history, JSON.stringify({ role: "assistant", content: blocks })],
  });
  // A cycle with no calls is reported too: it is one that failed.
  const again = (from: Checkpoint, notice: string) =>
    withNotices({ ...from, misfires, unreported: [] }, notice);

  if (stopReason === "refusal")
    return stop("failed", `The model declined to go on (${reply.refusalCategory ?? "no reason"}).`);
  if (stopReason === "model_context_window_exceeded") return overflowed(state, contextBudget);
  if (stopReason === "max_tokens" && reply.squeezed)
    return stop("budget", "The budget ran out in the middle of a reply.");

  // Any other reply that is not whole may hold half a call, so all of it is dropped.
  if (!WHOLE.has(stopReason)) {
    if (misfires >= MAX_UNUSABLE_REPLIES)
      return stop("truncated", `The model's reply was cut short (${stopReason}).`);
    return stopReason === "schema_enforcement_failed"
      ? again(state, "Your reply did not fit the tool's schema. Make the call again.")
      : again(state, "Your reply was cut off. Give a shorter one.");
  }

  // Providers send empty text, and reject it when it comes back.
  const blocks = content.filter((block) => block.type !== "text" || block.text.trim());
  if (blocks.some(({ type }) => type === "tool_use")) return { ...keeping(blocks), misfires: 0 };

  const text = textIn(content);
  const kept = text ? keeping(blocks) : state;
  if (stopReason === "pause_turn") {
    return misfires > MAX_PAUSES
      ? stop("truncated", `The model's reply was cut short (${stopReason}).`)
      : tell({ ...kept, misfires }, "Go on.");
  }

  const last = misfires >= MAX_UNUSABLE_REPLIES;
  const meant =
    callWrittenIn(text, tools) ??
    (last ? submissionFromProse(text, question, passagesInView(messagesOf(state))) : undefined);
  if (meant) {
    const call = { type: "tool_use", id: `toolu_meant_${state.cycles}`, ...meant };
    // The provider has counted the reply, and not the call that stands in for it.
    return { ...keeping([call]), measured: before.measured, misfires: 0 };
  }
  if (last)
    return { ...state, answered: false, gaps: [{ reason: "The model submitted no findings." }] };
  return again(
    text ? tell(kept, "That was not a tool call.") : state,
    "Only submit_findings reaches the user. Call it now, with only what answers the question. " +
      'If nothing does, send "findings": [] and "state": "not_answered".',
  );
}
