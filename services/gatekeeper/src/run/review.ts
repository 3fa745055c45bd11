// How a run pauses for a person, and what that person may decide.
import { Paused, type Review, type Signature } from "#contracts";
import { CotejoError, invalid } from "#runtime";
import { HARD_CYCLE_CAP } from "../policy/cycle-limit.ts";
import {
  appendTrail,
  end,
  followedAt,
  privateTo,
  publish,
  type BaseRun,
  type Context,
} from "./run.ts";

interface Decided {
  readonly signature: Signature;
  /** The pause that the person saw. */
  readonly pause: number | undefined;
}

export function pause<R extends BaseRun>(
  run: R,
  { cause, reason }: Pick<Review, "cause" | "reason">,
  now: number,
): R {
  const until = Math.min(run.deadline ?? now, now + (run.limits.reviewSeconds ?? Infinity) * 1_000);
  // Of several calls that need approval, a reviewer must see the one that approval would cover.
  const shown = (cause === "approval" && run.awaiting?.reason) || reason;
  return appendTrail(
    { ...run, stage: "pausing", review: { cause, reason: shown, at: now, until } },
    { at: now, type: "paused", reason: shown },
  );
}

/** A decision on one pause must not fall on a later one, which its reviewer has not seen. */
function reviewOf({ id, review, round }: BaseRun, seen = round) {
  if (!review) throw new CotejoError("conflict", `Run ${id} is not waiting for review.`);
  if (seen === round) return review;
  throw new CotejoError(
    "conflict",
    `Run ${id} is at pause ${round}, not ${seen}, so nothing was decided. It now waits on this: ${review.reason}`,
  );
}

/** A pause ends a round, and no round passes while it lasts, so the round's number names it. */
export function pauseOf(run: BaseRun): Review {
  const { cause, reason, until } = reviewOf(run);
  return { pause: run.round, cause, reason, until: new Date(until).toISOString() };
}

export const pausedEvent = (run: BaseRun) =>
  publish(
    Paused,
    followedAt(run),
    { id: run.id, ...pauseOf(run), privateTo: privateTo(run) },
    `${run.id}.${run.round}`,
  );

/** One person's objection stands, whatever others accept. */
export const judgedByPerson = <R extends BaseRun>(run: R, accepted: boolean): R => ({
  ...run,
  profile: { ...run.profile, humanAccepted: accepted && (run.profile.humanAccepted ?? true) },
});

/** Lifts what paused the run, and gives back the time that it spent waiting. */
export function approve<R extends BaseRun>(
  run: R,
  { signature, pause: seen, more }: Decided & { more: { microUsd: number; cycles: number } },
  { now }: Context,
): R {
  const { cause, at } = reviewOf(run, seen);
  const { limits, loopGuard, awaiting, approved = [] } = run;
  if (run.cycles >= HARD_CYCLE_CAP) {
    throw invalid(
      `Run ${run.id} has had ${HARD_CYCLE_CAP} cycles, which no run may exceed. Reject it to keep its findings.`,
    );
  }
  const cycles =
    cause === "approval" ? limits.cycles : Math.max(limits.cycles, run.cycles + more.cycles);
  return appendTrail(
    {
      ...judgedByPerson(run, true),
      stage: "queued",
      review: undefined,
      awaiting: undefined,
      approved: awaiting && cause === "approval" ? [...approved, awaiting.fingerprint] : approved,
      deadline: (run.deadline ?? now) + (now - at),
      loopGuard: loopGuard && {
        ...loopGuard,
        ruling: { notices: [] },
        ...(cause === "failures" && { window: [] }),
      },
      limits: {
        ...limits,
        cycles: Math.min(cycles, HARD_CYCLE_CAP),
        amounts: { ...limits.amounts, microUsd: (limits.amounts.microUsd ?? 0) + more.microUsd },
      },
    },
    { at: now, type: "approved", addedMicroUsd: more.microUsd, ...signature },
  );
}

export function reject<R extends BaseRun>(
  run: R,
  { signature, pause: seen }: Decided,
  { now }: Context,
): R {
  const { cause, reason } = reviewOf(run, seen);
  return end(appendTrail(judgedByPerson(run, false), { at: now, type: "rejected", ...signature }), {
    cause,
    reason: `${reason} ${signature.by} ended the run: ${signature.reason}`,
  });
}

export function endIfUnreviewed<R extends BaseRun>(run: R, _: unknown, { now }: Context): R {
  if (!run.review || now < run.review.until) return run;
  const { cause, reason } = run.review;
  return end(run, { cause, reason: `${reason} Nobody reviewed it in time.` });
}
