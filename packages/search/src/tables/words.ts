// The words of a question and of a table's labels, in a form in which they can be compared.
import { fold, FUNCTION_WORDS } from "../language.ts";
import { stemsOfWord } from "../terms.ts";
import { GENERAL, SYNONYMS } from "./synonyms.ts";

/** How well a word is matched by one that is not the same. */
const LIKENESS = { synonym: 0.8, spelling: 0.7 };
const MAX_WORDS = 60;

export interface Word {
  readonly text: string;
  readonly stems: readonly string[];
  readonly meanings: readonly string[];
  readonly kind: "word" | "general" | "name" | "number" | "year" | "month";
  /** It stands in brackets, or is cut short by a dot. */
  readonly bracketed: boolean;
  readonly clipped: boolean;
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

const NUMERALS = [
  "zero|cero",
  "one|first|1st|primer[oa]?",
  "two|second|2nd|dos|segund[oa]",
  "three|third|3rd|tres|tercer[oa]?",
  "four|fourth|4th|cuatro|cuart[oa]",
  "five|fifth|5th|cinco|quint[oa]",
  "six|sixth|6th|seis",
  "seven|seventh|7th|siete",
  "eight|eighth|8th|ocho",
  "nine|ninth|9th|nueve",
  "ten|tenth|10th|diez",
  "eleven",
  "twelve|doce",
].map((names) => new RegExp(`^(?:${names})$`));

/** Grammar elsewhere, but all that tells two headers apart. */
const TELLING = new Set(
  `under over before after not no non without other all both more when where who why
  sin antes despues otros otras todos todas cuando donde quien`.split(/\s+/),
);
/** These ask for a column by its meaning, and else say nothing. */
const ASKING = /^(?:when|where|who|cuando|donde|quien|long)$/;

const month = (number: string) => ` month${Number(number)} `;
const quarter = (_: string, ordinal: string) =>
  ` q${/^\d$/.test(ordinal) ? ordinal : NUMERALS.findIndex((names) => names.test(ordinal))} `;

/** Where a date's order is unknown, it stands for both of its months. */
function dateWords(_: string, first: string, second: string, year: string): string {
  const [a, b] = [Number(first), Number(second)];
  const day =
    a > 12 ? `${month(second)}${a}` : b > 12 ? `${month(first)}${b}` : month(first) + month(second);
  return `${day} ${year.length === 2 ? `20${year}` : year} `;
}

/** One spelling for what is written in several ways. */
const spelledOut = (text: string) =>
  text
    .replace(/\b(\d{4})-(\d\d)-(\d\d)\b/g, (_, y, m: string, d) => `${month(m)}${Number(d)} ${y}`)
    .replace(/\b(\d\d?)[/.-](\d\d?)[/.-](\d{4}|(?<=\/)\d\d)\b/g, dateWords)
    .replace(/\b(19|20)(\d\d)[-–/](\d\d)\b/g, (_, c, y: string, next: string) =>
      Number(next) > Number(y) ? `${c}${y} ${c}${next}` : `${c}${y}${month(next)}`,
    )
    .replace(/\bFY ?['’]?(?:20)?(\d\d)\b/gi, "fiscal 20$1")
    .replace(
      /\b(first|second|third|fourth|1st|2nd|3rd|4th|primer|segundo|tercer|cuarto)[ -](?:quarter|trimestre)\b/gi,
      (_, n: string) => quarter(_, n.toLowerCase()),
    )
    .replace(/\b(?:quarter |trimestre |T)([1-4])\b/g, quarter)
    .replace(/\b([1-4])[QT]\b/g, quarter)
    .replace(/\b(?:year[- ]to[- ]date|to[- ]date|so far|hasta la fecha)\b/gi, "ytd")
    .replace(/\b(?:per cent|por ciento)\b|%/gi, " percent ")
    .replace(/\b(?:take|takes|took|taken|taking) part\b/gi, "participate")
    .replace(/\b(?:both sexes|ambos sexos)\b/gi, "total")
    .replace(/\bm[aá]s de\b|[>≥]|(?<=\d ?)\+|\b(?:o|y) m[aá]s\b/gi, " over ")
    .replace(/[<≤]/g, " under ")
    .replace(/(?<![\d,.])['’]?000['’]?s?\b/g, " thousand ")
    .replace(/(?<=\d)[,.](?=\d{3}\b)/g, "")
    .replace(/\$/g, " dollar ")
    .replace(/€/g, " euro ")
    .replace(/(?<=\S )May\b|^May\b(?! \p{L})|\bMAY\b/gu, "mayo")
    .replace(/\bnon(?=\p{L}{4})/giu, "non ")
    // Footnote marks, and a word that a line's end has split.
    .replace(/\^\d+|(?<=\p{Ll}{3})(?<!month)\d(?:,\d)?\b|[¹²³⁴-⁹]/gu, "")
    .replace(/(?<=\p{Ll})- (?=\p{Ll})/gu, "");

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

let known: { meanings: Map<string, string[]>; general: Set<string> } | undefined;

export function wordsIn(text: string): Word[] {
  known ??= {
    meanings: indexOf(SYNONYMS.trim().split("\n")),
    general: new Set(GENERAL.split(/\s+/)),
  };
  const { meanings, general } = known;
  const spelled = spelledOut(text.slice(0, 1_000).normalize());
  const all = [...spelled.matchAll(/\d+(?:[.,]\d+)+|[\p{L}\p{N}]+/gu)];
  const words = all.flatMap(({ 0: written, index }, at): Word[] => {
    let word = fold(written);
    // "Plan A" and "IT" are names, and a label may be nothing but "Other".
    const isCode =
      all.length === 1 ||
      (at > 0 && /^\p{Lu}$/u.test(written) && written !== "I") ||
      (/^\p{Lu}{2}$/u.test(written) && /\p{Ll}/u.test(text));
    const isGrammar = FUNCTION_WORDS.en.has(word) || FUNCTION_WORDS.es.has(word) || word === "per";
    if (isGrammar && !isCode && !TELLING.has(word)) return [];
    const [numeral, named] = [NUMERALS, MONTHS].map((list) =>
      list.findIndex((one) => one.test(word)),
    );
    if (numeral !== -1) word = String(numeral);
    else if (named !== -1) word = `month${(named ?? 0) + 1}`;

    const isGeneral =
      general.has(word) ||
      general.has(word.replace(/e?s$/, "")) ||
      general.has(word.replace(/(?:ed|s)$/, "")) ||
      ASKING.test(word);
    const isName = at > 0 && /^\p{Lu}/u.test(written);
    const before = spelled.slice(0, index);
    return [
      {
        text: word,
        stems: /\d/.test(word) ? [word] : stemsOfWord(word),
        meanings: formsOf(word).flatMap((form) => meanings.get(form) ?? []),
        kind: kindOf(word) ?? (isGeneral ? "general" : isName ? "name" : "word"),
        bracketed: before.lastIndexOf("(") > before.lastIndexOf(")") && /\p{L}/u.test(before),
        clipped: spelled[index + written.length] === ".",
      },
    ];
  });
  return words.slice(0, MAX_WORDS);
}

function kindOf(word: string): Word["kind"] | undefined {
  if (/^(?:19|20)\d\d$/.test(word)) return "year";
  if (/^month\d/.test(word)) return "month";
  return /^q?\d/.test(word) ? "number" : undefined;
}

/** From 0 to 1. Words that start alike are often one word in two languages, or in two forms. */
export function likenessOf(asked: Word, printed: Word): number {
  if (asked.text === printed.text) return 1;
  if (asked.stems.some((stem) => printed.stems.includes(stem))) return 0.95;
  if (asked.meanings.some((meaning) => printed.meanings.includes(meaning))) return LIKENESS.synonym;
  const [a, b] = [asked.text, printed.text];
  if (/\d/.test(a + b)) return 0;
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  const isShort =
    shared === b.length &&
    shared >= (printed.clipped ? 3 : 4) &&
    (printed.clipped || a.length > b.length + 3);
  const isAlike = shared >= 5 && shared >= 0.7 * Math.min(a.length, b.length);
  return isShort || isAlike ? LIKENESS.spelling : 0;
}
