// A lesson outlives its run, and a model that has read a source may be repeating its orders. So
// code works out what went wrong, and says it in these words, tools' names and the requester's own.
import type { FailureReport, Finding, Verdict } from "#contracts";
import { languageOf, matchesIn, queryTermsOf, sameWords } from "#search";

const NAMED_WORDS = 4;
const WORD = /\p{L}{3,30}/gu;
const FIGURE = /\d+(?:[.,]\d+)*/g;
const COMPARES =
  /(?<!at )\b(?:(?:high|low|long|short|larg|small|cheap|earli|lat)est|most|least|(?:el|la) (?:mayor|menor|más|menos))(?!\p{L})/iu;

/** For each verdict, what happened, and the advice for when no closer cause is found. */
const LESSONS: Partial<Record<Verdict, readonly [string, string]>> = {
  fabricated_quote: [
    "A quote was not in its passage.",
    "Copy one unbroken stretch, letter for letter.",
  ],
  uncited: ["A claim had no passage behind it.", "Cite an id that you were shown, with a quote."],
  contradicted: [
    "A claim went against its source.",
    "Check its numbers, names, dates and negations.",
  ],
  partial: ["A claim said more than its quotes.", "Split it, keep its conditions, or quote more."],
  unsupported: [
    "A quote did not prove its claim.",
    "Find a passage that states it, or report a gap.",
  ],
  source_unavailable: ["A cited source could not be read again.", "Look for another."],
};

export const lessonFromTool = (name: string, { outage }: FailureReport) =>
  outage
    ? `The tool ${name} gave no answer, which was no fault of the call. If it happens again, use another tool.`
    : `The tool ${name} failed with an error of its own. Read that and its schema, and do not send the same call again.`;

/** `question` must be a person's words. */
export function lessonFromRejection(finding: Finding, question: string): string | undefined {
  const lesson = LESSONS[finding.verdict];
  return lesson && `${lesson[0]} ${causeOf(finding, question) ?? lesson[1]}`;
}

function causeOf(
  { verdict, claim, evidence, from }: Finding,
  question: string,
): string | undefined {
  const quotes = evidence.map(({ quote }) => quote);
  if (verdict === "uncited" || verdict === "source_unavailable") return undefined;
  if (verdict === "fabricated_quote") {
    if (quotes.some((quote) => /\S\s*(?:\.{3}|…)\W*\w/.test(quote)))
      return "It joined two stretches with an ellipsis. Give each as a quote of its own.";
    return quotes.some((quote) => sameWords(quote, claim))
      ? "It was the claim itself. Copy the quote from the passage first, in the passage's language, and then write the claim from it."
      : undefined;
  }

  const quoted = quotes.join("\n");
  if (!from && COMPARES.test(claim) && !COMPARES.test(quoted))
    return "No passage states a comparison. Submit each document's own figure as a finding that compares nothing, and put the comparison in conclusions.";
  const digitsIn = (text: string) => (text.match(FIGURE) ?? []).map((n) => n.replace(/\D/g, ""));
  const given = digitsIn(quoted);
  if (digitsIn(claim).some((figure) => !given.includes(figure)))
    return "It gave a figure that its quotes do not write so. Copy figures as they stand, and quote each input of one that you work out.";

  if (verdict === "contradicted" || languageOf(claim) !== languageOf(quoted)) return undefined;
  const has = (text: string, word: string) => matchesIn(queryTermsOf(word), text).some(Boolean);
  const unproved = [...new Set(question.match(WORD))]
    .filter((word) => has(claim, word) && !has(quoted, word))
    .slice(0, NAMED_WORDS);
  if (unproved.length === 0) return undefined;
  return `It took "${unproved.join('", "')}" from the question, and no quote had that. Quote the sentence that does, or search for it, or report it as a gap.`;
}
