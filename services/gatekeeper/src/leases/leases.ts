// Takes a lease from the installation, the tenant and the run, or from none of them.
import type { LeaseReply, LeaseRequest, RunAddress } from "#contracts";
import { probeOf } from "../breakers/breaker.ts";
import { unlessGone, type Gatekeeper } from "../dispatch/runs.ts";
import { decide, decideAll, type Command } from "../machine/decide.ts";
import { lessReserve } from "../money/amounts.ts";
import type { LedgerHold } from "../money/ledger.ts";
import { CALL_TIMEOUT_MS, type Terms } from "../run/lease.ts";
import type { SharedLedgers } from "../store/shared-ledgers.ts";
import { planLease, type LeasePlan } from "./terms.ts";

/** A hold younger than this may belong to a request that is still being answered. */
const DECIDING_MS = 5_000;
const SUPERSEDED = { outcome: "superseded" } as const;

/** `earlier` is what the worker had yet to tell. It shares the write of a call that plainly fits. */
export async function requestLease(
  gatekeeper: Gatekeeper,
  tenant: string,
  request: LeaseRequest,
  earlier: readonly Command[],
): Promise<LeaseReply> {
  const { runs, clock } = gatekeeper;
  const address = { tenant, runId: request.runId };

  // What this replica last saw is enough here, since the commit checks everything again.
  const seen = await runs.peek(address);
  const expected = earlier.length > 0 ? decideAll(seen, earlier, clock.now()).run : seen;
  const guess = await planLease(gatekeeper, expected, request, "peek");
  if (typeof guess !== "string" && guess.fits && guess.asAsked)
    return reserveAndCommit(gatekeeper, address, request, guess, earlier);

  // Any other answer may depend on what came with the request, or on what others have done.
  if (earlier.length > 0) await runs.send(address, { type: "confirm" }, { after: earlier });
  const run = await runs.get(address);
  const plan = await planLease(gatekeeper, run, request, "read");
  if (typeof plan !== "string" && plan.fits)
    return reserveAndCommit(gatekeeper, address, request, plan, []);

  const terms = typeof plan === "string" ? plan : plan.terms;
  const command = { type: "lease", request, terms } as const;
  const forecast = decide(run, command, clock.now());
  // Waiting takes nothing, so a read may justify it. That keeps waiters from writing.
  if (forecast.reply?.outcome === "wait" && forecast.run === run) return forecast.reply;
  return (await runs.send(address, command)).reply ?? SUPERSEDED;
}

/** Holds the call's cost in the ledgers, asks the run, and gives the holds back unless it agrees. */
async function reserveAndCommit(
  { runs, ledgers, breakers, clock, random }: Gatekeeper,
  address: RunAddress,
  request: LeaseRequest,
  plan: LeasePlan,
  earlier: readonly Command[],
): Promise<LeaseReply> {
  const { terms, probes, heldIn } = plan;
  const [{ tenant }, { leaseId }, holdId, now] = [address, request, random.id(), clock.now()];
  const probe = probeOf(address, leaseId);
  const pooled = (heldIn.pool ?? heldIn.total) ? heldIn : undefined;
  const hold = { ...address, holdId, leaseId, amounts: terms.amounts, at: now, pooled };
  const [reserved, { shared, ledger }] = await Promise.all([
    breakers.probe(probes, { id: probe, until: now + DECIDING_MS }, now),
    holdInAll(ledgers, plan, hold),
  ]);
  const { reply = SUPERSEDED } = await runs.send(
    address,
    { type: "lease", request, terms: { ...terms, shared, ledger, reserved } },
    { after: earlier, urgent: (answer) => answer?.outcome === "granted" },
  );
  if (reply.outcome === "granted") {
    // Only now, so that a gatekeeper's crash does not leave a probe out for a whole call's time.
    await breakers.extendProbe(probes, { id: probe, until: now + CALL_TIMEOUT_MS });
    return reply;
  }
  await Promise.all([
    ledger && ledgers.charge(tenant, ledger, {}),
    breakers.record(probes, { id: probe, tenant, succeeded: false }, now),
  ]);
  return reply;
}

async function holdInAll(
  ledgers: SharedLedgers,
  { terms, accounts: [tenant, installation, ...pools], heldIn }: LeasePlan,
  hold: LedgerHold,
): Promise<Pick<Terms, "shared" | "ledger">> {
  if (!tenant || !installation) return { shared: [] };
  const limits = {
    tenant: tenant.usable,
    installation: installation.usable,
    // Researchers may draw on any block, so none may come from the critic's share.
    lendable: lessReserve(installation.limits, terms.forCritic),
  };
  const [day, ...pooled] = await Promise.all([
    ledgers.holdInDay(heldIn.day, limits, hold),
    ...pools.map(async (pool) => ({
      ...pool,
      fit: await ledgers.hold(pool.owner, pool.period, pool.usable, hold),
    })),
  ]);
  return {
    shared: [{ ...tenant, fit: day.tenant }, { ...installation, fit: day.installation }, ...pooled],
    ledger: { holdId: hold.holdId, ...heldIn, inBlock: day.inBlock || undefined },
  };
}

/** Brings the ledgers into line with the runs, after a crash or an expiry. */
export async function reconcileLedgers({ runs, ledgers, clock }: Gatekeeper): Promise<void> {
  const before = clock.now() - DECIDING_MS;
  const [holds] = await Promise.all([
    ledgers.holdsBefore(before),
    ledgers.recallBlocksBefore(before),
  ]);
  const reconciled = holds.map(async (hold) => {
    const run = await runs.read(hold);
    // Its tenant was erased with the call in flight, and the installation must still count it.
    if (!run) return ledgers.charge(hold.tenant, hold, hold.amounts);
    const command = { type: "reconcile", hold } as const;
    const forecast = decide(run, command, clock.now());
    // Most such holds are for calls that are merely long, and need no write.
    if (forecast.run !== run || forecast.effects.length > 0)
      await runs.send(hold, command).catch(unlessGone);
  });
  await Promise.all(reconciled);
}
