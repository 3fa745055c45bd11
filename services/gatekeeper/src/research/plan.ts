import { LIMITS, type Proposal, type Result } from "#contracts";
import { digest } from "#runtime";
import { distinct, distinctConflicts } from "./findings.ts";
import { finish, type Applicant } from "../run/jobs.ts";
import { limitOf, sum } from "../money/amounts.ts";
import {
  isRunning,
  NOTHING_CHECKED,
  appendTrail,
  scopeOf,
  type Run,
  type RunStep,
} from "../run/run.ts";
import { abandonHolds } from "../run/settle.ts";

const GAPS_PER_STEP = 5;

/** Adds steps to the run's plan. It then has no job, and so holds no worker, until they end. */
export function delegate(
  before: Run,
  wanted: NonNullable<Proposal["delegated"]>,
  now: number,
): Run {
  // What the steps may spend is worked out from what is spent, so nothing may still be held.
  const run = abandonHolds(before, () => true, now);
  const { steps = [] } = run;
  const room = run.parent ? 0 : LIMITS.stepsPerRun - steps.length;
  const added = wanted.slice(0, room).map((step, index): RunStep => ({
    ...step,
    id: `step-${digest([run.id, run.acceptedAt]).slice(0, 16)}-${steps.length + index + 1}`,
    status: "running",
    passed: 0,
    rejected: 0,
    gaps: [],
    findings: [],
  }));
  if (added.length === 0) return finish(run, { cause: "done", answered: false }, now);
  return appendTrail(
    { ...run, stage: "delegating", steps: [...steps, ...added] },
    ...added.map(
      ({ id, question, reason }) =>
        ({ at: now, type: "step", reason: `${id} added: ${question} (${reason})` }) as const,
    ),
  );
}

/**
 * A step is a run of its own, with the parent's deadline and all that the parent has left. The
 * parent's spending stands still until its last step ends, so every step is given the same limits.
 */
export function runOfStep(parent: Run, { id, question }: RunStep): Applicant {
  const { tenant, request, limits, spent, deadline, remembers } = parent;
  const { web, user, memory, label } = request;
  const left = Object.keys({ ...limits.amounts, ...spent })
    .map(
      (meter) =>
        [meter, Math.max(0, limitOf(limits.amounts, meter) - (spent[meter] ?? 0))] as const,
    )
    .filter(([, amount]) => amount < Infinity);
  return {
    tenant,
    id,
    deadline,
    // So that it waits for a researcher that has a model.
    mode: "agent",
    remembers,
    traceparent: parent.traceparent,
    parent: {
      id: parent.id,
      question: request.question,
      pool: `pool-${digest([parent.id, parent.acceptedAt, parent.round])}`,
    },
    limits: { ...limits, amounts: Object.fromEntries(left) },
    request: {
      question,
      documentSets: scopeOf(parent),
      web,
      user,
      memory,
      label,
      limits: request.limits,
    },
  };
}

/** Takes in a step's result, once. After the last, the parent goes back to a researcher. */
export function takeIn(parent: Run, child: Run, result: Result, now: number): Run {
  const { steps = [], checked = NOTHING_CHECKED } = parent;
  const step = steps.find(({ id }) => id === child.id);
  if (!step || !isRunning(step)) return parent;
  const { status, findings, rejected, conflicts = [], prompts, retrieval } = result;
  const ended: RunStep = {
    ...step,
    status,
    findings,
    gaps: result.gaps.slice(0, GAPS_PER_STEP),
    passed: findings.length,
    rejected: rejected.length,
  };
  // The time and money that a person gave the step are the whole run's.
  const approvals = child.trail.filter((entry) => entry.type === "approved");
  const added = approvals.map(({ addedMicroUsd: microUsd }) => ({ microUsd }));
  const run: Run = appendTrail(
    {
      ...parent,
      ...(approvals.length > 0 && {
        deadline: Math.max(parent.deadline ?? now, child.deadline ?? now),
        limits: { ...parent.limits, amounts: sum([parent.limits.amounts, ...added]) },
      }),
      steps: steps.map((one) => (one === step ? ended : one)),
      stepsSpent: sum([parent.stepsSpent ?? {}, child.spent]),
      models: [...new Set([...parent.models, ...child.models])],
      profile: { ...child.profile, ...parent.profile },
      checked: {
        ...checked,
        rejected: distinct([...checked.rejected, ...rejected]),
        conflicts: distinctConflicts([...(checked.conflicts ?? []), ...conflicts]),
        prompts: [...new Set([...checked.prompts, ...prompts])],
        retrieval: retrieval ?? checked.retrieval,
      },
    },
    ...approvals,
    { at: now, type: "step", reason: `${step.id} ended ${status}` },
  );
  if (run.steps?.some(isRunning)) return run;
  const rejoined = { ...run, spent: sum([run.spent, run.stepsSpent ?? {}]), stepsSpent: undefined };
  return run.ending ? finish(rejoined, run.ending, now) : { ...rejoined, stage: "queued" };
}
