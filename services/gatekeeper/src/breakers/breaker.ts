import type { BreakerState, FailureReport, RunAddress } from "#contracts";
import { keyOf } from "#store";
import type { BreakerPolicy } from "../policy/policy.ts";

/** How often a run asks again while another's probe is out. */
const PROBE_WAIT_MS = 500;

/** Closed without `openUntil`, open until then, and half-open after it. */
export interface Breaker {
  /** Failures in a row. */
  readonly failures: number;
  /** The only tenant whose calls have failed, if there is just one. It may be the cause. */
  readonly suspect?: string | undefined;
  readonly openUntil?: number | undefined;
  readonly successes: number;
  readonly probe?: { readonly id: string; readonly until: number } | undefined;
  /** From `retry-after`. It holds every tenant back, whatever the state. */
  readonly notBefore?: number | undefined;
}

export const CLOSED: Breaker = { failures: 0, successes: 0 };

export const stateOf = ({ openUntil }: Breaker, now: number): BreakerState["state"] =>
  openUntil === undefined ? "closed" : now < openUntil ? "open" : "half_open";

/** What stands in a call's way. */
export interface Blockage {
  readonly waitMs: number;
  readonly reason: string;
  /** Whether only this model is out, so that another could stand in. */
  readonly replaceable: boolean;
}

export const probeOf = ({ tenant, runId }: RunAddress, leaseId: string) =>
  keyOf(tenant, runId, leaseId);

export type Clearance = { is: "clear" | "probe" } | { is: "open" | "throttled"; waitMs: number };

export function clearance(breaker: Breaker, now: number): Clearance {
  const { openUntil, probe, notBefore = 0 } = breaker;
  const tripped = openUntil !== undefined;
  if (tripped && now < openUntil) return { is: "open", waitMs: openUntil - now };
  if (tripped && probe && now < probe.until) return { is: "open", waitMs: PROBE_WAIT_MS };
  if (now < notBefore) return { is: "throttled", waitMs: notBefore - now };
  return { is: tripped ? "probe" : "clear" };
}

/** True if the call may go, as the one probe or because the breaker has closed meanwhile. */
export function takeProbe(
  breaker: Breaker,
  probe: Breaker["probe"],
  now: number,
): [Breaker, boolean] {
  const { is } = clearance(breaker, now);
  return [is === "probe" ? { ...breaker, probe } : breaker, is === "probe" || is === "clear"];
}

export interface CallOutcome extends Pick<FailureReport, "outage" | "retryAfterMs"> {
  readonly id: string;
  readonly tenant: string;
  readonly succeeded: boolean;
  /** Whether the breaker binds all tenants, and so must not trip on the failures of one. */
  readonly shared?: boolean;
}

export function record(
  before: Breaker,
  outcome: CallOutcome,
  policy: BreakerPolicy,
  now: number,
): Breaker {
  const { id, tenant, succeeded, shared, outage, retryAfterMs } = outcome;
  const probed = before.probe?.id === id;
  let breaker = probed ? { ...before, probe: undefined } : before;
  if (retryAfterMs)
    breaker = { ...breaker, notBefore: Math.max(breaker.notBefore ?? 0, now + retryAfterMs) };
  const isOpen = breaker.openUntil !== undefined;

  if (outage) {
    const alone = outage === "erring" && (breaker.failures === 0 || breaker.suspect === tenant);
    const failures = breaker.failures + 1;
    // While it is open, only the probe decides: other calls started before it tripped.
    const trips = isOpen ? probed : failures >= policy.failures && !(shared && alone);
    return {
      ...breaker,
      failures,
      suspect: alone ? tenant : undefined,
      ...(trips && { openUntil: now + policy.openSeconds * 1_000, successes: 0 }),
    };
  }
  if (!succeeded || (isOpen && !probed) || breaker.failures === 0) return breaker;
  const successes = breaker.successes + 1;
  return isOpen && successes < policy.successes
    ? { ...breaker, successes }
    : { ...CLOSED, notBefore: breaker.notBefore };
}
