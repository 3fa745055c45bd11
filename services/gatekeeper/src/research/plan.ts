// How a run adds steps to its plan, and takes in their results.
import { LIMITS, type Proposal, type Result, Step } from "#contracts";
import { digest } from "#runtime";
import { sum } from "../money/amounts.ts";
import { appendTrail, end, type BaseRun, type Context } from "../run/run.ts";
import { abandonHolds } from "../run/settle.ts";
import { distinct, distinctConflicts, withIds } from "./findings.ts";
import { NOTHING_CHECKED, type PlannedStep, type Question } from "./question.ts";

const GAPS_PER_STEP = 5;

export const isRunning = ({ status }: Step) => status === "running";

export const outlineOf = (step: PlannedStep): Step => Step.parse(step);

/** Adds steps to the run's plan. It then has no job, and so holds no worker, until they end. */
export function delegate<R extends Question>(
  before: R,
  wanted: NonNullable<Proposal["delegated"]>,
  context: Context,
): R {
  const { now } = context;
  // What the steps may spend is worked out from what is spent, so nothing may still be held.
  const run = abandonHolds(before, context);
  const { steps = [] } = run;
  const room = run.parent ? 0 : LIMITS.stepsPerRun - steps.length;
  const added = wanted.slice(0, room).map((step, index): PlannedStep => ({
    ...step,
    id: `step-${digest([run.id, run.acceptedAt]).slice(0, 16)}-${steps.length + index + 1}`,
    status: "running",
    passed: 0,
    rejected: 0,
    gaps: [],
    findings: [],
  }));
  if (added.length === 0) return end(run, { cause: "done", answered: false });
  return appendTrail(
    { ...run, stage: "delegating", steps: [...steps, ...added] },
    ...added.map(
      ({ id, question, reason }) =>
        ({ at: now, type: "step", reason: `${id} added: ${question} (${reason})` }) as const,
    ),
  );
}

/** Takes in a step's result, once. After the last, the parent goes back to a researcher. */
export function stepEnded<R extends Question>(
  parent: R,
  { child, result }: { child: BaseRun; result: Result },
  { now }: Context,
): R {
  const { steps = [], checked = NOTHING_CHECKED } = parent;
  const step = steps.find(({ id }) => id === child.id);
  if (!step || !isRunning(step)) return parent;
  const { status, conflicts = [], prompts, retrieval } = result;
  // Each step numbers its findings from one, so they get the parent's ids here.
  const { findings, ids: passedIds } = withIds(result.findings, checked.ids);
  const { findings: rejected, ids } = withIds(result.rejected, passedIds);
  const ended: PlannedStep = {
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
  const run: R = appendTrail(
    {
      ...parent,
      ...(approvals.length > 0 && {
        deadline: Math.max(parent.deadline ?? now, child.deadline ?? now),
        limits: { ...parent.limits, amounts: sum([parent.limits.amounts, ...added]) },
      }),
      steps: steps.map((one) => (one === step ? ended : one)),
      private: parent.private ?? child.private,
      childrenSpent: sum([parent.childrenSpent ?? {}, child.spent]),
      models: [...new Set([...parent.models, ...child.models])],
      profile: { ...child.profile, ...parent.profile },
      checked: {
        ...checked,
        ids,
        rejected: distinct([...checked.rejected, ...rejected], parent.limits.findings),
        conflicts: distinctConflicts([...(checked.conflicts ?? []), ...conflicts]),
        prompts: [...new Set([...checked.prompts, ...prompts])],
        retrieval: retrieval ?? checked.retrieval,
      },
    },
    ...approvals,
    { at: now, type: "step", reason: `${step.id} ended ${status}` },
  );
  if (run.steps?.some(isRunning)) return run;
  const spent = sum([run.spent, run.childrenSpent ?? {}]);
  return { ...run, spent, childrenSpent: undefined, stage: "queued" };
}
