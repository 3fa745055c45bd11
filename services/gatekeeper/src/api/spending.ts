// A tenant's budget, and the circuit breakers that bind it.
import { GetBudget, ListBreakers, SetBudget, type BreakerState, type Budget } from "#contracts";
import { toMicroUsd, toUsd } from "#model";
import type { Stop } from "#runtime";
import { stateOf } from "../breakers/breaker.ts";
import type { Parts } from "../dispatch/parts.ts";
import { heldBy } from "../money/amounts.ts";
import { dayOf, INSTALLATION } from "../money/ledger.ts";
import { nameOf } from "../store/shared-breakers.ts";

const MAX_LISTED = 200;

export function serveSpending({ bus, store, ledgers, budgets, policy, clock }: Parts): Stop[] {
  async function budgetOf(tenant: string): Promise<Budget> {
    const [ledger, limits] = await Promise.all([
      ledgers.read(tenant, dayOf(clock.now())),
      budgets.day(tenant),
    ]);
    return {
      limitUsd: toUsd(limits.microUsd ?? 0),
      spentUsd: toUsd(ledger.spent.microUsd ?? 0),
      heldUsd: toUsd(heldBy(ledger).microUsd ?? 0),
      reportLimitUsd: toUsd(policy.run(tenant, {}, "report").amounts.microUsd ?? 0),
      runLimitUsd: toUsd(policy.run(tenant).amounts.microUsd ?? 0),
    };
  }

  async function breakersOf(owner: string): Promise<BreakerState[]> {
    return (await store.breakers.ownedBy(owner, MAX_LISTED)).map(({ circuit, ...breaker }) => {
      const state = stateOf(breaker, clock.now());
      return {
        name: nameOf(circuit),
        shared: owner === INSTALLATION,
        state,
        failures: breaker.failures,
        until: state === "open" ? new Date(breaker.openUntil ?? 0).toISOString() : undefined,
      };
    });
  }

  return [
    bus.serve(GetBudget, (_, tenant) => budgetOf(tenant)),

    bus.serve(SetBudget, async ({ limitUsd }, tenant) => {
      await budgets.set(tenant, toMicroUsd(limitUsd));
      return budgetOf(tenant);
    }),

    bus.serve(ListBreakers, async (_, tenant) => ({
      breakers: (await Promise.all([INSTALLATION, tenant].map(breakersOf))).flat(),
    })),
  ];
}
