// What research and a step have in common: a researcher answers a question.
import { Closed, type Result } from "#contracts";
import { digest } from "#runtime";
import { abridge, answerOf } from "../research/answer.ts";
import { shareRulings } from "../research/overrule.ts";
import { takeQuestion, type Question } from "../research/question.ts";
import { reuse, reuseKeyOf } from "../research/reuse.ts";
import { judged } from "../research/rounds.ts";
import { addressOf, enqueue, type Effect } from "../run/run.ts";

export const QUESTION_RULES = { takeQuestion, reuse, judged, shareRulings };

export const ANSWERS_A_QUESTION = {
  worker: "researcher",
  listedAs: "research",
  titleOf: ({ request }: Question) => request.question,
  // How long to wait for a person depends on who is watching, and does not make it another request.
  identityOf: ({ request: { limits, ...request }, row }: Question) =>
    digest([request, { ...limits, reviewSeconds: undefined }, row]),
  requestOf: ({ request }: Question) => request,
  answerOf,
  abridge,
  afterResult<R extends Question>(run: R, { status }: Result): R {
    const { checked, earlier } = run;
    const basis = status === "complete" ? checked?.basis : undefined;
    return {
      ...run,
      checked: undefined,
      steps: undefined,
      earlier: earlier && { ...earlier, findings: [] },
      reuseKey: basis && reuseKeyOf(run, basis),
    };
  },
} as const;

/** Lets the researcher drop its checkpoint. Extraction keeps none. */
export const closingOf = (run: Question): Effect[] =>
  run.strategy ? [enqueue(Closed, addressOf(run), {}, "result")] : [];

/** Has what people decided on a result reach other runs. */
export const decisionsOf = ({ result, amendments }: Question): Effect[] =>
  result && amendments ? [{ type: "keepDecisions", result }] : [];
