import type { Checkpoint } from "../state/checkpoints.ts";
import { withNotices, type Call } from "../state/conversation.ts";
import { submitFindings } from "../tools/submission.ts";
import type { Agent } from "./agent.ts";

/** Settled once, since later rounds name the strategy that ran as if it had been asked for. */
export function initialManner({ strategy = "loop", assignment }: Agent): Checkpoint["manner"] {
  return strategy === "direct" && assignment.strategy === "direct" ? "sole" : strategy;
}

/** A direct answer ends with its one submission, or turns into a loop where it may. */
export function afterDirect(
  { assignment }: Agent,
  state: Checkpoint,
  calls: readonly Call[],
): Checkpoint {
  if (state.manner === "loop" || state.malformed > 0 || state.interruption) return state;
  const submitted = calls.some(({ name }) => name === submitFindings.name);
  if (state.manner === "sole")
    return submitted ? { ...state, answered: state.answered ?? false } : state;

  if (state.answered === undefined) return { ...state, manner: "loop" };
  const found = state.answered && state.claims.length + assignment.established.length > 0;
  // A search and a submission take a cycle each.
  if (found || state.round > 0 || assignment.cycles - state.cycles < 2) return state;
  return withNotices(
    { ...state, manner: "loop", answered: undefined },
    "Only one search has been made. Search for what is missing, in other words. If nothing " +
      "could help, submit again with state not_answered.",
  );
}
