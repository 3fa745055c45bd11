import { figuresIn, sameFigure, sameValue, type Figure } from "#search";
import { changedDate, withoutDays } from "./calendar.ts";
import { unitOf, type Unit } from "./units.ts";

/** A `limit` is "within 30 days". An `open` figure, as in "before 2020", is one that no rule can fault. */
type Bound = "above" | "below" | "near" | "limit" | "open";

interface Quantity extends Figure {
  readonly unit: Unit | undefined;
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

function quantitiesIn(text: string): Quantity[] {
  return figuresIn(text).map((figure) => {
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
      shown: shown.trim().replace(/ %$/, "%"),
      bound: vague ? "open" : bound,
    };
  });
}

const isYear = (value: number) => Number.isInteger(value) && value >= 1_000 && value < 2_200;
const isDate = ({ unit, written }: Quantity) =>
  !unit && /^\d{4}$/.test(written) && isYear(+written);

const nounOf = ({ after }: Quantity) => /^ \p{L}{4,}/u.exec(after)?.[0];

const PERIOD =
  /^(?: \S+)? (?:a|an|per|each|al?(?: la)?|por|cada) (hour|day|week|month|year|hora|dia|semana|mes|año)\b/;
const PERIODS = "hour hora day dia week semana month mes year año".split(" ");
const periodOf = ({ after }: Quantity) => PERIODS.indexOf(PERIOD.exec(after)?.[1] ?? "") >> 1;
/** 1,200 a year is 100 a month. */
const atOtherRates = (a: Quantity, b: Quantity) =>
  periodOf(a) >= 0 && periodOf(b) >= 0 && periodOf(a) !== periodOf(b);

/** Whether one could stand in the other's place. */
const alike = (a: Quantity, b: Quantity) =>
  a.unit && b.unit
    ? a.unit.dimension === b.unit.dimension
    : isDate(a) === isDate(b) || (nounOf(a) !== undefined && nounOf(a) === nounOf(b));

/** The values of `from` in the unit of `to`, if a factor converts them. */
function converted(from: Quantity, to: Quantity): readonly number[] {
  if (!from.unit || !to.unit || from.unit === to.unit) return from.readings;
  const factor = (from.unit.size ?? NaN) / (to.unit.size ?? NaN);
  return alike(from, to) && factor ? from.readings.map((value) => value * factor) : [];
}

/** A month is 30 days or 4 weeks, and a mile is 1.6 km. */
const CONVERSION_ERROR = 0.09;
/** Days to weeks, months to years, hours to days, minutes to hours, and metric steps. */
const UNIT_STEPS = [7, 12, 24, 60, 100, 1_000];
/** Past this many figures, nearly any number is the sum or the product of two. */
const MAX_COMBINED = 40;

/** 43 rounds to 40, but nobody means 14 by 10. */
const ROUNDING_ERROR = 0.1;

const roundsTo = (exact: number, value: number) =>
  value === Math.round(exact) ||
  value === Math.trunc(exact) ||
  (Math.abs(exact - value) <= ROUNDING_ERROR * exact &&
    [1, 2, 3, 4].some((digits) => sameValue(value, Number(exact.toPrecision(digits)))));

/** Whether a figure could be the quote's figures rounded, converted or combined. */
function derivable(figure: Quantity, quoted: readonly Quantity[]): boolean {
  const isShare = figure.unit?.dimension === "share";
  const fromOne = (value: number, other: Quantity) => {
    if (isDate(other)) return !figure.unit && value === Number(other.written) % 100;
    if (!figure.unit || !other.unit) {
      const steps = UNIT_STEPS.flatMap((step) => [value * step, value / step]);
      // Two bare numbers have no units to convert between: 5 and 500 are simply different.
      const converts = (a: number) =>
        figure.unit !== other.unit && steps.some((b) => sameValue(a, b));
      return other.readings.some((a) => roundsTo(a, value) || converts(a));
    }
    if (figure.unit === other.unit) {
      return other.readings.some(
        (a) => roundsTo(a, value) || (isShare && sameValue(100 - a, value)),
      );
    }
    // No factor converts euros to dollars or Celsius to Fahrenheit, so only an equal value is suspect.
    if (!figure.unit.size) return alike(figure, other) && !sameFigure(figure, other);
    return converted(other, figure).some(
      (a) => roundsTo(a, value) || Math.abs(a - value) <= CONVERSION_ERROR * a,
    );
  };
  const stated = quoted.slice(0, MAX_COMBINED);
  const fromTwo = (value: number, a: number, b: number) =>
    [a + b, a - b, a * b, a / b, (a * b) / 100].some((result) => sameValue(value, result)) ||
    (isShare && [a / b, Math.abs(a - b) / b].some((ratio) => Math.abs(100 * ratio - value) <= 0.5));
  const total = stated
    .filter((one) => one.unit === figure.unit && !isDate(one))
    .reduce((sum, { readings: [value = 0] }) => sum + value, 0);
  return figure.readings.some(
    (value) =>
      sameValue(value, total) ||
      quoted.some((other) => fromOne(value, other)) ||
      stated.some((a) =>
        stated.some(
          (b) => a !== b && a.readings.some((x) => b.readings.some((y) => fromTwo(value, x, y))),
        ),
      ),
  );
}

/** The same number, and not in another unit of the same kind. */
const agree = (a: Quantity, b: Quantity) =>
  sameFigure(a, b) && (a.unit === b.unit || a.unit?.dimension !== b.unit?.dimension);

/** How far "about" stretches. */
const NEARNESS = 0.25;

/** The quote's figure that a bounded one cannot stand for, if all that it could be about are so. */
function breach(figure: Quantity, rivals: readonly Quantity[]): Quantity | undefined {
  const { bound, unit, readings } = figure;
  const like = rivals.filter(
    (one) => alike(one, figure) && one.unit?.dimension === unit?.dimension,
  );
  const values = like.flatMap((one) => converted(one, figure));
  if (values.length === 0 || like.some((one) => one.bound && one.bound !== bound)) return undefined;
  // A bound may be on a sum, or on a difference, of the figures that the quote gives.
  const sum = like.reduce((total, one) => total + Math.max(0, ...converted(one, figure)), 0);
  // A bound is a round number, so its 1,200 is not 1.2.
  const limits = figure.written.endsWith("0") ? [Math.max(...readings)] : readings;
  const broken = limits.every((limit) => {
    if (bound === "above") return sum < limit;
    if (like.length > 1) return false;
    if (bound === "below") return values.every((value) => value > limit);
    if (bound === "near")
      return values.every((value) => Math.abs(value - limit) > NEARNESS * limit);
    return bound === "limit" && like[0]?.bound === bound;
  });
  return broken ? like[0] : undefined;
}

/** "It did not cost 9 euros" is true if it cost 8. */
const NEGATED = /\b(?:not|never|no|nunca|ning[uú]n\w*)\b|n['’]t\b/i;

/**
 * The figure, unit or date that a claim has changed: it is nowhere in the source, cannot be derived,
 * and the quote has another in its place. Whatever is less plain is left to a model.
 */
export function changedFigure(claim: string, quote: string, surroundings: () => string) {
  if (NEGATED.test(claim) && !NEGATED.test(quote)) return undefined;
  const date = changedDate(claim, quote, surroundings);
  const claimed = quantitiesIn(withoutDays(claim));
  if (date || claimed.length === 0) return date;
  const quoted = quantitiesIn(withoutDays(quote));
  const rivals = quoted.filter((figure) => !claimed.some((other) => agree(figure, other)));
  let nearby: Quantity[] | undefined;
  for (const figure of claimed) {
    if (quoted.some((other) => agree(figure, other))) continue;
    const rival = figure.bound
      ? breach(figure, rivals)
      : (rivals.find((one) => one.unit === figure.unit && isDate(one) === isDate(figure)) ??
        rivals.find((one) => alike(one, figure)));
    if (!rival || atOtherRates(figure, rival) || derivable(figure, quoted)) continue;
    nearby ??= quantitiesIn(surroundings());
    if (nearby.some((other) => agree(figure, other))) continue;
    return { claimed: figure.shown, quoted: rival.shown };
  }
  return undefined;
}

/** Whether a claim gives an exact figure that a text does not, and if so whether it follows from it. */
export function ownFigureOf(claim: string, text: string): "derivable" | "absent" | undefined {
  const exact = quantitiesIn(withoutDays(claim)).filter(({ bound }) => !bound);
  const stated = exact.length > 0 ? quantitiesIn(withoutDays(text)) : [];
  const own = exact.filter((figure) => !stated.some((other) => agree(figure, other)));
  if (own.length === 0) return undefined;
  return own.every((figure) => derivable(figure, stated)) ? "derivable" : "absent";
}

const DIGITS = /\d+(?:[.,]\d+)+|\d{4,}/g;

/** The claim with its numbers spelled as the text spells them: a model takes 1.234,5 for another. */
export function respelled(claim: string, text: string): string {
  const spellings: string[] = text.match(DIGITS) ?? [];
  return claim.replace(DIGITS, (digits) => {
    const [figure] = figuresIn(digits);
    if (!figure || spellings.includes(digits) || /([.,])\d\d?\1/.test(digits)) return digits;
    return spellings.find((one) => figuresIn(one).some((f) => sameFigure(f, figure))) ?? digits;
  });
}
