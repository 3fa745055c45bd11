import type { ToolCall } from "#contracts";

/** A decider's word that a call is risky counts from this probability. */
const LIKELY_RISKY = 0.5;

export type Gate = { is: "allowed" } | { is: "denied" | "needs_approval"; reason: string };

/** A decider can send a call to a person. Nobody can wave one through, and no one can allow the worst. */
export function gate(
  { tool, effects, risky, input }: ToolCall,
  { distrusted, alwaysAsk }: { distrusted: readonly string[]; alwaysAsk: boolean },
): Gate {
  if (effects?.destructive && effects.reach === "external") {
    return {
      is: "denied",
      reason: `${tool} is destructive and reaches outside Cotejo, which is never allowed.`,
    };
  }
  if (distrusted.includes(tool)) {
    return {
      is: "denied",
      reason: `${tool} kept failing, and is refused for this run. Use another tool.`,
    };
  }
  const why = [
    !effects && "it does not declare its effects",
    effects?.destructive && !effects.reversible && "it cannot be undone",
    alwaysAsk && "the policy says so",
    (risky?.probability ?? 0) >= LIKELY_RISKY && `${risky?.by} thinks it risky`,
  ].find(Boolean);
  if (!why) return { is: "allowed" };
  return { is: "needs_approval", reason: `${tool} ${input} needs approval, because ${why}.` };
}
