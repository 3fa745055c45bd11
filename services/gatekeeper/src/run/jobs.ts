// How a run's job goes to a worker, and comes back when that worker or its message is lost.
import type { BodyOf, ClaimJob, Interruption, RunMode } from "#contracts";
import { appendTrail, end, type BaseRun, type Context } from "./run.ts";

const PARKED_MS = 3_000;
/** The last part of a run's time is the critic's, to check what was found. */
const CRITIC_TIME = { share: 0.25, leastMs: 5_000, mostMs: 60_000 };
/** After that, a critic has this long to say what it has checked, before the run ends without it. */
const REPORT_MS = 3_000;
/** A limit that passed this long ago and ended nothing passed while nothing ran. */
const UNATTENDED_MS = 30_000;

export type JobRequest = BodyOf<typeof ClaimJob>;

const isInFlight = ({ stage }: BaseRun) => stage === "offered" || stage === "running";

const keptBackMs = ({ limits }: BaseRun) =>
  Math.min(CRITIC_TIME.share * limits.seconds * 1_000, CRITIC_TIME.mostMs);

const researchMs = (run: BaseRun) => Math.round(run.limits.seconds * 1_000 - keptBackMs(run));

/** When the critic's time is over too. */
export const endOf = (run: BaseRun) =>
  (run.deadline ?? Infinity) +
  (run.overtime ? CRITIC_TIME.mostMs : Math.max(keptBackMs(run), CRITIC_TIME.leastMs));

export const offer = <R extends BaseRun>(run: R): R =>
  run.stage === "queued"
    ? { ...run, stage: "offered", job: run.job + 1, claimedBy: undefined, notBefore: undefined }
    : run;

/** A redelivery takes the job over: its worker has found that no other answers for it. */
export const mayTake = (run: BaseRun, { job, messageKey }: JobRequest) =>
  isInFlight(run) && job === run.job && (run.claimedBy ?? messageKey) === messageKey;

export function take<R extends BaseRun>(
  run: R,
  { messageKey, defaultMode }: JobRequest,
  { now, effects }: Context,
): R & { mode: RunMode } {
  // There is room on the bus for the tenant's next run.
  effects.push({ type: "offerNext" });
  return {
    ...withOvertime(run, now),
    ...(run.fence === 0 && { deadline: run.deadline ?? now + researchMs(run) }),
    mode: run.mode ?? run.request.mode ?? defaultMode,
    stage: "running",
    claimedBy: messageKey,
    fence: run.fence + 1,
  };
}

/** Frees the worker of a run that can only wait. */
export const park = <R extends BaseRun>(
  run: R,
  { fence }: { fence: number },
  { now }: Context,
): R =>
  isInFlight(run) && run.fence === fence
    ? { ...run, stage: "queued", notBefore: now + PARKED_MS }
    : run;

/** Time in line for the local model is not the run's doing. `ms` is the job's total so far. */
export function waited<R extends BaseRun>(run: R, { fence, ms }: { fence: number; ms: number }): R {
  const more = ms - (run.waited?.fence === fence ? run.waited.ms : 0);
  if (!isInFlight(run) || run.fence !== fence || run.deadline === undefined || more <= 0)
    return run;
  return { ...run, deadline: run.deadline + more, waited: { fence, ms } };
}

export function requeue<R extends BaseRun>(
  run: R,
  { job, reason }: { job: number; reason: string },
  { now }: Context,
): R {
  if (!isInFlight(run) || run.job !== job) return run;
  return appendTrail({ ...run, stage: "queued" }, { at: now, type: "requeued", reason });
}

/** A run that is paused or waits for its children has no job, so the dead one was left over. */
export function jobDied<R extends BaseRun>(run: R, { reason }: { reason: string }): R {
  if (!isInFlight(run) && run.stage !== "queued") return run;
  return end(run, { cause: "dead_letter", reason: `A job could not be handled: ${reason}` });
}

export const cancel = <R extends BaseRun>(run: R): R =>
  end(run, { cause: "cancelled", reason: "The run was cancelled." });

export const pastDeadline = ({ limits }: BaseRun): Interruption => ({
  cause: "deadline",
  reason: `The run reached its limit of ${limits.seconds} seconds.`,
});

/** From the deadline alone. No run can be overdue before this. */
export const mayBeOverdue = ({ deadline = Infinity }: Pick<BaseRun, "deadline">, now: number) =>
  now > deadline + CRITIC_TIME.leastMs + REPORT_MS;

export function endIfOverdue<R extends BaseRun>(before: R, _: unknown, { now }: Context): R {
  const run = withOvertime(before, now);
  return now > endOf(run) + REPORT_MS ? end(run, pastDeadline(run)) : run;
}

/** The limit passed while nothing ran. Research is over, but the critic still gets its time. */
const withOvertime = <R extends BaseRun>(run: R, now: number): R =>
  now > endOf(run) + UNATTENDED_MS && !run.overtime
    ? { ...run, deadline: now, overtime: true }
    : run;
