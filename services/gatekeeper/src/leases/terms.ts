// The terms on which a call could be made: its model, its size, and the accounts that pay for it.
import type { LeaseRequest } from "#contracts";
import type { Parts } from "../dispatch/parts.ts";
import { fit, largest, limitOf, overrun, type Amounts } from "../money/amounts.ts";
import { dayOf, INSTALLATION, type LedgerRef } from "../money/ledger.ts";
import { onFallback, priceOf } from "../policy/pricing.ts";
import { usableBy, type Terms } from "../run/lease.ts";
import type { BaseRun } from "../run/run.ts";
import { circuitsOf } from "../store/shared-breakers.ts";

interface SharedAccount {
  readonly owner: string;
  readonly period: string;
  readonly whose: string;
  readonly limits: Amounts;
}

export interface LeasePlan {
  /** Nothing is reserved yet, so these can lead to any answer but a grant. */
  readonly terms: Terms;
  /** The tenant's day, the installation's, and any pools. None for a call that none of them limits. */
  readonly accounts: readonly (SharedAccount & { readonly usable: Amounts })[];
  /** The breakers of which the call would be the probe. */
  readonly probes: string[];
  readonly heldIn: Omit<LedgerRef, "holdId">;
  /** Whether every account has room for it now, and no breaker is in the way. */
  readonly fits: boolean;
  /** On the model and at the size that the worker wanted. */
  readonly asAsked: boolean;
}

/**
 * Sizes the call to what is unspent. Others' holds make it wait, and never make it smaller. A string
 * is the reason why the call has no price.
 */
export async function planLease(
  parts: Parts,
  run: BaseRun,
  request: LeaseRequest,
  how: "peek" | "read",
): Promise<LeasePlan | string> {
  const { ledgers, budgets, policy, clock } = parts;
  const day = dayOf(clock.now());
  const [{ call, probes, ...route }, dayLimits] = await Promise.all([
    routeOf(parts, run.tenant, request.call),
    budgets.recentDay(run.tenant),
  ]);
  const price = priceOf(call, policy);
  if (typeof price === "string") return price;

  const { criticShare: share, attempts: maxAttempts } = policy.guards;
  const forCritic = { share, microUsd: price.judgeMicroUsd };
  const owners = accountsOf(run, day, dayLimits, policy.installation);
  const isLimited = (meter: string) =>
    owners.some(({ limits }) => limitOf(limits, meter) < Infinity);
  const time = isLimited("ms") && { ms: 1 };
  const amountsAt = (output: number) => ({ ...price.amountsAt(output), ...time });
  const accounts = await Promise.all(
    (Object.keys(amountsAt(0)).some(isLimited) ? owners : []).map(async (account) => ({
      ...account,
      usable: usableBy(request, account.limits, forCritic),
      state: await ledgers[how](account.owner, account.period),
    })),
  );

  const all = [
    { usable: usableBy(request, run.limits.amounts, forCritic), state: run },
    ...accounts,
  ];
  const size = largest(price.least, price.most, (output) =>
    all.every(({ usable, state }) => !overrun(usable, state.spent, amountsAt(output))),
  );
  const amounts = amountsAt(size);
  const squeezed = size < price.most;
  const { model, effort } = price;
  const shared = accounts.map((one) => ({ ...one, fit: fit(one.state, one.usable, amounts) }));
  return {
    terms: {
      ...route,
      amounts,
      forCritic,
      grant: { maxOutputTokens: size, squeezed, model, effort, maxAttempts },
      shrinkable: size > price.least,
      shared,
      reserved: false,
    },
    accounts,
    probes,
    heldIn: { day, pool: run.parent?.pool, total: run.total?.ledger },
    fits: !route.blockage && all.every((one) => fit(one.state, one.usable, amounts).is === "fits"),
    asAsked: call === request.call && !squeezed,
  };
}

function accountsOf(
  { tenant, parent, total, limits }: BaseRun,
  day: string,
  ofTenant: Amounts,
  ofInstallation: Amounts,
): SharedAccount[] {
  const accounts = [
    { owner: tenant, period: day, whose: "The tenant's daily", limits: ofTenant },
    { owner: INSTALLATION, period: day, whose: "The installation's daily", limits: ofInstallation },
  ];
  // Each child may spend all that its parent has left, and the pool holds them to that together.
  if (parent)
    accounts.push({
      owner: tenant,
      period: parent.pool,
      whose: "The run's",
      limits: limits.amounts,
    });
  if (total) {
    const { ledger: period, microUsd } = total;
    accounts.push({ owner: tenant, period, whose: "The batch's", limits: { microUsd } });
  }
  return accounts;
}

/** The call as asked for, or on the fallback model if only its own model is out. */
async function routeOf(
  { breakers, policy, clock }: Parts,
  tenant: string,
  asked: LeaseRequest["call"],
) {
  const check = async (call: LeaseRequest["call"]) => {
    const circuits = circuitsOf(tenant, call);
    const alwaysAsk = call.kind === "tool" && policy.tool(call).approval;
    return { call, circuits, alwaysAsk, ...(await breakers.check(circuits, clock.now())) };
  };
  const route = await check(asked);
  const fallback = route.blockage?.replaceable && onFallback(asked, policy.fallbackModel(tenant));
  const detour = fallback && (await check(fallback));
  return detour && !detour.blockage ? detour : route;
}
