// Research: a person's question. It may be split into steps, and is remembered when it ends.
import { Passed, type Result } from "#contracts";
import { languageOf } from "#search";
import { decideAnswer } from "../research/approval.ts";
import { giveApproved } from "../research/approved-answers.ts";
import { overrule } from "../research/overrule.ts";
import { stepEnded } from "../research/plan.ts";
import { usesMemory, type Question } from "../research/question.ts";
import { addressOf, enqueue, newRun, type Admitted, type Effect } from "../run/run.ts";
import type { Kind } from "./kind.ts";
import {
  decisionsOf,
  ANSWERS_A_QUESTION,
  closingOf,
  QUESTION_RULES,
} from "./shared-by-questions.ts";
import { HAS_STEPS, startingOf } from "./step.ts";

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
  const decided = [...result.findings, ...result.rejected.filter(({ reviewed }) => reviewed)];
  // Memory could not let a conclusion go when one of its premises does.
  const findings = decided.filter(({ from }) => !from);
  // A person's verdict must reach what other runs have remembered, whatever this one asked for.
  const body =
    usesMemory(run) && !result.reused && !result.approval?.from
      ? { findings, user, ...(!run.delivered && { question }) }
      : amendments && { findings: findings.filter((f) => f.verdict !== "supported"), user };
  return body ? [enqueue(Passed, addressOf(run), body, String(amendments))] : [];
}

const kind: Kind<ResearchRun> = {
  ...ANSWERS_A_QUESTION,
  ...HAS_STEPS,
  announce: (run) =>
    run.result
      ? [...decisionsOf(run), ...forMemory(run, run.result), ...closingOf(run)]
      : startingOf(run),
};

export const research = {
  ...kind,
  rules: { ...QUESTION_RULES, childEnded: stepEnded, overrule, decideAnswer, giveApproved },
};
