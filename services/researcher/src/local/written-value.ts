import { matchesIn, queryTermsOf } from "#search";

/** A line's number, with the brackets and words that point to it. */
const POINTER = /\s*\([^()]*\[\d\][^()]*\)?|\s*(?:(?:from|in|see) )?(?:sentence:? ?)?\[\d\]/gi;
const SECOND_SENTENCE = /(?<=\p{Ll}{3}|\))\. \p{Lu}.*|[\s.,]+$/u;
const SAYS_UNKNOWN =
  /\bnot (?:\w+ly )?(?:mentioned|specified|stated|provided) in the (?:\w+ )?(?:sentences?|text|context)|\bno se (?:menciona|especifica|indica) en (?:el texto|las frases)/i;

/** The value in what the model wrote. It is empty where that is another way of saying "Unknown". */
export function valueIn(written: string, question: string): string {
  const value = written.replace(POINTER, "").replace(SECOND_SENTENCE, "").trim();
  const terms = queryTermsOf(value);
  const offersAnswers = /\s(?:or|o|u)\s/i.test(question);
  const echoes = terms.length > 0 && !offersAnswers && matchesIn(terms, question).every(Boolean);
  return echoes || SAYS_UNKNOWN.test(value) ? "" : value;
}
