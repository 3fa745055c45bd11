import type { LeaseReply, LeaseRequest, RunAddress, Settlement } from "#contracts";
import { newId } from "#runtime";
import { catchUp } from "./pending-settlements.ts";
import { circuitsOf, probeOf, type SharedBreakers } from "../store/shared-breakers.ts";
import type { Budgets } from "../store/budgets.ts";
import { CALL_TIMEOUT_MS, decideLease, refuse, usableBy, type Terms } from "../run/lease.ts";
import { dayOf, type LedgerHold } from "../money/ledger.ts";
import { INSTALLATION, type SharedLedgers } from "../store/shared-ledgers.ts";
import { fit, largest, limitOf, overrun, type Amounts } from "../money/amounts.ts";
import type { Policy } from "../policy/policy.ts";
import { onFallback, priceOf, type CallPrice } from "../policy/pricing.ts";
import type { LedgerRef, Run } from "../run/run.ts";
import { noSuchRun, type Runs } from "../dispatch/runs.ts";
import { settle, settlementOf } from "../run/settle.ts";

/** A hold younger than this may belong to a request that is still being answered. */
const DECIDING_MS = 5_000;
const ASK_AGAIN = { waitMs: 0, reason: "The state changed while the lease was being decided." };

export interface LeaseParts {
  readonly runs: Runs;
  readonly ledgers: SharedLedgers;
  readonly budgets: Budgets;
  readonly breakers: SharedBreakers;
  readonly policy: Policy;
  readonly now: () => number;
}

/** Takes a lease from the installation, the tenant and the run, or from none of them. */
export class Leases {
  readonly #parts: LeaseParts;

  constructor(parts: LeaseParts) {
    this.#parts = parts;
  }

  async request(tenant: string, asked: LeaseRequest): Promise<LeaseReply> {
    const { runs, ledgers, budgets, breakers, policy } = this.#parts;
    const { settlements, cycle, ...request } = asked;
    const { runId, leaseId } = request;
    const address = { tenant, runId };
    const now = this.#parts.now();
    const day = dayOf(now);
    const decide = async (terms: Terms) => {
      const decision = (before: Run): [Run, LeaseReply] => {
        const [run, instead] = catchUp(before, asked, policy, now);
        return instead ? [run, instead] : decideLease(run, request, terms, now);
      };
      return (await runs.decide(address, decision, ({ outcome }) => outcome === "granted")).answer;
    };
    // Arrears share the write of a plain grant. They could change any other answer, so they go first.
    const inArrears = settlements !== undefined || cycle !== undefined;
    const inTwoSteps = async () => {
      const { answer } = await runs.decide(address, (run) => catchUp(run, asked, policy, now));
      return answer ?? this.request(tenant, request);
    };

    const [{ call, probes, ...route }, dayLimits] = await Promise.all([
      this.#route(tenant, request.call, now),
      budgets.recentDay(tenant, now),
    ]);
    const quote = priceOf(call, policy);
    if (inArrears && (typeof quote === "string" || call !== request.call)) return inTwoSteps();
    if (typeof quote === "string") {
      const refusal = { cause: "failed", reason: quote } as const;
      return (await runs.decide(address, (run) => refuse(run, request, refusal, now))).answer;
    }

    // What this replica last saw is enough to size a call that plainly fits.
    const draftBy = async (how: "peek" | "read") => {
      const seen = await runs[how](address);
      if (!seen) throw noSuchRun(address);
      const [run, instead] = catchUp(seen, asked, policy, now);
      const terms = { ...(await this.#size(how, run, request, quote, dayLimits, day)), ...route };
      const [after, forecast] = instead ? [run, instead] : decideLease(run, request, terms, now);
      return { terms, forecast, idle: after === run, pool: run.parent?.pool };
    };
    let draft = await draftBy("peek");
    if (draft.forecast.outcome !== "granted" || draft.terms.grant.squeezed) {
      if (inArrears) return inTwoSteps();
      draft = await draftBy("read");
    }
    const { terms, forecast, idle, pool } = draft;
    // Waiting takes nothing, so a read may justify it. That keeps waiters off the hot ledger.
    if (forecast.outcome === "wait" && idle) return forecast;
    // Nothing is held in the ledgers here, so this must not turn into a grant.
    if (forecast.outcome !== "granted")
      return decide({ ...terms, blockage: terms.blockage ?? ASK_AGAIN });

    const holdId = newId();
    const probe = { id: probeOf(address, leaseId), until: now + CALL_TIMEOUT_MS };
    const pooled = pool === undefined ? undefined : { day, pool };
    const held = { ...address, holdId, leaseId, amounts: terms.amounts, at: now, pooled };
    const [mayGo, ...shared] = await Promise.all([
      breakers.probe(probes, { ...probe, until: now + DECIDING_MS }, now),
      ...terms.shared.map(async (account) => ({
        ...account,
        fit: await ledgers.hold(account.owner, account.period, account.usable, held),
      })),
    ]);
    const ledger = shared.length > 0 ? { holdId, day, pool } : undefined;
    const answer = await decide({
      ...terms,
      shared,
      ledger,
      blockage: mayGo ? undefined : ASK_AGAIN,
    });
    if (answer.outcome === "granted") {
      // Only now, so that a gatekeeper's crash does not leave a probe out for a whole call's time.
      await breakers.extendProbe(probes, probe);
      return answer;
    }
    await Promise.all([
      ledger && ledgers.charge(tenant, ledger, {}),
      breakers.record(probes, { id: probe.id, tenant, succeeded: false }, now),
    ]);
    return answer;
  }

  async settle(address: RunAddress, settlement: Settlement): Promise<void> {
    const { runs, policy, now } = this.#parts;
    const { answer: earlier } = await runs.decide(address, (run) => [
      settle(run, settlement, (model) => policy.model(model), now()),
      settlementOf(run, settlement.leaseId),
    ]);
    // The first attempt may have died before it reached the ledgers.
    if (earlier) await runs.post(address.tenant, earlier);
  }

  /** Brings the ledgers into line with the runs, after a crash or an expiry. */
  async sweep(): Promise<void> {
    const holds = await this.#parts.ledgers.holdsBefore(this.#parts.now() - DECIDING_MS);
    await Promise.all(holds.map((held) => this.#reconcile(held)));
  }

  async #reconcile(stray: LedgerHold & LedgerRef) {
    const { tenant, runId, leaseId, holdId } = stray;
    const { runs, ledgers, now } = this.#parts;
    const address = { tenant, runId };
    const seen = await runs.read(address);
    // Its tenant was erased with the call in flight, and the installation must still count it.
    if (!seen) return ledgers.charge(tenant, stray, stray.amounts);
    const isOpen = (run: Run) => run.holds.some((held) => held.ledger?.holdId === holdId);
    // Closing the lease decides this hold's fate for good: it is charged in full if it was granted,
    // and can no longer be granted if it was not.
    const closeUnlessLive = (run: Run) =>
      run.holds.some((held) => held.leaseId === leaseId && held.expiresAt > now())
        ? run
        : settle(run, { leaseId, outcome: "unknown" }, () => undefined, now());
    if (isOpen(seen) && closeUnlessLive(seen) === seen) return;
    const run = await runs.change(address, closeUnlessLive);
    if (isOpen(run)) return;
    const settled = settlementOf(run, leaseId);
    await ledgers.charge(tenant, stray, settled?.ledger?.holdId === holdId ? settled.amounts : {});
  }

  /** The call as asked for, or on the fallback model if only its own model is out. */
  async #route(tenant: string, asked: LeaseRequest["call"], now: number) {
    const { breakers, policy } = this.#parts;
    const check = async (call: LeaseRequest["call"]) => {
      const circuits = circuitsOf(tenant, call);
      const alwaysAsk = call.kind === "tool" && policy.tool(call).approval;
      return { call, circuits, alwaysAsk, ...(await breakers.check(circuits, now)) };
    };
    const route = await check(asked);
    const fallback = route.blockage?.replaceable && onFallback(asked, policy.fallbackModel(tenant));
    const detour = fallback && (await check(fallback));
    return detour && !detour.blockage ? detour : route;
  }

  /** Sizes the call to what is unspent. Others' holds make it wait, and never make it smaller. */
  async #size(
    how: "peek" | "read",
    run: Run,
    request: LeaseRequest,
    quote: CallPrice,
    dayLimits: Amounts,
    day: string,
  ) {
    const { ledgers, policy } = this.#parts;
    const { criticShare: share, attempts: maxAttempts } = policy.guards;
    const reserve = { share, microUsd: quote.judgeMicroUsd };
    const { tenant } = run;
    const owners = [
      { owner: tenant, period: day, whose: "The tenant's daily", limits: dayLimits },
      {
        owner: INSTALLATION,
        period: day,
        whose: "The installation's daily",
        limits: policy.installation,
      },
    ];
    // Each step may spend all that its parent has left, and the pool holds them to that together.
    if (run.parent) {
      const { pool: period } = run.parent;
      owners.push({ owner: tenant, period, whose: "The run's", limits: run.limits.amounts });
    }
    const isLimited = (meter: string) =>
      owners.some(({ limits }) => limitOf(limits, meter) < Infinity);
    const time = isLimited("ms") && { ms: 1 };
    const amountsAt = (output: number) => ({ ...quote.amountsAt(output), ...time });
    const shared = await Promise.all(
      (Object.keys(amountsAt(0)).some(isLimited) ? owners : []).map(async (account) => ({
        ...account,
        usable: usableBy(request, account.limits, reserve),
        account: await ledgers[how](account.owner, account.period),
      })),
    );

    const accounts = [
      { usable: usableBy(request, run.limits.amounts, reserve), account: run },
      ...shared,
    ];
    const size = largest(quote.least, quote.most, (output) =>
      accounts.every(({ usable, account }) => !overrun(usable, account.spent, amountsAt(output))),
    );
    const amounts = amountsAt(size);
    return {
      amounts,
      reserve,
      grant: {
        maxOutputTokens: size,
        squeezed: size < quote.most,
        model: quote.model,
        effort: quote.effort,
        maxAttempts,
      },
      shrinkable: size > quote.least,
      shared: shared.map((one) => ({ ...one, fit: fit(one.account, one.usable, amounts) })),
    };
  }
}
