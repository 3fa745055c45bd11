// The answers that a completed questionnaire holds.
import { ImportAnswers, type BodyOf } from "#contracts";
import { invalid } from "#runtime";
import { yesAndNoIn } from "./allowed-values.ts";
import { BETWEEN_QUOTES, MARKED, QUOTED, REMARKS } from "./filling.ts";
import type { LayoutChoices } from "./layout.ts";
import { readQuestionnaire } from "./questionnaire.ts";
import type { PlacedQuestion } from "./questions.ts";

const Typed = ImportAnswers.body.shape.rows.element;

function rowOf({ asked: { question }, typed, allowed = [] }: PlacedQuestion) {
  const { yes, no } = yesAndNoIn(allowed) ?? {};
  const answer = typed.answer === yes ? "yes" : typed.answer === no ? "no" : typed.answer;
  // With the quotes that `fill` wrote, the answer lapses when their source changes.
  const quotes = [...typed.comment.matchAll(QUOTED)].flatMap(([, words = "", source]) =>
    words.split(BETWEEN_QUOTES).map((quote) => ({ quote: quote.replace(/…$/, ""), source })),
  );
  const comment = typed.comment.replace(QUOTED, "").replace(REMARKS, "").trim() || undefined;
  return { question, answer, comment, quotes };
}

export function typedAnswersIn(bytes: Buffer, path: string, choices: LayoutChoices) {
  const { questions, found, doubt } = readQuestionnaire(bytes, path, choices);
  if (doubt) throw invalid(doubt);
  const answered = questions.filter(({ typed }) => typed.answer && typed.answer !== "=");
  const first = new Map(answered.map(({ asked, typed }) => [asked.question, typed.answer]));
  const disputed = new Set(
    answered
      .filter(({ asked, typed }) => first.get(asked.question) !== typed.answer)
      .map(({ asked }) => asked.question),
  );
  const rows: BodyOf<typeof ImportAnswers>["rows"] = [];
  const left: { question: string; reason: string }[] = [];
  for (const placed of answered) {
    const { question } = placed.asked;
    const { data } = Typed.safeParse(rowOf(placed));
    if (MARKED.test(placed.typed.comment))
      left.push({ question, reason: "It is still marked for review." });
    else if (disputed.has(question))
      left.push({ question, reason: "It is asked twice, with different answers." });
    else if (data) rows.push(data);
    else left.push({ question, reason: "Its answer or its comment is too long." });
  }
  return { rows, left, found };
}
