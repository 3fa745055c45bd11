import { stemmer as english } from "@orama/stemmers/english";
import { stemmer as spanish } from "@orama/stemmers/spanish";
import { fold, FUNCTION_WORDS, languageOf, wordsOf, type Language } from "./language.ts";

const MAX_WORD_CHARS = 40;
const MAX_CACHED_STEMS = 100_000;

/** Words that shape a question, and that its answer has no reason to repeat. */
const QUESTION_FRAME = new RegExp(
  String.raw`\b(?:how (?:many|much|long|often|old|far|soon|large|big)|` +
    String.raw`(?:what|which) (?:kinds?|types?|sorts?|years?|date|day|percentage)|` +
    String.raw`what happen(?:s|ed)|the name (?:of|for)|(?:an|one) example|called|named|tell me|please|` +
    String.raw`que (?:tipos?|clases?|año|fecha|dia|porcentaje|pasa|paso|ocurre|ocurrio|sucede)|` +
    String.raw`cuanto tiempo|el nombre|que nombre|se (?:llama|llamaba|llaman|denomina)|un ejemplo|` +
    String.raw`dime|por favor)\b`,
  "g",
);

const STEMMERS: Record<Language, (word: string) => string> = {
  en: english,
  // The Spanish stemmer knows these endings only with their accents, which folding removed.
  es: (word) =>
    fold(spanish(word.replace(/([cs])ion$/, "$1ión").replace(/(?<=..)ia([sn]?)$/, "ía$1"))),
};

const stems: Record<Language, Map<string, string>> = { en: new Map(), es: new Map() };

export function stemOf(word: string, language: Language): string {
  if (word.length > MAX_WORD_CHARS) return word.slice(0, MAX_WORD_CHARS);
  const cache = stems[language];
  if (cache.size > MAX_CACHED_STEMS) cache.clear();
  let stem = cache.get(word);
  if (stem === undefined) cache.set(word, (stem = STEMMERS[language](word)));
  return stem;
}

/** A word's stem in each language, for when its own is not known. */
export const stemsOfWord = (word: string) => [...new Set([stemOf(word, "en"), stemOf(word, "es")])];

/** The stems of a text's content words. */
export function termsOf(text: string, language?: Language): string[] {
  const words = wordsOf(text);
  const spoken = language ?? languageOf(text, words);
  return words.filter((word) => !FUNCTION_WORDS[spoken].has(word)).map((w) => stemOf(w, spoken));
}

/** One word of a query, stemmed for each language, since a name is the same in both. */
export type QueryTerm = readonly string[];

export function queryTermsOf(query: string): QueryTerm[] {
  const language = languageOf(query);
  const terms = new Map<string, QueryTerm>();
  for (const word of wordsOf(fold(query).replace(QUESTION_FRAME, " "))) {
    if (FUNCTION_WORDS[language].has(word)) continue;
    terms.set(stemOf(word, language), stemsOfWord(word));
  }
  return [...terms.values()];
}

/** For each term of a query, whether the text has it. */
export function matchesIn(terms: readonly QueryTerm[], text: string, language?: Language) {
  const present = new Set(termsOf(text, language));
  return terms.map((term) => term.some((stem) => present.has(stem)));
}
