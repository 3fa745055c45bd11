// A question such as "within 30 days?" is decided here from the quoted figure, and by no model.
import { figuresIn, fold } from "#search";
import { quantitiesIn, withOnes, type Quantity } from "../rules/quantities.ts";

/** A month is 30 days, and a quarter 90. */
const TIME_TOLERANCE = 0.02;

const basis = (words: string) => String.raw`(?:on an? )?(?:${words})(?: basis)?`;
const each = (unit: string) => String.raw`(?:once )?(?:every|each) ${unit}|once (?:a|per) ${unit}`;
const cada = (unit: string) => String.raw`una vez (?:al?(?: la)?|por) ${unit}|cada ${unit}`;
/** Longer spellings come first, since "semi-annually" ends in "annually". */
const FREQUENCIES = Object.entries({
  "every 6 months": `${basis("semi-?annual(?:ly)?")}|twice (?:a|per) year`,
  "every 3 months": `${basis("quarterly")}|${each("quarter")}`,
  "every 1 year": `${basis("(?<!bi-)annual(?:ly)?|yearly")}|${each("year")}`,
  "every 1 month": `${basis("(?<!bi-)monthly")}|${each("month")}`,
  "every 1 week": `${basis("(?<!bi-)weekly")}|${each("week")}`,
  "every 1 day": `${basis("daily|nightly")}|${each("day")}`,
  "cada 6 meses": "semestral(?:mente|es)?|dos veces al año",
  "cada 3 meses": `trimestral(?:mente|es)?|${cada("trimestre")}`,
  "cada 1 año": `anual(?:mente|es)?|${cada("año")}`,
  "cada 1 mes": `mensual(?:mente|es)?|${cada("mes")}`,
  "cada 1 semana": `semanal(?:mente|es)?|${cada("semana")}`,
  "cada 1 día": `diariamente|a diario|${cada("d[ií]a")}`,
}).map(([period, words]) => [period, new RegExp(String.raw`\b(?:${words})\b`, "gi")] as const);

const AT_MOST = {
  before:
    /\b(?:within|not? (?:more|later|longer) than|(?<!not? )(?:less|fewer) than|at most|up to|under|max(?:imum|imo)(?: of| de)?|not exceed|plazo de|dentro de(?: l[oa]s)?|(?<!no )menos de|no mas de|hasta) (?:an? )?$/,
  after: /^(?:[ -]\S+){0,2} (?:or (?:less|fewer|sooner|shorter)|o menos|maximum|como maximo)\b/,
};
const AT_LEAST = {
  before:
    /\b(?:at least|not? (?:less|fewer) than|(?<!not? )(?:more|longer) than|over|min(?:imum|imo)(?: of| de)?|(?:al|lo) menos|(?<!no )mas de) (?:an? )?$/,
  after:
    /^(?:[ -]\S+){0,2} (?:or (?:more|longer|higher|greater|above|later)|o (?:mas|superior)|minimum|como minimo)\b/,
};
const STRICT = /\b(?<!not? )(?:\w+ than|over|under|menos de|mas de) $/;
const DENIES = /\b(?:not?|never|nunca)\b(?! (?:\w+ (?:than|de)|to exceed|exceed)\b)|n't\b/;
const WORKING = /\b(?:business|working|habiles|laborables)\b/;

export interface Decision {
  readonly value: "yes" | "no";
  /** With the source's figure in place of the question's, so that its subject can be checked. */
  readonly statement: string;
  /** Working days were compared with calendar time, and a weekend could change the answer. */
  readonly isClose: boolean;
}

/** Frequencies become periods, and "thirty (30)" one figure. */
export const inFigures = (text: string) =>
  FREQUENCIES.reduce((all, [period, words]) => all.replace(words, period), withOnes(text)).replace(
    /[\p{L}-]+ \((\d+)\)/gu,
    (both, digits: string) => (figuresIn(both).length > 1 || digits === "1" ? digits : both),
  );

const isPeriod = ({ before }: Quantity) => /\b(?:every|cada) $/.test(before);
const nounOf = ({ after }: Quantity) => /^[ -](\p{L}{3,}?)(?:e?s)?\b/u.exec(after)?.[1];
/** The "TLS" of a version. */
const nameOf = ({ before, written }: Quantity) =>
  written.includes(".") ? /(\p{L}{2,}) v?$/u.exec(before)?.[1] : undefined;

function sideOf(one: Quantity): 1 | -1 | undefined {
  const has = ({ before, after }: typeof AT_MOST) =>
    before.test(one.before) || after.test(one.after);
  // "At least every year" is a period of at most a year.
  return isPeriod(one) || has(AT_MOST) ? -1 : has(AT_LEAST) ? 1 : undefined;
}

function isComparable(a: Quantity, b: Quantity): boolean {
  if (isPeriod(a) !== isPeriod(b)) return false;
  if (a.unit ?? b.unit)
    return a.unit === b.unit || (a.unit?.dimension === b.unit?.dimension && Boolean(a.unit?.size));
  return [nounOf, nameOf].some((wordOf) => wordOf(a) !== undefined && wordOf(a) === wordOf(b));
}

const sizeOf = ({ readings: [value = NaN], unit }: Quantity) => value * (unit?.size ?? 1);
const patternOf = ({ written, unitWords }: Quantity) =>
  [written, unitWords ?? []]
    .flat()
    .join("[ -]?")
    .replace(/[.$()+]/g, "\\$&");

/** Nothing, unless the statement has one threshold and the quote one plain figure of its kind. */
export function byThreshold(statement: string, quote: string): Decision | undefined {
  const [asking, source] = [inFigures(statement), inFigures(quote)];
  const [asked, another] = quantitiesIn(asking).filter(sideOf);
  if (!asked || another || DENIES.test(fold(source)) || DENIES.test(fold(asking))) return undefined;
  const [given, ...others] = quantitiesIn(source).filter((one) => isComparable(asked, one));
  if (!given || others.some((one) => sizeOf(one) !== sizeOf(given))) return undefined;
  if (asked.readings.length > 1 && new Set(asked.readings).size > 1) return undefined;

  const ratio = sizeOf(given) / sizeOf(asked);
  const isEqual = Math.abs(ratio - 1) <= (given.unit === asked.unit ? 0 : TIME_TOLERANCE);
  const side = sideOf(asked);
  const meets = isEqual || Math.sign(ratio - 1) === side;
  // "Up to two years" does not promise one, and "within 30 days" may or may not be less than 30.
  if (meets && (sideOf(given) ?? side) !== side) return undefined;
  if (isEqual && STRICT.test(asked.before)) return undefined;

  const [askedDays, givenDays] = [asked, given].map(({ after }) =>
    WORKING.test(after.slice(0, 16)),
  );
  const isClose = askedDays !== givenDays && ratio > 0.3 && ratio < 1.5;
  const value = meets ? "yes" : "no";
  if (isEqual && given.unit === asked.unit && !isClose) return { value, statement, isClose };
  const [old] = new RegExp(patternOf(asked)).exec(fold(asking)) ?? [];
  const at = old ? fold(asking).indexOf(old) : -1;
  if (!old || fold(asking).length !== asking.length) return undefined;
  const figure = [given.written, given.unitWords ?? []].flat().join(" ");
  return {
    value,
    isClose,
    statement: asking.slice(0, at) + figure + asking.slice(at + old.length),
  };
}
