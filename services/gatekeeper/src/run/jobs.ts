// How a run's job goes to a worker, and comes back when that worker or its message is lost.
import type { BodyOf, ClaimJob, Interruption, RunMode } from "#contracts";
import { appendTrail, end, type BaseRun, type Context } from "./run.ts";

const PARKED_MS = 3_000;
/** After a run's deadline, the critic has this long to check what was found. */
export const GRACE_MS = 60_000;

export type JobRequest = BodyOf<typeof ClaimJob>;

const isInFlight = ({ stage }: BaseRun) => stage === "offered" || stage === "running";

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
    ...(run.fence === 0 && { deadline: run.deadline ?? now + run.limits.seconds * 1_000 }),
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

export const isOverdue = ({ deadline = Infinity }: Pick<BaseRun, "deadline">, now: number) =>
  now > deadline + GRACE_MS;

export function endIfOverdue<R extends BaseRun>(run: R, _: unknown, { now }: Context): R {
  if (!isOverdue(run, now)) return run;
  return run.overtime ? end(run, pastDeadline(run)) : withOvertime(run, now);
}

/** The deadline passed while nothing ran. Research is over, but the critic still gets its time. */
const withOvertime = <R extends BaseRun>(run: R, now: number): R =>
  now > (run.deadline ?? Infinity) && !run.overtime
    ? { ...run, deadline: now, overtime: true }
    : run;
