// The words of a question and of a table's labels, in a form in which they can be compared.
import { fold, FUNCTION_WORDS } from "../language.ts";
import { stemsOfWord } from "../terms.ts";
import { countryCodes, NUMERALS, spelledOut } from "./spelling.ts";
import { GENERAL, OPPOSITES, SYNONYMS } from "./synonyms.ts";

/** How well a word is matched by one that is not the same. */
const LIKENESS = { synonym: 0.8, spelling: 0.7, lastMonth: 0.3 };
const MAX_WORDS = 60;

export interface Word {
  readonly text: string;
  readonly stems: readonly string[];
  readonly meanings: readonly string[];
  readonly kind: "word" | "general" | "name" | "number" | "year" | "month";
  /** It stands in brackets, or is cut short by a dot. */
  readonly bracketed: boolean;
  readonly clipped: boolean;
  /** It follows "non" or "not". */
  readonly negated: boolean;
  /** It may stand for several words, as "EPS" does. */
  readonly isInitials: boolean;
  /** No word of grammar or comma parts it from the word before. */
  readonly attached: boolean;
  readonly country: string | undefined;
}

const MONTHS = [
  "january|jan|enero|ene",
  "february|feb|febrero",
  "march|mar|marzo",
  "april|apr|abril|abr",
  "mayo",
  "june|jun|junio",
  "july|jul|julio",
  "august|aug|agosto",
  "september|sept?|sep?tiembre",
  "october|oct|octubre",
  "november|nov|noviembre",
  "december|dec|diciembre|dic",
].map((names) => new RegExp(`^(?:${names})$`));

const MONTH_OF = new Map([
  ["midyear", "month6"],
  ["yearend", "month12"],
]);

/** Grammar elsewhere, but all that tells two headers apart. */
export const TELLING = new Set(
  `under over before after no without other all both more when where who why
  sin antes despues otros otras todos todas cuando donde quien`.split(/\s+/),
);
/** These ask for a column by its meaning, and else say nothing. */
const ASKING = /^(?:when|where|who|cuando|donde|quien|howlong)$/;

const indexOf = (lines: readonly string[]) => {
  const index = new Map<string, string[]>();
  for (const words of lines.map((line) => line.trim().split(/\s+/))) {
    for (const key of new Set(words.flatMap(formsOf))) {
      index.set(key, [...(index.get(key) ?? []), words[0] ?? ""]);
    }
  }
  return index;
};

/** A short stem, such as the "gan" of "ganar", is of too many words to stand for a meaning. */
const formsOf = (word: string) => [
  word,
  word.replace(/s$/, ""),
  ...stemsOfWord(word).filter(({ length }) => length > 3),
];

let known:
  | { meanings: Map<string, string[]>; general: Set<string>; countries: Map<string, string> }
  | undefined;

export function wordsIn(text: string): Word[] {
  known ??= {
    meanings: indexOf(SYNONYMS.trim().split("\n")),
    general: new Set(GENERAL.split(/\s+/)),
    countries: countryCodes(),
  };
  const { meanings, general, countries } = known;
  const spelled = spelledOut(text.slice(0, 1_000).normalize());
  const all = [...spelled.matchAll(/\d+(?:[.,]\d+)+|[\p{L}\p{N}]+/gu)];
  const words: Word[] = [];
  let [negated, lastEnd] = [false, -Infinity];
  for (const [at, { 0: written, index }] of all.entries()) {
    let word = fold(written);
    if (/^no[nt]$/.test(word) && at < all.length - 1) {
      negated = true;
      continue;
    }
    // "Plan A" and "IT" are names, and a label may be nothing but "Other".
    const isInitials =
      /^\p{L}\p{Lu}{1,5}$/u.test(written) && (all.length === 1 || /\p{Ll}/u.test(text));
    const isCode =
      all.length === 1 ||
      (at > 0 && /^\p{Lu}$/u.test(written) && written !== "I") ||
      (isInitials && written.length === 2 && /\p{Ll}/u.test(text));
    const isGrammar =
      FUNCTION_WORDS.en.has(word) || FUNCTION_WORDS.es.has(word) || /^(?:per|s)$/.test(word);
    if (isGrammar && !isCode && !TELLING.has(word)) continue;
    const [numeral, named] = [NUMERALS, MONTHS].map((list) =>
      list.findIndex((one) => one.test(word)),
    );
    if (numeral !== -1) word = String(numeral);
    else if (named !== -1) word = `month${(named ?? 0) + 1}`;

    const forms = [word, word.replace(/e?s$/, ""), word.replace(/(?:ed|s)$/, "")];
    const isGeneral = forms.some((form) => general.has(form)) || ASKING.test(word);
    const isName = at > 0 && /^\p{Lu}/u.test(written);
    const before = spelled.slice(0, index);
    words.push({
      text: word,
      stems: /\d/.test(word) ? [word] : stemsOfWord(word),
      meanings: formsOf(word).flatMap((form) => meanings.get(form) ?? []),
      kind: kindOf(word) ?? (isGeneral ? "general" : isName ? "name" : "word"),
      bracketed: before.lastIndexOf("(") > before.lastIndexOf(")") && /\p{L}/u.test(before),
      clipped: spelled[index + written.length] === ".",
      negated,
      isInitials,
      attached: words.length > 0 && /^[\s-]*$/.test(spelled.slice(lastEnd, index)),
      country: countries.get(word),
    });
    [negated, lastEnd] = [false, index + written.length];
    if (words.length === MAX_WORDS) break;
  }
  return words;
}

function kindOf(word: string): Word["kind"] | undefined {
  if (/^(?:19|20)\d\d$/.test(word)) return "year";
  if (/^month\d/.test(word)) return "month";
  return /^q?\d/.test(word) ? "number" : undefined;
}

/** From 0 to 1. Words that start alike are often one word in two languages, or in two forms. */
export function likenessOf(asked: Word, printed: Word): number {
  const [a, b] = [asked.text, printed.text];
  if (asked.negated !== printed.negated) return 0;
  if (a === b) return 1;
  if (asked.country && printed.country) return Number(asked.country === printed.country);
  if (asked.stems.some((stem) => printed.stems.includes(stem))) return 0.95;
  if (asked.meanings.some((meaning) => printed.meanings.includes(meaning))) return LIKENESS.synonym;
  if (MONTH_OF.get(a) === b) return LIKENESS.synonym;
  if (isQuarter(asked) && b === `month${3 * Number(a[1])}`) return LIKENESS.lastMonth;
  if (isQuarter(asked) && printed.meanings.includes("quarter")) return LIKENESS.synonym;
  if (isQuarter(printed) && asked.meanings.includes("quarter")) return LIKENESS.synonym;
  if (/\d/.test(a + b)) return 0;
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  const isShort =
    shared === b.length &&
    shared >= (printed.clipped ? 3 : 4) &&
    (printed.clipped || a.length > b.length + 3);
  const isAlike = shared >= 5 && shared >= 0.6 * Math.min(a.length, b.length);
  return isShort || isAlike ? LIKENESS.spelling : 0;
}

export const isQuarter = ({ text }: Word) => /^q[1-4]$/.test(text);

const OPPOSED = OPPOSITES.split(/\s+/).map((pair) => pair.split("/"));

/** Whether two words exclude each other, as "gross" and "net" do. */
export function areOpposed(a: Word, b: Word): boolean {
  if (a.negated !== b.negated) return likenessOf({ ...a, negated: b.negated }, b) > 0.9;
  return OPPOSED.some(
    (pair) =>
      !likenessOf(a, b) &&
      pair.some((one, at) => a.meanings.includes(one) && b.meanings.includes(pair[1 - at] ?? "")),
  );
}
