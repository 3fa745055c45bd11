import { sameFigure, sameValue } from "#search";
import { changedDate, withoutDays } from "./calendar.ts";
import {
  agree,
  alike,
  atOtherRates,
  converted,
  isDate,
  nounOf,
  quantitiesIn,
  type Quantity,
} from "./quantities.ts";

/** A month is 30 days or 4 weeks, and a mile is 1.6 km. */
const CONVERSION_ERROR = 0.09;
/** Days to weeks, months to years, hours to days, minutes to hours, and metric steps. */
const UNIT_STEPS = [7, 12, 24, 60, 100, 1_000];
/** Past this many figures, nearly any number is the sum or the product of two. */
const MAX_COMBINED = 40;

/** 43 rounds to 40, but nobody means 14 by 10. */
const ROUNDING_ERROR = 0.1;

export const roundsTo = (exact: number, value: number) =>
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

const lastWordOf = ({ before }: Quantity) => /\p{L}+(?=\W*$)/u.exec(before)?.[0];

/** Whether two figures measure or count the same thing. "Three plans" does not alter "2 years". */
export function inSamePlace(a: Quantity, b: Quantity): boolean {
  if (a.unit && b.unit) return alike(a, b);
  if (!alike(a, b)) return false;
  const [ours, theirs] = [nounOf(a), nounOf(b)];
  if (ours && theirs && ours.slice(0, 5) === theirs.slice(0, 5)) return true;
  if (a.unit ?? b.unit) return false;
  return isDate(a) || (lastWordOf(a) !== undefined && lastWordOf(a) === lastWordOf(b));
}

/** "It did not cost 9 euros" is true if it cost 8. */
export const NEGATED = /\b(?:not|never|no|nunca|ning[uú]n\w*)\b|n['’]t\b/i;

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
    const like = rivals.filter((one) => inSamePlace(figure, one));
    const rival = figure.bound
      ? like[0] && breach(figure, rivals)
      : (like.find((one) => one.unit === figure.unit) ?? like[0]);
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
