import {
  LIMITS,
  statementOf,
  type Assignment,
  type BodyOf,
  type ClaimJob,
  type Finding,
  type Judged,
  type ReportCycle,
  type ResearchRequest,
  type CycleRuling,
} from "#contracts";
import { digest } from "#runtime";
import { languageOf } from "#search";
import { cycleLimit, HARD_CYCLE_CAP } from "./cycle-limit.ts";
import type { Guards, RunLimits } from "./policy.ts";
import { profileAfter } from "./profile.ts";
import { resultOf, type Ending } from "./result.ts";
import { isInFlight, NOTHING_CHECKED, noting, type Run } from "./run.ts";
import { abandonHolds } from "./settling.ts";
import { observe, UNWATCHED } from "./watch.ts";

const MAX_REVISIONS = 1;
/** A revision is the gatekeeper's own request, so it brings the cycles to carry it out. */
const CYCLES_TO_REVISE = 2;
const PARKED_MS = 3_000;

export type Admission = "accepted" | "repeated" | "conflict";

/** How long to wait for a person depends on who is watching, and does not make it another request. */
const identityOf = ({ limits, ...request }: ResearchRequest) =>
  digest([request, { ...limits, reviewSeconds: undefined }]);

export function admit(
  existing: Run | undefined,
  run: { tenant: string; id: string; request: ResearchRequest; limits: RunLimits },
  now: number,
): [Run, Admission] {
  if (existing)
    return [
      existing,
      identityOf(existing.request) === identityOf(run.request) ? "repeated" : "conflict",
    ];
  const counters = { job: 0, fence: 0, round: 0, revisions: 0, cycles: 0 };
  const account = { spent: {}, holds: [], models: [], trail: [] };
  const profile = { language: languageOf(run.request.question) };
  return [
    { ...run, ...counters, ...account, profile, acceptedAt: now, stage: "queued" },
    "accepted",
  ];
}

export const offer = (run: Run): Run =>
  run.stage === "queued"
    ? { ...run, stage: "offered", job: run.job + 1, claimedBy: undefined, notBefore: undefined }
    : run;

/**
 * A redelivery takes the job over: the bus only redelivers when heartbeats have stopped.
 * `history` holds the cycles of the tenant's latest agent runs.
 */
export function claim(
  before: Run,
  { job, messageKey, defaultMode }: BodyOf<typeof ClaimJob>,
  history: readonly number[],
  now: number,
): [Run, Assignment | undefined] {
  const obsolete = !isInFlight(before) || job !== before.job;
  if (obsolete || (before.claimedBy ?? messageKey) !== messageKey) return [before, undefined];
  // A run that has been paid for waits for a researcher that has a model.
  if (before.mode === "agent" && defaultMode !== "agent")
    return [park(before, before.fence, now), undefined];
  const { request, limits, checked = NOTHING_CHECKED } = before;
  const mode = before.mode ?? request.mode ?? defaultMode;
  const start = before.fence === 0 && {
    mode,
    strategy: mode === "agent" ? ("loop" as const) : undefined,
    deadline: now + limits.seconds * 1_000,
    limits: { ...limits, cycles: cycleLimit(limits.cycles, history, request.limits?.cycles) },
  };
  const run: Run = {
    ...withOvertime(before, now),
    ...start,
    stage: "running",
    claimedBy: messageKey,
    fence: before.fence + 1,
  };
  return [
    run,
    {
      mode,
      fence: run.fence,
      round: run.round,
      question: request.question,
      scope: request.documentSets,
      web: request.web ?? false,
      user: request.user,
      memory: request.memory ?? true,
      steps: [],
      cycles: run.limits.cycles,
      passed: checked.passed.map(statementOf),
      rejected: checked.toRevise.filter(isCorrectable),
    },
  ];
}

export const park = (run: Run, fence: number, now: number): Run =>
  isInFlight(run) && run.fence === fence
    ? { ...run, stage: "queued", notBefore: now + PARKED_MS }
    : run;

/** The deadline passed while nothing ran. Research is over, but the critic still gets its time. */
export const withOvertime = (run: Run, now: number): Run =>
  now > (run.deadline ?? Infinity) && !run.overtime
    ? { ...run, deadline: now, overtime: true }
    : run;

export function requeue(run: Run, job: number, reason: string, now: number): Run {
  if (!isInFlight(run) || run.job !== job) return run;
  return noting({ ...run, stage: "queued" }, { at: now, type: "requeued", reason });
}

export function ruleOnCycle(
  run: Run,
  report: BodyOf<typeof ReportCycle>,
  guards: Guards,
  now: number,
): [Run, CycleRuling | undefined] {
  if (run.result || report.fence !== run.fence) return [run, undefined];
  const watch = observe(run.watch ?? UNWATCHED, report, report.tools, guards);
  if (watch === run.watch) return [run, watch.ruling];
  const advice = report.stalled
    ? [{ at: now, type: "advice", question: "stalled", ...report.stalled } as const]
    : [];
  const alerts = watch.alarms.map((alarm) => ({ at: now, type: "alert", ...alarm }) as const);
  return [noting({ ...run, watch }, ...advice, ...alerts), watch.ruling];
}

/** Rewording cannot help a claim that there was no way to check. */
const isCorrectable = ({ verdict }: Finding) => verdict !== "not_checked";

/** Takes the critic's verdicts, and then finishes the run, pauses it or sends it back for revision. */
export function conclude(before: Run, judged: BodyOf<typeof Judged>, now: number): Run {
  if (before.result || judged.round !== before.round) return before;
  const earlier = before.checked ?? NOTHING_CHECKED;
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
    gaps: judged.gaps,
    retrieval: judged.retrieval,
    prompts: [...new Set([...earlier.prompts, ...judged.prompts])],
    answers: judged.answers?.probability,
  };
  const run = noting(
    { ...before, checked, round: before.round + 1, profile: profileAfter(before.profile, judged) },
    ...judged.findings.map(
      ({ claim, verdict, reason }) =>
        ({ at: now, type: "verdict", claim, verdict, reason }) as const,
    ),
    ...(judged.answers
      ? [{ at: now, type: "advice", question: "answered", ...judged.answers } as const]
      : []),
  );

  const { interruption } = judged;
  if (interruption) {
    const { cause, reason } = interruption;
    if (cause !== "cycles" && cause !== "failures" && cause !== "approval")
      return finish(run, interruption, now);
    const until = Math.min(
      run.deadline ?? now,
      now + (run.limits.reviewSeconds ?? Infinity) * 1_000,
    );
    // Of several calls that need approval, a reviewer must see the one that approval would cover.
    const review = {
      cause,
      reason: (cause === "approval" && run.awaiting?.reason) || reason,
      at: now,
      until,
    };
    return noting(
      { ...run, stage: "pausing", review },
      { at: now, type: "paused", reason: review.reason },
    );
  }
  const cycles = Math.min(
    Math.max(run.limits.cycles, run.cycles + CYCLES_TO_REVISE),
    run.request.limits?.cycles ?? Infinity,
    HARD_CYCLE_CAP,
  );
  const mayRevise = run.mode === "agent" && run.revisions < MAX_REVISIONS && cycles > run.cycles;
  if (mayRevise && toRevise.some(isCorrectable)) {
    return {
      ...run,
      stage: "queued",
      revisions: run.revisions + 1,
      limits: { ...run.limits, cycles },
    };
  }
  return finish(run, { cause: "done", answered: judged.answered }, now);
}

/** The first result stands. Calls still in flight have an unknown outcome, and are charged in full. */
export function finish(before: Run, ending: Ending, now: number): Run {
  if (before.result) return before;
  const run = abandonHolds(before, () => true, now);
  const result = resultOf(run, ending);
  const cleared = {
    checked: undefined,
    watch: undefined,
    review: undefined,
    awaiting: undefined,
    approved: undefined,
  };
  return noting(
    { ...run, ...cleared, stage: "finishing", result, finishedAt: now },
    {
      at: now,
      type: "finished",
      status: result.status,
      reason: "reason" in ending ? ending.reason : undefined,
    },
  );
}

/** `heard` is the state that was announced. If the run has moved on since, that is still to announce. */
export function announced(run: Run, heard: Run): Run {
  if (run.stage !== heard.stage || run.round !== heard.round || run.amendments !== heard.amendments)
    return run;
  return { ...run, stage: run.stage === "pausing" ? "paused" : "finished" };
}

function distinct(findings: readonly Finding[]): Finding[] {
  const keyOf = ({ claim, evidence }: Finding) => digest([claim, evidence.map((e) => e.source)]);
  const keys = findings.map(keyOf);
  return findings.filter((f, i) => keys.indexOf(keyOf(f)) === i).slice(0, LIMITS.findingsPerRun);
}
