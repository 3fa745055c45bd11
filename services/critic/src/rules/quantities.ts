import { figuresIn, sameFigure, type Figure } from "#search";
import { unitOf, type Unit } from "./units.ts";

/** A `limit` is "within 30 days". An `open` figure, as in "before 2020", is one that no rule can fault. */
type Bound = "above" | "below" | "near" | "limit" | "open";

export interface Quantity extends Figure {
  readonly unit: Unit | undefined;
  readonly unitWords: string | undefined;
  /** With its unit and its bound, for a reason that a person reads. */
  readonly shown: string;
  readonly bound: Bound | undefined;
}

const leading = (words: string) =>
  new RegExp(String.raw`\b(?:${words}) (?:(?:an?|the|el|los|las) )?(?:(?:us ?)?[€$£¥] ?)?$`);
const BOUNDS: [Bound, RegExp][] = [
  ["open", leading(String.raw`(?:not?|ni) \w+(?: than| de)?`)],
  [
    "above",
    leading(
      "(?:more|greater|higher) than|at least|over|above|exceed\\w*|" +
        "mas del?|al menos|como minimo|superior(?:es)? al?|por encima del?|supera\\w*",
    ),
  ],
  [
    "below",
    leading(
      "(?:less|fewer|lower) than|at most|under|below|" +
        "menos del?|como maximo|inferior(?:es)? al?|por debajo del?",
    ),
  ],
  [
    "near",
    leading(
      "about|around|roughly|nearly|almost|approximately|some|close to|" +
        "casi|unos|unas|cerca de|alrededor de|en torno a|aproximadamente",
    ),
  ],
  ["limit", leading("up to|within|since|until|hasta|desde")],
  ["open", leading("than|top|before|after|prior to|between|entre|antes del?|despues del?")],
];
const VAGUE_AFTER =
  /^(?:s\b|\+|(?:st|nd|rd|th)[ -]century|(?: \S+)? (?:or (?:more|less|fewer|so)|o (?:mas|menos))\b)/;
/** The 19 of COVID-19 is part of a name. */
const VAGUE_BEFORE =
  /\p{L}-$|\b(?:one in|one out of|de cada|siglo|decada del?|los años|(?:between|entre) \S+ (?:and|y)) $/u;

/** 1.5M is a million and a half, unless it is metres. */
const SUFFIXES: Record<string, number> = { k: 1e3, m: 1e6, b: 1e9 };

/** "One" is a figure only before a unit of time. */
export const withOnes = (text: string) =>
  text.replace(
    /\b(?:one|(?<=\b(?:for|within) )an?|(?<=\b(?:durante|en) )una?)(?=[ -](?:(?:business|working) )?(?:hour|day|week|month|year|hora|d[ií]a|semana|mes|año)\b)/gi,
    "1",
  );

export function quantitiesIn(text: string): Quantity[] {
  return figuresIn(withOnes(text)).map((figure) => {
    const { written, before, after } = figure;
    const measure = unitOf(figure);
    const factor = SUFFIXES[/^(?:[kmb]| ?[mb]n)\b/.exec(after)?.[0].trim().charAt(0) ?? ""];
    const byYear = /^\d{4}$/.test(written) && before.endsWith("by ");
    const vague = byYear || VAGUE_AFTER.test(after) || VAGUE_BEFORE.test(before);
    const [bound, words] = BOUNDS.find(([, pattern]) => pattern.test(before)) ?? [];
    const shown = `${words?.exec(before)?.[0] ?? ""}${written} ${measure?.written ?? ""}`;
    return {
      ...figure,
      readings: factor
        ? figure.readings.flatMap((value) => [value, value * factor])
        : figure.readings,
      unit: measure?.unit,
      unitWords: measure?.written,
      shown: shown.trim().replace(/ %$/, "%"),
      bound: vague ? "open" : bound,
    };
  });
}

const isYear = (value: number) => Number.isInteger(value) && value >= 1_000 && value < 2_200;
export const isDate = ({ unit, written }: Quantity) =>
  !unit && /^\d{4}$/.test(written) && isYear(+written);

export const nounOf = ({ after }: Quantity) => /^ \p{L}{4,}/u.exec(after)?.[0];

const PERIOD =
  /^(?: \S+)? (?:a|an|per|each|al?(?: la)?|por|cada) (hour|day|week|month|year|hora|dia|semana|mes|año)\b/;
const PERIODS = "hour hora day dia week semana month mes year año".split(" ");
const periodOf = ({ after }: Quantity) => PERIODS.indexOf(PERIOD.exec(after)?.[1] ?? "") >> 1;
/** 1,200 a year is 100 a month. */
export const atOtherRates = (a: Quantity, b: Quantity) =>
  periodOf(a) >= 0 && periodOf(b) >= 0 && periodOf(a) !== periodOf(b);

/** Whether one could stand in the other's place. */
export const alike = (a: Quantity, b: Quantity) =>
  a.unit && b.unit
    ? a.unit.dimension === b.unit.dimension
    : isDate(a) === isDate(b) || (nounOf(a) !== undefined && nounOf(a) === nounOf(b));

/** The values of `from` in the unit of `to`, if a factor converts them. */
export function converted(from: Quantity, to: Quantity): readonly number[] {
  if (!from.unit || !to.unit || from.unit === to.unit) return from.readings;
  const factor = (from.unit.size ?? NaN) / (to.unit.size ?? NaN);
  return alike(from, to) && factor ? from.readings.map((value) => value * factor) : [];
}

/** The same number, and not in another unit of the same kind. */
export const agree = (a: Quantity, b: Quantity) =>
  sameFigure(a, b) && (a.unit === b.unit || a.unit?.dimension !== b.unit?.dimension);
