import type { Claim, Passage } from "#contracts";
import { fold, languageOf, leadInsOf, matchesIn, queryTermsOf, termsOf } from "#search";
import { claimsFrom, candidatesIn, textOf, type Scored } from "./candidate-sentences.ts";

/** Chosen on the data sets of docs/figures.md. */
const TUNING = {
  /** How much a word counts when it is only in the heading, or elsewhere in the passage. */
  heading: 0.7,
  passage: 0.5,
  /** What a second sentence must add to the score, to be worth quoting. */
  secondSentence: 0.04,
  /** The cost of lacking the number or date that the question asks for. */
  wrongKind: 0.12,
  /** The least score that answers a question. */
  answers: 0.42,
  /** How close to the best score another quote must be, to be given as well. */
  runnerUp: 0.7,
};

const TITLE_TERMS = 6;

const ASKS_FOR_NUMBER =
  /\b(how (many|much|long|old|often|far)|^when|what (year|date|percentage)|cuant[oa]s?|^cuando|que (año|fecha|porcentaje))\b/;
const HAS_NUMBER =
  /\d|\b(one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|thirty|half|hundreds?|thousands?|millions?|century|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|doce|veinte|treinta|mitad|cien|mil|miles|millones|siglo)\b/;

/**
 * Picks the sentences that answer a question, or none, with no model. A quote scores the share of the question's
 * words that it has, each weighted by its rarity in the documents.
 */
export function selectByWords(
  question: string,
  passages: readonly Passage[],
  rarity: readonly number[],
): Claim[] {
  const scored = passages.flatMap((passage) => scoredIn(passage, question, rarity));
  const best = Math.max(0, ...scored.map(({ score }) => score));
  return best < TUNING.answers ? [] : claimsFrom(scored, best * TUNING.runnerUp, question);
}

function scoredIn(passage: Passage, question: string, rarity: readonly number[]): Scored[] {
  const terms = queryTermsOf(question);
  const total = rarity.reduce((sum, weight) => sum + weight, 0);
  if (total === 0) return [];
  const language = languageOf(passage.text);
  const table = passage.structure?.table;
  const inHeading = matchesIn(terms, `${passage.heading} ${table?.caption ?? ""}`, language);
  // Other rows are about other things.
  const inPassage = table ? [] : matchesIn(terms, passage.text, language);
  const wantsNumber = ASKS_FOR_NUMBER.test(fold(question).replace("¿", ""));

  const scoreOf = (text: string) => {
    const weights = matchesIn(terms, text, language).map((inQuote, i) => {
      const nearby = inHeading[i] ? TUNING.heading : inPassage[i] ? TUNING.passage : 0;
      return (inQuote ? 1 : nearby) * (rarity[i] ?? 0);
    });
    const wrongKind = wantsNumber && !HAS_NUMBER.test(fold(text));
    return weights.reduce((sum, w) => sum + w, 0) / total - (wrongKind ? TUNING.wrongKind : 0);
  };

  // A title has the question's words, and nothing to say about them.
  const isTitle = (text: string) =>
    !table &&
    !/[.!?:;|\d]/.test(text) &&
    termsOf(text).length <= Math.min(terms.length + 1, TITLE_TERMS);
  const candidates = candidatesIn(passage).filter(
    (one) => !isTitle(textOf(one)) || leadInsOf(passage.text, one.start).length > 0,
  );
  return candidates.map((candidate) => {
    const cost = candidate.kind === "pair" ? TUNING.secondSentence : 0;
    return { ...candidate, score: scoreOf(textOf(candidate)) - cost };
  });
}
