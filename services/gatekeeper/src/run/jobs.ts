import {
  statementOf,
  type Assignment,
  type BodyOf,
  type ClaimJob,
  type ReportCycle,
  type CycleRuling,
} from "#contracts";
import { digest } from "#runtime";
import { languageOf } from "#search";
import { cycleLimit } from "../policy/cycle-limit.ts";
import { establishedBy, isCorrectable } from "../research/findings.ts";
import type { Guards } from "../policy/policy.ts";
import { resultOf, type Ending } from "../research/answer.ts";
import { reuseKeyOf } from "../research/reuse.ts";
import {
  isInFlight,
  isRunning,
  isUnannounced,
  NOTHING_CHECKED,
  appendTrail,
  ONCE_ANNOUNCED,
  usesMemory,
  scopeOf,
  type Run,
} from "./run.ts";
import { abandonHolds } from "./settle.ts";
import { observe, NO_CYCLES } from "./loop-guard.ts";

const PARKED_MS = 3_000;

export type Admission = "accepted" | "repeated" | "conflict";

export type Applicant = Pick<Run, "tenant" | "id" | "request" | "limits"> &
  Pick<Run, "check" | "parent" | "earlier" | "remembers" | "deadline" | "mode" | "traceparent">;

/** How long to wait for a person depends on who is watching, and does not make it another request. */
const identityOf = ({ request: { limits, ...request }, check }: Applicant) =>
  digest([request, { ...limits, reviewSeconds: undefined }, check?.digest]);

export function admit(existing: Run | undefined, run: Applicant, now: number): [Run, Admission] {
  if (existing)
    return [existing, identityOf(existing) === identityOf(run) ? "repeated" : "conflict"];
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
 * A redelivery takes the job over: its worker has found that no other answers for it.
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
  if (before.mode === "agent" && defaultMode !== "agent" && !before.check)
    return [park(before, before.fence, now), undefined];
  const { request, limits } = before;
  const mode = before.mode ?? request.mode ?? defaultMode;
  const start = before.fence === 0 && {
    mode,
    strategy: mode === "agent" && !before.check ? ("loop" as const) : undefined,
    deadline: before.deadline ?? now + limits.seconds * 1_000,
    limits: { ...limits, cycles: cycleLimit(limits.cycles, history, request.limits?.cycles) },
  };
  const run: Run = {
    ...withOvertime(before, now),
    ...start,
    stage: "running",
    claimedBy: messageKey,
    fence: before.fence + 1,
  };
  return [run, assignmentOf(run, mode)];
}

function assignmentOf(run: Run, mode: Assignment["mode"]): Assignment {
  const { request, parent, earlier, steps = [], checked = NOTHING_CHECKED } = run;
  const established = establishedBy(steps);
  return {
    mode,
    fence: run.fence,
    round: run.round,
    question: request.question,
    scope: scopeOf(run),
    web: request.web ?? false,
    user: request.user,
    memory: usesMemory(run),
    strategy: request.strategy,
    parent: parent && { id: parent.id, question: parent.question },
    earlier: earlier && { question: earlier.question, findings: [...earlier.findings] },
    steps: steps.map(({ findings, gaps, ...step }) => ({
      ...step,
      claims: findings.map(({ claim }) => claim),
      gaps: gaps.map(({ reason }) => reason),
    })),
    established,
    cycles: run.limits.cycles,
    passed: [...checked.passed, ...established].map(statementOf),
    rejected: checked.toRevise.filter(isCorrectable),
  };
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
  return appendTrail({ ...run, stage: "queued" }, { at: now, type: "requeued", reason });
}

export function ruleOnCycle(
  run: Run,
  report: BodyOf<typeof ReportCycle>,
  guards: Guards,
  now: number,
): [Run, CycleRuling | undefined] {
  if (run.result || report.fence !== run.fence) return [run, undefined];
  const watch = observe(run.watch ?? NO_CYCLES, report, report.tools, guards);
  if (watch === run.watch) return [run, watch.ruling];
  const advice = report.stalled
    ? [{ at: now, type: "advice", question: "stalled", ...report.stalled } as const]
    : [];
  const alerts = watch.alarms.map((alarm) => ({ at: now, type: "alert", ...alarm }) as const);
  return [appendTrail({ ...run, watch }, ...advice, ...alerts), watch.ruling];
}

/**
 * The first result stands. Calls still in flight have an unknown outcome, and are charged in full.
 * Steps that are running are stopped first, so that the result counts what they found and cost.
 */
export function finish(before: Run, ending: Ending, now: number): Run {
  if (before.result) return before;
  if (before.steps?.some(isRunning))
    return before.ending ? before : { ...before, ending, stage: "delegating" };
  const run = abandonHolds(before, () => true, now);
  const result = resultOf(run, ending);
  const { check, checked, earlier } = run;
  const cleared = {
    checked: undefined,
    watch: undefined,
    review: undefined,
    awaiting: undefined,
    approved: undefined,
    steps: undefined,
    ending: undefined,
    earlier: earlier && { ...earlier, findings: [] },
    // A failed check keeps its request, for its dead letter to be replayed.
    check: check && result.status !== "failed" ? { digest: check.digest } : check,
  };
  const reuseKey =
    result.status === "complete" && checked?.basis ? reuseKeyOf(run, checked.basis) : undefined;
  return appendTrail(
    { ...run, ...cleared, stage: "finishing", result, reuseKey, finishedAt: now },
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
  const { stage } = run;
  const same =
    stage === heard.stage &&
    run.round === heard.round &&
    run.amendments === heard.amendments &&
    run.ending?.cause === heard.ending?.cause;
  return same && isUnannounced(stage) ? { ...run, stage: ONCE_ANNOUNCED[stage] } : run;
}
