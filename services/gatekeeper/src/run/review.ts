import type { BodyOf, Finding, Overrule, Review, Signature } from "#contracts";
import { CotejoError, invalid } from "#runtime";
import { HARD_CYCLE_CAP } from "../policy/cycle-limit.ts";
import { finish } from "./jobs.ts";
import { withFindings } from "../research/answer.ts";
import { appendTrail, type Run } from "./run.ts";

function reviewOf({ id, review }: Run) {
  if (!review) throw new CotejoError("conflict", `Run ${id} is not waiting for review.`);
  return review;
}

/** A pause ends a round, and no round passes while it lasts, so the round's number names it. */
export function pauseOf(run: Run): Review {
  const { cause, reason, until } = reviewOf(run);
  return { pause: run.round, cause, reason, until: new Date(until).toISOString() };
}

/** A decision on one pause must not fall on a later one, which its reviewer has not seen. */
export function atPause(run: Run, seen: number | undefined): Run {
  const { pause, reason } = pauseOf(run);
  if (seen === undefined || seen === pause) return run;
  throw new CotejoError(
    "conflict",
    `Run ${run.id} is at pause ${pause}, not ${seen}, so nothing was decided. It now waits on this: ${reason}`,
  );
}

/** One person's objection stands, whatever others accept. */
const judgedByPerson = (run: Run, accepted: boolean): Run => ({
  ...run,
  profile: { ...run.profile, humanAccepted: accepted && (run.profile.humanAccepted ?? true) },
});

/** Lifts what paused the run, and gives back the time that it spent waiting. */
export function approve(
  run: Run,
  signature: Signature,
  more: { microUsd: number; cycles: number },
  now: number,
): Run {
  const { cause, at } = reviewOf(run);
  const { limits, watch, awaiting, approved = [] } = run;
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
      watch: watch && {
        ...watch,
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

export function reject(run: Run, signature: Signature, now: number): Run {
  const { cause, reason } = reviewOf(run);
  const noted = appendTrail(judgedByPerson(run, false), {
    at: now,
    type: "rejected",
    ...signature,
  });
  return finish(
    noted,
    { cause, reason: `${reason} ${signature.by} ended the run: ${signature.reason}` },
    now,
  );
}

export function lapse(run: Run, now: number): Run {
  if (!run.review || now < run.review.until) return run;
  const { cause, reason } = run.review;
  return finish(run, { cause, reason: `${reason} Nobody reviewed it in time.` }, now);
}

export function overrule(
  run: Run,
  { claim, verdict, by, reason }: BodyOf<typeof Overrule>,
  now: number,
): Run {
  const { result } = run;
  if (!result) throw new CotejoError("conflict", `Run ${run.id} has no result yet.`);
  if (run.check) throw invalid(`Run ${run.id} is a check, whose verdicts are the critic's alone.`);
  if (run.parent)
    throw invalid(`Run ${run.id} is a step. Overrule the finding in run ${run.parent.id}.`);
  const all = [...result.findings, ...result.rejected];
  const targets = all.filter((finding) => finding.claim === claim);
  const [first] = targets;
  if (!first) throw new CotejoError("not_found", `Run ${run.id} has no finding with that claim.`);
  if (targets.every((f) => f.reviewed?.by === by && f.verdict === verdict && f.reason === reason))
    return run;

  const criticVerdictOf = (finding: Finding) => finding.reviewed?.criticVerdict ?? finding.verdict;
  const passes = verdict === "supported";
  const quoteless = ["fabricated_quote", "source_unavailable", "uncited"];
  if (passes && targets.some((finding) => quoteless.includes(criticVerdictOf(finding)))) {
    throw invalid("That finding has no quote in a stored source, so nobody can pass it.");
  }
  const at = new Date(now).toISOString();
  const ruled = targets.map((f) => ({
    ...f,
    verdict,
    reason,
    reviewed: { by, at, criticVerdict: criticVerdictOf(f) },
  }));
  const place = (list: readonly Finding[], here: boolean) => [
    ...list.flatMap((f) =>
      targets.includes(f) ? (here ? (ruled[targets.indexOf(f)] ?? []) : []) : f,
    ),
    ...(here ? ruled.filter((_, index) => !list.some((f) => f === targets[index])) : []),
  ];
  return appendTrail(
    {
      ...judgedByPerson(run, passes === result.findings.includes(first)),
      stage: "finishing",
      reuseKey: undefined,
      amendments: (run.amendments ?? 0) + 1,
      result: withFindings(result, place(result.findings, passes), place(result.rejected, !passes)),
    },
    { at: now, type: "overruled", claim, verdict, was: first.verdict, by, reason },
  );
}
