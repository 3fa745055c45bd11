import type { Settlement } from "#contracts";
import { costMicroUsd, totalTokens, type ModelEntry } from "#model";
import { sum, type Amounts } from "../money/amounts.ts";
import { appendTrail, type Run, type RunHold, type Settled } from "./run.ts";

export const settlementOf = (run: Run, leaseId: string) =>
  run.trail.findLast(
    (entry): entry is Settled & { at: number } =>
      entry.type === "settled" && entry.leaseId === leaseId,
  );

/** Closes a lease, once. One that was never granted is recorded too, so that it never will be. */
export function settle(
  run: Run,
  { leaseId, outcome, usage, failure, lateMs }: Settlement,
  prices: (model: string) => ModelEntry | undefined,
  now: number,
): Run {
  if (settlementOf(run, leaseId)) return run;
  const held = run.holds.find((hold) => hold.leaseId === leaseId);
  if (!held)
    return appendTrail(run, {
      at: now,
      type: "settled",
      leaseId,
      outcome: "released",
      amounts: {},
    });

  const price = held.model === undefined ? undefined : prices(held.model);
  const billed = outcome === "used" &&
    usage &&
    price && { microUsd: costMicroUsd(price, usage), tokens: totalTokens(usage) };
  const amounts = outcome === "released" ? {} : { ...held.amounts, ...billed };
  const isCycle = held.purpose === "research" && outcome === "used";
  return close(
    { ...run, cycles: run.cycles + Number(isCycle) },
    held,
    { outcome, amounts, failure },
    now,
    lateMs,
  );
}

/** Charges leases in full, because nobody can say what became of their calls. */
export function abandonHolds(run: Run, which: (held: RunHold) => boolean, now: number): Run {
  return run.holds
    .filter(which)
    .reduce(
      (state, held) => close(state, held, { outcome: "unknown", amounts: held.amounts }, now),
      run,
    );
}

function close(
  run: Run,
  { leaseId, ledger, model, at, expiresAt, amounts: heldAmounts }: RunHold,
  closing: Pick<Settled, "outcome" | "amounts" | "failure">,
  now: number,
  lateMs = 0,
): Run {
  // Time cannot be known beforehand, so a lease holds a token amount and is charged what it took.
  const time = "ms" in heldAmounts && { ms: Math.max(0, Math.min(now - lateMs, expiresAt) - at) };
  const amounts: Amounts = { ...closing.amounts, ...time };
  const called =
    model !== undefined && closing.outcome !== "released" && !run.models.includes(model);
  return appendTrail(
    {
      ...run,
      holds: run.holds.filter((held) => held.leaseId !== leaseId),
      spent: sum([run.spent, amounts]),
      models: called ? [...run.models, model] : run.models,
    },
    { at: now, type: "settled", leaseId, ledger, ...closing, amounts },
  );
}
