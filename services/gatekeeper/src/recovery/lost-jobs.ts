import type { JobCensus } from "#bus";
import {
  Admitted,
  CheckAdmitted,
  ClaimsChecked,
  Dead,
  Judged,
  Proposed,
  subjectOf,
} from "#contracts";
import type { Gatekeeper } from "../dispatch/parts.ts";
import { GRACE_MS, pastDeadline } from "../run/lease.ts";
import { finish, requeue, withOvertime } from "../run/jobs.ts";
import type { Run } from "../run/run.ts";
import { addressOf } from "../dispatch/runs.ts";

/** A run in flight always has a message in one of these: each is sent before the last is acknowledged. */
const CARRIERS = [Admitted, Proposed, Judged, CheckAdmitted, ClaimsChecked, Dead];

export const SWEEP_MS = 2_000;
const DISOWNED = "No worker had its message.";

/** Longer than it takes to deliver a dead worker's job again, or than a worker may be frozen. */
const sweepsToWait = (ackWaitMs: number) => Math.max(4, (1.5 * ackWaitMs) / SWEEP_MS);

const isOverdue = ({ deadline = Infinity }: Pick<Run, "deadline">, now: number) =>
  now > deadline + GRACE_MS;

function endIfOverdue(run: Run, now: number): Run {
  if (!isOverdue(run, now)) return run;
  return run.overtime ? finish(run, pastDeadline(run), now) : withOvertime(run, now);
}

/** The part of a sweep that ends overdue runs, and requeues those whose message is gone or stuck. */
export function createRescue(
  { worker: { bus }, runs, rows, dispatcher, now }: Gatekeeper,
  census: JobCensus,
) {
  /** Jobs that had no message at the last sweep. Once may be a handover that was under way. */
  let missing = new Set<string>();
  /** For each state of a run, at how many sweeps in a row no worker had its messages. */
  let disowned = new Map<string, number>();

  return async () => {
    const inFlight = await rows.find(
      { stage: { $in: ["offered", "running"] } },
      { fields: ["tenant", "id", "job", "deadline", "version"] },
    );
    const onBus = inFlight.length > 0 ? await bus.queuedSubjects(CARRIERS) : undefined;
    const isDisowned = census.takeAnswers();
    const [missingBefore, disownedBefore] = [missing, disowned];
    [missing, disowned] = [new Set(), new Map()];
    const rescues = inFlight.map(async (row) => {
      const { tenant, id, job, version } = row;
      const address = addressOf(row);
      if (isOverdue(row, now()))
        return dispatcher.followUp(await runs.change(address, (run) => endIfOverdue(run, now())));
      const messages = CARRIERS.flatMap((queue) => {
        const subject = subjectOf(queue, tenant, id);
        const whereabouts = onBus?.get(subject);
        return whereabouts ? [{ ...whereabouts, disowned: isDisowned(subject, whereabouts) }] : [];
      });
      const key = `${tenant}:${id}:${job}`;
      if (messages.length > 0) {
        const state = `${key}:${version}`;
        const sweeps = messages.every((one) => one.disowned)
          ? (disownedBefore.get(state) ?? 0) + 1
          : 0;
        disowned.set(state, sweeps);
        if (messages.every(({ ackWaitMs }) => sweeps >= sweepsToWait(ackWaitMs)))
          await runs.change(address, (run) => requeue(run, job, DISOWNED, now()));
        return;
      }
      missing.add(key);
      if (!missingBefore.has(key)) return;
      await runs.change(address, (run) => requeue(run, job, "Its message was lost.", now()));
    });
    await Promise.all(rescues);
    const standsStill = [...disowned.keys()].some((state) => disownedBefore.has(state));
    if (standsStill) census.call();
  };
}
