// Whether one call may be made. The run's record is where a lease commits.
import type { Grant, Interruption, LeaseReply, LeaseRequest } from "#contracts";
import { toUsd } from "#model";
import type { Blockage } from "../breakers/breaker.ts";
import {
  fit,
  lessReserve,
  limitOf,
  type Amounts,
  type Fit,
  type Reserve,
} from "../money/amounts.ts";
import type { LedgerRef } from "../money/ledger.ts";
import { lesserEffort } from "../policy/policy.ts";
import { endOf, pastDeadline } from "./jobs.ts";
import { appendTrail, type BaseRun, type Context, type RunHold } from "./run.ts";
import { abandonHolds, settlementOf } from "./settle.ts";
import { gate } from "./tool-gate.ts";

export const CALL_TIMEOUT_MS = 300_000;
/** After a call's timeout, its holder has this long to settle. */
const SETTLE_MS = 30_000;
const WAIT_MS = 200;

/** A lease as it would be granted, and what the ledgers and the breakers said to it. */
export interface Terms {
  readonly amounts: Amounts;
  readonly grant: Omit<Grant, "outcome" | "timeoutMs">;
  /** Whether a smaller lease would still be worth having. */
  readonly shrinkable: boolean;
  readonly forCritic: Reserve;
  readonly shared: readonly { whose: string; limits: Amounts; fit: Fit }[];
  /** Whether the ledgers and the breakers have set the call aside. Nothing else may be granted. */
  readonly reserved: boolean;
  readonly ledger?: LedgerRef | undefined;
  readonly circuits: readonly string[];
  readonly blockage?: Pick<Blockage, "waitMs" | "reason"> | undefined;
  readonly alwaysAsk: boolean;
}

type Decision<R> = [R, LeaseReply];

export const usableBy = ({ holder }: LeaseRequest, limits: Amounts, reserve: Reserve) =>
  holder.role === "critic" ? limits : lessReserve(limits, reserve);

const describe = ({ call }: LeaseRequest) =>
  call.kind === "model" ? call.model : `${call.tool} ${call.input}`;

function isCurrent(run: BaseRun, { holder, leaseId }: LeaseRequest): boolean {
  if (run.result || holder.round !== run.round) return false;
  if (holder.role === "researcher" && holder.fence !== run.fence) return false;
  // A proposal that was taken for lost can turn up beside the one that replaced it.
  if (holder.role === "critic" && (holder.job ?? run.job) !== run.job) return false;
  // A lease id is good for one answer, even if its release overtook it.
  return !run.holds.some((held) => held.leaseId === leaseId) && !settlementOf(run, leaseId);
}

/** Says no, on record: to the rest of the run if there is a `cause`, and else to this call. */
function refuse<R extends BaseRun>(
  run: R,
  request: LeaseRequest,
  why: Interruption | { reason: string },
  now: number,
): Decision<R> {
  const { reason } = why;
  return [
    appendTrail(run, {
      at: now,
      type: "refused",
      role: request.holder.role,
      call: describe(request),
      reason,
    }),
    "cause" in why ? { outcome: "refused", ...why } : { outcome: "denied", reason },
  ];
}

/** In place of terms, a string says why the call has no price. */
export function lease<R extends BaseRun>(
  before: R,
  { request, terms }: { request: LeaseRequest; terms: Terms | string },
  context: Context,
): Decision<R> {
  const { now } = context;
  if (!isCurrent(before, request)) return [before, { outcome: "superseded" }];
  // A ruling changes what the worker is about to ask, so it must hear that first.
  if (request.cycle && hasRuling(before)) return [before, { outcome: "report" }];
  if (typeof terms === "string")
    return refuse(before, request, { cause: "failed", reason: terms }, now);
  // A worker that lost its job will not settle, and its successor must not wait for it.
  const asking = request.holder;
  const isLost = ({ holder }: RunHold) =>
    holder.role === "researcher"
      ? holder.fence < before.fence
      : asking.role === "critic" && holder.delivery !== asking.delivery;
  const marked = request.private && !before.private ? { ...before, private: true } : before;
  const run = abandonHolds(marked, context, isLost);
  const timeLeft = (asking.role === "critic" ? endOf(run) : (run.deadline ?? Infinity)) - now;
  if (timeLeft <= 0) return refuse(run, request, pastDeadline(run), now);
  return (
    guarded(run, request, terms, now) ??
    unaffordable(run, request, terms, now) ??
    granted(run, request, terms, timeLeft, now)
  );
}

const hasRuling = ({ loopGuard }: BaseRun) =>
  Boolean(loopGuard?.ruling.interruption ?? loopGuard?.ruling.notices.length);

function guarded<R extends BaseRun>(
  run: R,
  request: LeaseRequest,
  { alwaysAsk }: Terms,
  now: number,
): Decision<R> | undefined {
  const { holder, call } = request;
  if (holder.role !== "researcher") return undefined;
  const stopped = run.loopGuard?.ruling.interruption;
  if (stopped) return refuse(run, request, stopped, now);
  if (call.kind === "model") {
    const reason = `The run reached its limit of ${run.limits.cycles} cycles.`;
    const over = call.purpose === "research" && run.cycles >= run.limits.cycles;
    return over ? refuse(run, request, { cause: "cycles", reason }, now) : undefined;
  }
  const ruling = gate(call, { distrusted: run.loopGuard?.distrusted ?? [], alwaysAsk });
  if (ruling.is === "allowed") return undefined;
  const { reason } = ruling;
  if (ruling.is === "denied") return refuse(run, request, { reason }, now);
  if (run.approved?.includes(call.fingerprint)) return undefined;
  // A worker that died may have asked for a call that its successor will never make.
  const { fence } = holder;
  const awaiting =
    run.awaiting?.fence === fence ? run.awaiting : { fingerprint: call.fingerprint, reason, fence };
  return refuse({ ...run, awaiting }, request, { cause: "approval", reason }, now);
}

function unaffordable<R extends BaseRun>(
  run: R,
  request: LeaseRequest,
  terms: Terms,
  now: number,
): Decision<R> | undefined {
  const limits = run.limits.amounts;
  const own = {
    whose: "The run's",
    limits,
    fit: fit(run, usableBy(request, limits, terms.forCritic), terms.amounts),
  };
  const accounts = [own, ...terms.shared];
  for (const account of accounts) {
    if (account.fit.is !== "gone") continue;
    if (terms.shrinkable) return [run, { outcome: "wait", ms: 0, reason: "Resizing the call." }];
    const reason = `${account.whose} ${describeLimit(account.fit.meter, account.limits)} cannot cover another call.`;
    return refuse(run, request, { cause: "budget", reason }, now);
  }
  if (terms.blockage) {
    const { waitMs, reason } = terms.blockage;
    if (request.optional && waitMs > 0) return refuse(run, request, { reason }, now);
    return [run, { outcome: "wait", ms: Math.ceil(waitMs), reason }];
  }
  if (accounts.some((account) => account.fit.is !== "fits"))
    return [run, { outcome: "wait", ms: WAIT_MS, reason: "Calls in flight hold the budget." }];
  if (terms.reserved) return undefined;
  const reason = "The state changed while the lease was being decided.";
  return [run, { outcome: "wait", ms: 0, reason }];
}

function granted<R extends BaseRun>(
  run: R,
  request: LeaseRequest,
  terms: Terms,
  timeLeft: number,
  now: number,
): Decision<R> {
  const { holder, call, leaseId } = request;
  const { amounts, ledger, circuits, grant } = terms;
  const timeoutMs = Math.ceil(Math.min(CALL_TIMEOUT_MS, timeLeft));
  const purpose = call.kind === "model" ? call.purpose : undefined;
  const held = {
    leaseId,
    holder,
    model: grant.model,
    purpose,
    amounts,
    ledger,
    circuits,
    at: now,
    expiresAt: now + timeoutMs + SETTLE_MS,
  };
  const entry = {
    leaseId,
    role: holder.role,
    call: grant.model ?? describe(request),
    microUsd: amounts.microUsd ?? 0,
  };
  // An approval covers one call. One that only reads may be repeated, as it is after a crash.
  const spends = call.kind === "tool" && call.effects?.destructive !== false;
  const approved = spends
    ? run.approved?.filter((fingerprint) => fingerprint !== call.fingerprint)
    : run.approved;
  return [
    appendTrail(
      { ...run, approved, holds: [...run.holds, held] },
      { at: now, type: "granted", ...entry },
    ),
    {
      outcome: "granted",
      ...grant,
      timeoutMs,
      effort: grant.effort && lesserEffort(grant.effort, run.limits.effort),
    },
  ];
}

function describeLimit(meter: string, limits: Amounts): string {
  const limit = limitOf(limits, meter);
  if (meter === "microUsd") return `budget of $${toUsd(limit)}`;
  if (meter === "ms") return `limit of ${limit / 1_000} seconds`;
  return `limit of ${limit} ${meter.replace("modelCalls", "model calls").replace(/^tool:(.*)/, "$1 calls")}`;
}
