import type { LeaseReply, LeaseRequest } from "#contracts";
import { ruleOnCycle } from "../run/jobs.ts";
import type { Policy } from "../policy/policy.ts";
import type { Run } from "../run/run.ts";
import { settle } from "../run/settle.ts";

/** What a worker had yet to tell when it asked for a lease. */
type PendingSettlements = Pick<LeaseRequest, "settlements" | "cycle">;

/**
 * Takes in the settlements, and the cycle if nothing follows from it. Any other cycle changes what
 * the worker is about to ask, so it comes with the reply that ends the request.
 */
export function catchUp(
  before: Run,
  { settlements = [], cycle }: PendingSettlements,
  policy: Policy,
  now: number,
): [Run, LeaseReply | undefined] {
  const run = settlements.reduce(
    (state, settlement) => settle(state, settlement, (model) => policy.model(model), now),
    before,
  );
  if (!cycle) return [run, undefined];
  const [watched, ruling] = ruleOnCycle(run, cycle, policy.guards, now);
  const quiet = ruling?.notices.length === 0 && !ruling.interruption;
  return quiet ? [watched, undefined] : [run, { outcome: "report" }];
}
