// How a lease is closed, and what it is charged.
import type { Settlement } from "#contracts";
import { costMicroUsd, NO_PRICE, totalTokens, type ModelEntry } from "#model";
import { probeOf } from "../breakers/breaker.ts";
import { sum, type Amounts } from "../money/amounts.ts";
import type { LedgerHold, LedgerRef } from "../money/ledger.ts";
import {
  addressOf,
  appendTrail,
  type BaseRun,
  type Context,
  type RunHold,
  type Settled,
} from "./run.ts";

export const settlementOf = (run: BaseRun, leaseId: string) =>
  run.trail.findLast(
    (entry): entry is Settled & { at: number } =>
      entry.type === "settled" && entry.leaseId === leaseId,
  );

/** Closes a lease, once. One that was never granted is recorded too, so that it never will be. */
export function settle<R extends BaseRun>(
  run: R,
  { settlement, prices }: { settlement: Settlement; prices?: ReadonlyMap<string, ModelEntry> },
  context: Context,
): R {
  const { leaseId, outcome, usage, failure, lateMs } = settlement;
  const earlier = settlementOf(run, leaseId);
  if (earlier) {
    // The first attempt may have died before it reached the ledgers.
    const { ledger, amounts } = earlier;
    if (ledger) context.effects.push({ type: "charge", ledger, amounts });
    return run;
  }
  const held = run.holds.find((hold) => hold.leaseId === leaseId);
  if (!held) {
    const { now: at } = context;
    return appendTrail(run, { at, type: "settled", leaseId, outcome: "released", amounts: {} });
  }

  const price = held.purpose === "answer" ? NO_PRICE : prices?.get(held.model ?? "");
  const billed = outcome === "used" &&
    usage &&
    price && { microUsd: costMicroUsd(price, usage), tokens: totalTokens(usage) };
  const amounts = outcome === "released" ? {} : { ...held.amounts, ...billed };
  const cycles = run.cycles + Number(held.purpose === "research" && outcome === "used");
  return close({ ...run, cycles }, held, { outcome, amounts, failure }, context, lateMs);
}

/** Charges leases in full, because nobody can say what became of their calls. */
export function abandonHolds<R extends BaseRun>(
  run: R,
  context: Context,
  which = (_held: RunHold) => true,
): R {
  return run.holds
    .filter(which)
    .reduce(
      (state, held) => close(state, held, { outcome: "unknown", amounts: held.amounts }, context),
      run,
    );
}

/**
 * Decides for good the fate of a hold that a ledger has had for a while. Unless its call may still
 * be going on, it is charged if it was granted, and can no longer be granted if it was not.
 */
export function reconcile<R extends BaseRun>(
  before: R,
  { hold }: { hold: LedgerHold & LedgerRef },
  context: Context,
): R {
  const { leaseId, holdId, day, pool, total } = hold;
  const live = before.holds.find((one) => one.leaseId === leaseId && one.expiresAt > context.now);
  const run = live
    ? before
    : settle(before, { settlement: { leaseId, outcome: "unknown" } }, context);
  // A request that was delivered twice took two holds, and the grant has only one of them.
  if ((live ?? settlementOf(run, leaseId))?.ledger?.holdId !== holdId)
    context.effects.push({ type: "charge", ledger: { holdId, day, pool, total }, amounts: {} });
  return run;
}

function close<R extends BaseRun>(
  run: R,
  { leaseId, ledger, model, circuits, at, expiresAt, amounts: heldAmounts }: RunHold,
  closing: Pick<Settled, "outcome" | "amounts" | "failure">,
  { now, effects }: Context,
  lateMs = 0,
): R {
  const { outcome, failure } = closing;
  // Time cannot be known beforehand, so a lease holds a token amount and is charged what it took.
  const time = "ms" in heldAmounts && { ms: Math.max(0, Math.min(now - lateMs, expiresAt) - at) };
  const amounts: Amounts = { ...closing.amounts, ...time };
  if (ledger) effects.push({ type: "charge", ledger, amounts });
  effects.push({
    type: "tellBreakers",
    circuits,
    at: now,
    outcome: {
      id: probeOf(addressOf(run), leaseId),
      tenant: run.tenant,
      succeeded: outcome === "used",
      // A call that the run's own deadline cut short says nothing about the provider.
      outage: now < (run.deadline ?? Infinity) ? failure?.outage : undefined,
      retryAfterMs: failure?.retryAfterMs,
    },
  });
  const called = model !== undefined && outcome !== "released" && !run.models.includes(model);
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
