// Puts one gatekeeper together from its ports. The service and the simulation both start here.
import { JobCensus } from "#bus";
import { messageOf, repeat, stopAll, type Stop } from "#runtime";
import { serveBatches } from "./api/batches.ts";
import { startDeadLetters } from "./api/dead-letters.ts";
import { serveDecisions } from "./api/decisions.ts";
import { serveFeed } from "./api/feed.ts";
import { startIntake } from "./api/intake.ts";
import { serveReruns } from "./api/reruns.ts";
import { serveReviews } from "./api/reviews.ts";
import { serveRuns } from "./api/runs.ts";
import { serveSpending } from "./api/spending.ts";
import { createWatches, WATCH_MS } from "./api/watches.ts";
import { serveWorkers } from "./api/workers.ts";
import type { Ports } from "./dispatch/parts.ts";
import { Runs, type Gatekeeper } from "./dispatch/runs.ts";
import { Policy, type PolicyFile } from "./policy/policy.ts";
import { SWEEP_MS } from "./recovery/lost-jobs.ts";
import { applyRetention } from "./recovery/retention.ts";
import { createSweeper } from "./recovery/sweeper.ts";
import { Budgets } from "./store/budgets.ts";
import { SharedBreakers } from "./store/shared-breakers.ts";
import { SharedLedgers } from "./store/shared-ledgers.ts";

const RETENTION_MS = 3_600_000;

export function assemble(ports: Ports, file: PolicyFile): Gatekeeper {
  const { store, clock } = ports;
  const policy = new Policy(file);
  const parts = {
    ...ports,
    policy,
    ledgers: new SharedLedgers(store.ledgers, ports),
    breakers: new SharedBreakers(store.breakers, policy.breaker, ports),
    budgets: new Budgets(store.budgets, policy, clock),
  };
  return { ...parts, runs: new Runs(parts) };
}

export async function startReplica(gatekeeper: Gatekeeper): Promise<Stop> {
  const { bus, runs, ledgers, clock, random, log } = gatekeeper;
  const started = await Promise.all([
    serveWorkers(gatekeeper),
    startIntake(gatekeeper),
    startDeadLetters(gatekeeper),
  ]);
  const census = new JobCensus(bus, random.id());
  const watches = createWatches(gatekeeper);
  const every = (ms: number, task: () => Promise<void>, failure: string) =>
    repeat(ms, task, (error) => log.warn({ reason: messageOf(error) }, failure), clock);
  const stops = [
    ...started.flat(),
    async () => census.stop(),
    ...serveRuns(gatekeeper),
    serveFeed(gatekeeper),
    ...serveBatches(gatekeeper),
    ...serveReruns(gatekeeper),
    ...watches.stops,
    every(WATCH_MS, watches.step, "a watch could not go on"),
    ...serveReviews(gatekeeper),
    ...serveDecisions(gatekeeper),
    ...serveSpending(gatekeeper),
    every(SWEEP_MS, createSweeper(gatekeeper, census), "a sweep failed"),
    every(RETENTION_MS, () => applyRetention(gatekeeper), "could not delete what has expired"),
  ];
  return async () => {
    await stopAll(stops);
    await Promise.all([runs.offers.drain(), ledgers.drain()]);
  };
}
