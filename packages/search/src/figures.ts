import { fold } from "./language.ts";

/** A number as it was written. "1.234" has two readings, one English and one Spanish. */
export interface Figure {
  readonly written: string;
  readonly readings: readonly number[];
  /** The few words on each side of it, folded. They hold its unit, and any "more than". */
  readonly before: string;
  readonly after: string;
}

const NEIGHBOURING_CHARS = 30;

const counting = (first: number, step: number, words: string) =>
  words
    .split(" ")
    .flatMap((forms, i) => forms.split("/").map((w) => [w, first + i * step] as const));

// "One", "un" and "once" are left out: they are seldom numbers, or not in both languages.
const WORDS = new Map([
  ...counting(2, 1, "two three four five six seven eight nine ten eleven twelve thirteen"),
  ...counting(14, 1, "fourteen fifteen sixteen seventeen eighteen nineteen"),
  ...counting(20, 10, "twenty thirty forty fifty sixty seventy eighty ninety"),
  ...counting(2, 1, "dos tres cuatro cinco seis siete ocho nueve diez"),
  ...counting(12, 1, "doce trece catorce quince dieciseis diecisiete dieciocho diecinueve veinte"),
  ...counting(21, 1, "veintiuno/veintiun veintidos veintitres veinticuatro veinticinco"),
  ...counting(26, 1, "veintiseis veintisiete veintiocho veintinueve"),
  ...counting(30, 10, "treinta cuarenta cincuenta sesenta setenta ochenta noventa cien"),
  ...counting(
    200,
    100,
    "doscientos/doscientas trescientos/trescientas cuatrocientos/cuatrocientas",
  ),
  ...counting(500, 100, "quinientos/quinientas seiscientos/seiscientas setecientos/setecientas"),
  ...counting(800, 100, "ochocientos/ochocientas novecientos/novecientas"),
]);

const SCALES = new Map([
  ["hundred", 1e2],
  ["thousand", 1e3],
  ["mil", 1e3],
  ["million", 1e6],
  ["millon", 1e6],
  ["millones", 1e6],
  ["billion", 1e9],
  ["mil millones", 1e9],
  ["trillion", 1e12],
  ["billon", 1e12],
  ["billones", 1e12],
]);

const longestFirst = (words: Iterable<string>) =>
  [...words].sort((a, b) => b.length - a.length).join("|");
const WORD = longestFirst(WORDS.keys());

const FIGURE = new RegExp(
  String.raw`(?:(?<digits>\d{1,3}(?: \d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*)|` +
    String.raw`\b(?<word>${WORD})(?:(?:-| y )(?<units>${WORD}|one|uno?))?\b)` +
    String.raw`(?: (?<scale>${longestFirst(SCALES.keys())})\b)?`,
  "g",
);

function readingsOf(digits: string): number[] {
  const plain = digits.replaceAll(" ", "");
  const readings: number[] = [];
  if (/^(\d{1,3}(,\d{3})+|\d+)(\.\d+)?$/.test(plain))
    readings.push(Number(plain.replaceAll(",", "")));
  if (/^(\d{1,3}(\.\d{3})+|\d+)(,\d+)?$/.test(plain)) {
    readings.push(Number(plain.replaceAll(".", "").replace(",", ".")));
  }
  // A date, a version or a list, such as 12.05.2024.
  return readings.length > 0 ? readings : plain.split(/[.,]/).map(Number);
}

export function figuresIn(text: string): Figure[] {
  const folded = fold(text).replace(/\s+/g, " ");
  // Not `matchAll`, which copies this long pattern at every call.
  const matches = [];
  for (let match; (match = FIGURE.exec(folded));) matches.push(match);
  return matches.map(({ 0: written, groups = {}, index, input }) => {
    const { digits, word = "", units, scale = "" } = groups;
    const spelled = (WORDS.get(word) ?? 0) + (units ? (WORDS.get(units) ?? 1) : 0);
    const readings = digits ? readingsOf(digits) : [spelled];
    const end = index + written.length;
    return {
      written,
      readings: readings.map((value) => value * (SCALES.get(scale) ?? 1)),
      before: input.slice(Math.max(0, index - NEIGHBOURING_CHARS), index),
      after: input.slice(end, end + NEIGHBOURING_CHARS),
    };
  });
}

export const sameValue = (a: number, b: number) =>
  Math.abs(a - b) <= 1e-9 * Math.max(Math.abs(a), Math.abs(b));
export const sameFigure = (a: Figure, b: Figure) =>
  a.readings.some((x) => b.readings.some((y) => sameValue(x, y)));
