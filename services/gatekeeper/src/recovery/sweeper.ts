import type { JobCensus } from "#bus";
import { allSettled } from "#runtime";
import type { Gatekeeper } from "../dispatch/parts.ts";
import { createRescue } from "./lost-jobs.ts";
import { lapse } from "../run/review.ts";
import { ONCE_ANNOUNCED } from "../run/run.ts";
import { addressOf } from "../dispatch/runs.ts";

/** Repairs what a crash left undone, from MongoDB alone. Every replica runs it. */
export function createSweeper(gatekeeper: Gatekeeper, census: JobCensus) {
  const { runs, rows, leases, dispatcher, now } = gatekeeper;
  const rescueRunsInFlight = createRescue(gatekeeper, census);
  /** As of the last sweep. At first sight, the replica that stored a state is probably announcing it. */
  let unannounced = new Set<string>();

  async function announceAndLapse() {
    const due = await rows.find(
      {
        $or: [
          { stage: { $in: Object.keys(ONCE_ANNOUNCED) } },
          { stage: "paused", "review.until": { $lte: now() } },
        ],
      },
      { fields: ["tenant", "id", "stage"], limit: 500 },
    );
    const seenBefore = unannounced;
    unannounced = new Set(due.map(({ tenant, id }) => `${tenant}:${id}`));
    const stale = due.filter(
      ({ tenant, id, stage }) => stage === "paused" || seenBefore.has(`${tenant}:${id}`),
    );
    // Even an unchanged write proves that the state is journaled before anyone hears of it.
    const confirmed = stale.map((run) =>
      runs.change(addressOf(run), (current) => lapse(current, now())),
    );
    await Promise.all(confirmed.map(async (run) => dispatcher.followUp(await run)));
  }

  async function offerQueuedRuns() {
    // Sorted as the index is, so that MongoDB skips from tenant to tenant and reads no run.
    const tenants = await rows.aggregate<{ _id: string }>([
      { $match: { stage: "queued" } },
      { $sort: { stage: 1, tenant: 1 } },
      { $group: { _id: "$tenant" } },
    ]);
    for (const { _id: tenant } of tenants)
      for (const check of [false, true]) dispatcher.offerQueued({ tenant, check });
  }

  return async () => {
    await allSettled([
      leases.sweep(),
      announceAndLapse(),
      rescueRunsInFlight().then(offerQueuedRuns),
    ]);
  };
}
