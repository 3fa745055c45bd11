import { JobCensus, type Worker } from "#bus";
import { messageOf, repeat, stopAll, type Stop } from "#runtime";
import { Versioned, type Store } from "#store";
import { serveBreakers } from "./api/spending.ts";
import type { Breaker } from "./breakers/breaker.ts";
import { SharedBreakers } from "./store/shared-breakers.ts";
import { Budgets } from "./store/budgets.ts";
import { startDeadLetters } from "./api/dead-letters.ts";
import { Dispatcher } from "./dispatch/offers.ts";
import { watchInstallation } from "./api/gauges.ts";
import { startIntake } from "./api/intake.ts";
import { Leases } from "./leases/leases.ts";
import { SharedLedgers, openLedgerRows } from "./store/shared-ledgers.ts";
import { Policy, type PolicyFile } from "./policy/policy.ts";
import { SWEEP_MS } from "./recovery/lost-jobs.ts";
import { applyRetention } from "./recovery/retention.ts";
import { serveReviewApi } from "./api/reviews.ts";
import { serveRunApi } from "./api/runs.ts";
import { cachedRuns, openRunRows, Runs } from "./dispatch/runs.ts";
import { serveStats } from "./api/stats.ts";
import { createSweeper } from "./recovery/sweeper.ts";
import { serveWorkers } from "./api/workers.ts";

const RETENTION_MS = 3_600_000;

export { PolicyFile, pricesWith } from "./policy/policy.ts";

/** The parts that keep the money. They need the store, and not the bus. */
export async function openAccounts(store: Store, file: PolicyFile, now: () => number) {
  const policy = new Policy(file);
  const [rows, ledgerRows] = await Promise.all([openRunRows(store), openLedgerRows(store)]);
  const ledgers = new SharedLedgers(ledgerRows);
  const budgets = new Budgets(await store.collection({ name: "gatekeeper_budgets" }), policy);
  const breakerRows = await store.collection<Breaker & { version: number }>({
    name: "gatekeeper_breakers",
  });
  const breakers = new SharedBreakers(new Versioned<Breaker>(breakerRows), policy.breaker);
  const runs = new Runs(cachedRuns(rows), ledgers, breakers);
  const parts = { runs, ledgers, budgets, breakers, policy, now };
  return { ...parts, rows, breakerRows, leases: new Leases(parts) };
}

export async function startGatekeeper(
  worker: Worker,
  store: Store,
  file: PolicyFile,
): Promise<Stop[]> {
  const { bus, log } = worker;
  const accounts = await openAccounts(store, file, Date.now);
  const dispatcher = new Dispatcher(bus, accounts.runs, accounts.rows, log);
  const gatekeeper = { ...accounts, worker, store, dispatcher };
  const started = await Promise.all([
    serveWorkers(gatekeeper),
    startIntake(gatekeeper),
    startDeadLetters(gatekeeper),
  ]);
  const census = new JobCensus(bus);
  const stops = [
    ...started.flat(),
    async () => census.stop(),
    ...serveRunApi(gatekeeper),
    ...serveReviewApi(gatekeeper),
    serveStats(gatekeeper),
    serveBreakers(gatekeeper),
    watchInstallation(gatekeeper),
    repeat(SWEEP_MS, createSweeper(gatekeeper, census), (error) =>
      log.warn({ reason: messageOf(error) }, "a sweep failed"),
    ),
    repeat(
      RETENTION_MS,
      () => applyRetention(gatekeeper),
      (error) => log.warn({ reason: messageOf(error) }, "could not delete old runs"),
    ),
  ];
  return [() => stopAll(stops).then(() => dispatcher.drain())];
}
