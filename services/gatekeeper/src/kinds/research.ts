// Research: a person's question. It may be split into steps, and is remembered when it ends.
import { Passed, type Result } from "#contracts";
import { languageOf } from "#search";
import { overrule } from "../research/overrule.ts";
import { isRunning, outlineOf, stepEnded } from "../research/plan.ts";
import { usesMemory, type Question } from "../research/question.ts";
import { addressOf, enqueue, newRun, type Admitted, type Effect } from "../run/run.ts";
import type { Kind } from "./kind.ts";
import { ANSWERS_A_QUESTION, closingOf, QUESTION_RULES } from "./shared-by-questions.ts";
import { newStep, progressOf } from "./step.ts";

export interface ResearchRun extends Question {
  readonly kind: "research";
}

export const newResearch = (
  given: Omit<Admitted, "parent"> & Pick<Question, "request" | "earlier" | "remembers">,
  now: number,
): ResearchRun => ({
  ...newRun(given, languageOf(given.request.question), now),
  kind: "research",
  revisions: 0,
});

function forMemory(run: ResearchRun, result: Result): Effect[] {
  const { request, amendments = 0 } = run;
  const { question, user } = request;
  const findings = [...result.findings, ...result.rejected.filter(({ reviewed }) => reviewed)];
  // A person's verdict must reach what other runs have remembered, whatever this one asked for.
  const body =
    usesMemory(run) && !result.reused
      ? { findings, user, ...(!run.delivered && { question }) }
      : amendments && { findings: findings.filter((f) => f.verdict !== "supported"), user };
  return body ? [enqueue(Passed, addressOf(run), body, String(amendments))] : [];
}

const kind: Kind<ResearchRun> = {
  ...ANSWERS_A_QUESTION,
  hasRunningChildren: ({ steps = [] }) => steps.some(isRunning),
  detailsOf: ({ steps }) => ({ plan: steps?.map(outlineOf) }),
  announce(run) {
    if (run.result) return [...forMemory(run, run.result), ...closingOf(run)];
    const children = (run.steps ?? []).filter(isRunning).map((step) => newStep(run, step));
    const starts = children.map((child): Effect => ({ type: "startChild", child }));
    return run.ending ? starts : [...children.map(progressOf), ...starts];
  },
};

export const research = { ...kind, rules: { ...QUESTION_RULES, childEnded: stepEnded, overrule } };
