import {
  Admitted,
  CheckAdmitted,
  ClaimsChecked,
  Dead,
  Judged,
  Proposed,
  subjectOf,
} from "#contracts";
import { allSettled } from "#runtime";
import type { Gatekeeper } from "./gatekeeper.ts";
import { GRACE_MS, pastDeadline } from "./leasing.ts";
import { finish, requeue, withOvertime } from "./lifecycle.ts";
import { lapse } from "./review.ts";
import { ONCE_ANNOUNCED, type Run } from "./run.ts";
import { addressOf } from "./runs.ts";

/** A run in flight always has a message in one of these: each is sent before the last is acknowledged. */
const CARRIERS = [Admitted, Proposed, Judged, CheckAdmitted, ClaimsChecked, Dead];

const DOUBTFUL_SWEEPS = 8;
const STRANDED = "The bus could not say whether a worker had its message.";

/** Only once, and never during a call, since a worker may well have the job and only be slow. */
function restart(run: Run, job: number, now: number): Run {
  const before = run.trail.some((entry) => entry.type === "requeued" && entry.reason === STRANDED);
  const calling = run.holds.some(({ expiresAt }) => expiresAt > now);
  return before || calling ? run : requeue(run, job, STRANDED, now);
}

/** Repairs what a crash left undone, from MongoDB alone. Every replica runs it. */
export function createSweeper({
  worker: { bus },
  runs,
  rows,
  leases,
  dispatcher,
  now,
}: Gatekeeper) {
  /** Jobs that had no message at the last sweep. Once may be a handover that was under way. */
  let missing = new Set<string>();
  /** Likewise: at first sight, the replica that stored the state is probably announcing it. */
  let unannounced = new Set<string>();

  /** For each state of a run, how many sweeps have found it with only a doubtful message. */
  let doubts = new Map<string, number>();

  async function rescueRunsInFlight() {
    const inFlight = await rows.find(
      { stage: { $in: ["offered", "running"] } },
      { fields: ["tenant", "id", "job", "deadline", "version"] },
    );
    const onBus = inFlight.length > 0 ? await bus.queuedSubjects(CARRIERS) : undefined;
    const [missingBefore, doubtsBefore] = [missing, doubts];
    [missing, doubts] = [new Set(), new Map()];
    const rescues = inFlight.map(
      async ({ tenant, id: runId, job, version, deadline = Infinity }) => {
        const address = { tenant, runId };
        if (now() > deadline + GRACE_MS) {
          const overdue = await runs.change(address, (run) => {
            if (now() <= (run.deadline ?? Infinity) + GRACE_MS) return run;
            return run.overtime ? finish(run, pastDeadline(run), now()) : withOvertime(run, now());
          });
          return dispatcher.followUp(overdue);
        }
        const messages = CARRIERS.flatMap(
          (queue) => onBus?.get(subjectOf(queue, tenant, runId)) ?? [],
        );
        const key = `${tenant}:${runId}:${job}`;
        if (messages.length > 0) {
          const state = `${key}:${version}`;
          const count = (doubtsBefore.get(state) ?? 0) + Number(!messages.includes("live"));
          if (count >= DOUBTFUL_SWEEPS)
            await runs.change(address, (run) => restart(run, job, now()));
          else if (count > 0) doubts.set(state, count);
          return;
        }
        missing.add(key);
        if (!missingBefore.has(key)) return;
        await runs.change(address, (run) => requeue(run, job, "Its message was lost.", now()));
      },
    );
    await Promise.all(rescues);
  }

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
