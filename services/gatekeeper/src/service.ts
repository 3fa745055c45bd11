import { JobCensus, type Worker } from "#bus";
import { messageOf, repeat, stopAll, type Stop } from "#runtime";
import { Versioned, type Store } from "#store";
import { serveBreakers } from "./breaker-api.ts";
import type { Breaker } from "./breaker.ts";
import { Breakers } from "./breakers.ts";
import { Budgets } from "./budgets.ts";
import { startDeadLetters } from "./dead-letters.ts";
import { Dispatcher } from "./dispatcher.ts";
import { watchInstallation } from "./gauges.ts";
import { startIntake } from "./intake.ts";
import { Leases } from "./leases.ts";
import { Ledgers, openLedgerRows } from "./ledgers.ts";
import { Policy, type PolicyFile } from "./policy.ts";
import { SWEEP_MS } from "./rescue.ts";
import { applyRetention } from "./retention.ts";
import { serveReviewApi } from "./review-api.ts";
import { serveRunApi } from "./run-api.ts";
import { cachedRuns, openRunRows, Runs } from "./runs.ts";
import { serveStats } from "./stats.ts";
import { createSweeper } from "./sweeper.ts";
import { serveWorkers } from "./worker-api.ts";

const RETENTION_MS = 3_600_000;

export { PolicyFile, pricesWith } from "./policy.ts";

/** The parts that keep the money. They need the store, and not the bus. */
export async function openAccounts(store: Store, file: PolicyFile, now: () => number) {
  const policy = new Policy(file);
  const [rows, ledgerRows] = await Promise.all([openRunRows(store), openLedgerRows(store)]);
  const ledgers = new Ledgers(ledgerRows);
  const budgets = new Budgets(await store.collection({ name: "gatekeeper_budgets" }), policy);
  const breakerRows = await store.collection<Breaker & { version: number }>({
    name: "gatekeeper_breakers",
  });
  const breakers = new Breakers(new Versioned<Breaker>(breakerRows), policy.breaker);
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
