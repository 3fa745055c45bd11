import type { Advice } from "#contracts";
import { Failure, Interrupted, type LeaseClient } from "#model";
import type { JevSettings } from "./jev.ts";
import type { Answer, Decider, QuestionName, StateOf } from "./questions.ts";
import { RULE_DECIDER } from "./rules.ts";

export type { JevSettings } from "./jev.ts";
export { RISKY, type Decider, type StateOf } from "./questions.ts";

export async function openDecider(jev: JevSettings | undefined): Promise<Decider> {
  return jev ? new (await import("./jev.ts")).JevDecider(jev) : RULE_DECIDER;
}

/** Advice is never worth ending a run for, so the rules stand in. `by` says who answered. */
export async function consult<Name extends QuestionName>(
  decider: Decider,
  name: Name,
  state: StateOf<Name>,
  leases: LeaseClient,
): Promise<Answer<Name> & { by: string }> {
  try {
    return { ...(await decider.decide(name, state, leases)), by: decider.name };
  } catch (error) {
    if (!(error instanceof Failure || error instanceof Interrupted)) throw error;
    leases.report("decider", `${decider.name} did not answer, so the rules did. ${error.message}`);
    return consult(RULE_DECIDER, name, state, leases);
  }
}

/** The probability that something holds, from an answer that says whether it does. */
export const adviceThat = (
  holds: boolean,
  { probability, by }: { probability: number; by: string },
): Advice => ({
  probability: holds ? probability : 1 - probability,
  by,
});
