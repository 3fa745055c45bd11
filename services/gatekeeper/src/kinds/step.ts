// A step: one sub-question of a plan, which is a run of its own within its parent's limits.
import { Progress } from "#contracts";
import { clip, digest, invalid } from "#runtime";
import { languageOf } from "#search";
import { limitOf } from "../money/amounts.ts";
import { isRunning, outlineOf } from "../research/plan.ts";
import { scopeOf, type PlannedStep, type Question } from "../research/question.ts";
import { followedAt, newRun, publish, type Effect } from "../run/run.ts";
import type { Kind } from "./kind.ts";
import { ANSWERS_A_QUESTION, closingOf, QUESTION_RULES } from "./shared-by-questions.ts";

const FINDINGS_PER_STEP = 50;

export interface StepRun extends Question {
  readonly kind: "step";
  readonly parent: NonNullable<Question["parent"]>;
}

/**
 * A step has the parent's deadline and all that the parent has left. The parent's spending stands
 * still until its last step ends, so every step is given the same limits.
 */
function newStep(parent: Question, { id, question, ...step }: PlannedStep): StepRun {
  const { tenant, request, limits, spent, deadline, remembers, traceparent, acceptedAt } = parent;
  const { web, user, limitedTo, memory, label } = request;
  const left = Object.keys({ ...limits.amounts, ...spent })
    .map(
      (meter) =>
        [meter, Math.max(0, limitOf(limits.amounts, meter) - (spent[meter] ?? 0))] as const,
    )
    .filter(([, amount]) => amount < Infinity);
  const documentSets = step.documentSets ?? scopeOf(parent);
  const given = {
    tenant,
    id,
    deadline,
    remembers,
    traceparent,
    total: parent.total,
    parent: {
      id: parent.id,
      question: request.question,
      pool: `pool-${digest([parent.id, acceptedAt, parent.round])}`,
    },
    limits: {
      ...limits,
      amounts: Object.fromEntries(left),
      findings: Math.min(limits.findings, FINDINGS_PER_STEP),
    },
    request: {
      question,
      documentSets,
      web,
      user,
      limitedTo,
      memory,
      label,
      limits: request.limits,
    },
  };
  return {
    // With the parent's time of acceptance, a step keeps the parent's place in the queue.
    ...newRun(given, languageOf(question), acceptedAt),
    kind: "step",
    // In agent mode, it then waits for a researcher that has a model.
    mode: parent.mode,
    revisions: 0,
  };
}

function progressOf(step: StepRun): Effect {
  const { id, request, result } = step;
  const to = followedAt(step);
  const message = clip(result ? `${result.status}: ${request.question}` : request.question, 200);
  const key = `${id}.${result ? "ended" : "started"}`;
  return publish(Progress, to, { id: to.runId, step: "step", message }, key);
}

/** What starts a parent's running steps, or stops them if it is ending. */
export function startingOf(parent: Question): Effect[] {
  const children = (parent.steps ?? []).filter(isRunning).map((step) => newStep(parent, step));
  const starts = children.map((child): Effect => ({ type: "startChild", child }));
  return parent.ending ? starts : [...children.map(progressOf), ...starts];
}

export const HAS_STEPS = {
  hasRunningChildren: ({ steps = [] }: Question) => steps.some(isRunning),
  detailsOf: ({ steps }: Question) => ({ plan: steps?.map(outlineOf) }),
};

function overrule({ id, parent }: StepRun): never {
  throw invalid(`Run ${id} is a step. Overrule the finding in run ${parent.id}.`);
}

const kind: Kind<StepRun> = {
  ...ANSWERS_A_QUESTION,
  announce: (run) => [...closingOf(run), progressOf(run)],
};

export const step = { ...kind, rules: { ...QUESTION_RULES, overrule } };
