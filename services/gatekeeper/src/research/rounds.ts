import type { BodyOf, Finding, Interruption, Judged } from "#contracts";
import { HARD_CYCLE_CAP } from "../policy/cycle-limit.ts";
import { distinct, distinctConflicts, isCorrectable } from "./findings.ts";
import { finish } from "../run/jobs.ts";
import type { Guards } from "../policy/policy.ts";
import { profileAfter } from "./profile.ts";
import { NOTHING_CHECKED, appendTrail, type Run } from "../run/run.ts";
import { delegate } from "./plan.ts";

/** A revision is the gatekeeper's own request, so it brings the cycles to carry it out. */
const CYCLES_TO_REVISE = 2;

type Round = BodyOf<typeof Judged>;

/** Takes the critic's verdicts, and then finishes the run, pauses it or sends it back to work. */
export function conclude(before: Run, judged: Round, guards: Guards, now: number): Run {
  if (before.result || judged.round !== before.round) return before;
  const run = withVerdicts(before, judged, now);
  if (judged.interruption) return interrupt(run, judged.interruption, now);
  if (judged.delegated) return delegate(run, judged.delegated, now);

  const cycles = Math.min(
    Math.max(run.limits.cycles, run.cycles + CYCLES_TO_REVISE),
    run.request.limits?.cycles ?? Infinity,
    HARD_CYCLE_CAP,
  );
  const mayRevise = run.mode === "agent" && run.revisions < guards.revisions && cycles > run.cycles;
  // A model that has sent the same rejected claim back would only do so again.
  const isNew = ({ claim, verdict }: Finding) =>
    !before.checked?.toRevise.some((old) => old.claim === claim && old.verdict === verdict);
  if (mayRevise && run.checked?.toRevise.filter(isCorrectable).some(isNew)) {
    const limits = { ...run.limits, cycles };
    return { ...run, stage: "queued", revisions: run.revisions + 1, limits };
  }
  return finish(run, { cause: "done", answered: judged.answered }, now);
}

function withVerdicts(run: Run, judged: Round, now: number): Run {
  const earlier = run.checked ?? NOTHING_CHECKED;
  const passed = distinct([
    ...earlier.passed,
    ...judged.findings.filter(({ verdict }) => verdict === "supported"),
  ]);
  const stands = (finding: Finding) => !passed.some(({ claim }) => claim === finding.claim);
  const toRevise = judged.findings.filter(
    (finding) => finding.verdict !== "supported" && stands(finding),
  );
  const checked = {
    passed,
    toRevise,
    rejected: distinct([...toRevise, ...earlier.rejected.filter(stands)]),
    conflicts: distinctConflicts([...(earlier.conflicts ?? []), ...(judged.conflicts ?? [])]),
    gaps: judged.gaps,
    retrieval: judged.retrieval ?? earlier.retrieval,
    prompts: [...new Set([...earlier.prompts, ...judged.prompts])],
    answers: judged.answers?.probability,
    strategy: judged.strategy ?? earlier.strategy,
    // An answer whose documents changed between rounds rests on no one basis.
    basis: run.round === 0 || judged.basis === earlier.basis ? judged.basis : undefined,
  };
  return appendTrail(
    { ...run, checked, round: run.round + 1, profile: profileAfter(run.profile, judged) },
    ...judged.findings.map(
      ({ claim, verdict, reason }) =>
        ({ at: now, type: "verdict", claim, verdict, reason }) as const,
    ),
    ...(judged.answers
      ? [{ at: now, type: "advice", question: "answered", ...judged.answers } as const]
      : []),
  );
}

function interrupt(run: Run, interruption: Interruption, now: number): Run {
  const { cause, reason } = interruption;
  // A step that is stuck is for its plan to deal with, and not for a person.
  const stuck = (cause === "cycles" || cause === "failures") && !run.parent;
  if (!stuck && cause !== "approval") return finish(run, interruption, now);
  const until = Math.min(run.deadline ?? now, now + (run.limits.reviewSeconds ?? Infinity) * 1_000);
  // Of several calls that need approval, a reviewer must see the one that approval would cover.
  const review = {
    cause,
    reason: (cause === "approval" && run.awaiting?.reason) || reason,
    at: now,
    until,
  };
  return appendTrail(
    { ...run, stage: "pausing", review },
    { at: now, type: "paused", reason: review.reason },
  );
}
