import type { JobCensus } from "#bus";
import { allSettled } from "#runtime";
import type { Gatekeeper } from "../dispatch/runs.ts";
import { reconcileLedgers } from "../leases/leases.ts";
import { addressOf } from "../run/run.ts";
import { createLostJobFinder } from "./lost-jobs.ts";

const RUNS_AT_ONCE = 500;

/** Repairs what a crash left undone, from the store alone. Every replica runs it. */
export function createSweeper(gatekeeper: Gatekeeper, census: JobCensus) {
  const { runs, store, clock } = gatekeeper;
  const requeueLostJobs = createLostJobFinder(gatekeeper, census);
  /** As of the last sweep. At first sight, the replica that stored a state is probably announcing it. */
  let unannounced = new Set<string>();

  async function announceAndEndPauses() {
    const due = await store.runs.unannouncedOrUnreviewed(clock.now(), RUNS_AT_ONCE);
    const seenBefore = unannounced;
    unannounced = new Set(due.map(({ tenant, id }) => `${tenant}:${id}`));
    const sent = due.map(async (run) => {
      if (run.stage === "paused") await runs.send(addressOf(run), { type: "endIfUnreviewed" });
      else if (seenBefore.has(`${run.tenant}:${run.id}`))
        await runs.send(addressOf(run), { type: "announceAgain" });
    });
    await Promise.all(sent);
  }

  async function offerQueuedRuns() {
    for (const tenant of await store.runs.tenantsWithQueuedRuns())
      for (const worker of ["researcher", "critic"] as const) runs.offers.offerNext(tenant, worker);
  }

  return async () => {
    await allSettled([
      reconcileLedgers(gatekeeper),
      announceAndEndPauses(),
      requeueLostJobs().then(offerQueuedRuns),
    ]);
  };
}
