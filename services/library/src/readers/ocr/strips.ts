// Cuts a page into strips of text: each a line of a column, or of a cell. Given a whole page,
// Tesseract runs columns together, skips rows, and loses the decimal points in wide tables.
import {
  around,
  heightOf,
  holdsCentre,
  isAcross,
  middleOf,
  overlapOf,
  quantile,
  widthOf,
} from "../layout/page.ts";
import type { Rect } from "../layout/page.ts";
import type { Bitmap } from "./bitmap.ts";
import { chainsOf, giveOut, isDash, rejoined, type Chain } from "./chains.ts";
import { boxIn, shapesIn, type Shape } from "./shapes.ts";

/** In pixels. */
const MIN_LETTER_HEIGHT = 8;
const RULE_BLUR = 4;
/** A page with more shapes is a photograph, and only its largest can be letters. */
const MAX_SHAPES = 30_000;

/** In pixels. */
export interface Strip extends Rect {
  readonly baseline: number;
  /** How far its tall letters rise above the baseline. */
  readonly rise: number;
  readonly letters: readonly Rect[];
  /** Its points, commas and accents. */
  readonly marks: readonly Rect[];
  /** What it says, if it is a box, a bullet or a dash. */
  readonly symbol?: string;
}

/** `rules` are the lines that were rubbed out. */
export function stripsIn(bitmap: Bitmap, rules: readonly Rect[]): Strip[] {
  const found = shapesIn(bitmap);
  const least =
    found.length > MAX_SHAPES
      ? quantile(
          found.map(({ ink }) => ink),
          1 - MAX_SHAPES / found.length,
        )
      : 0;
  const shapes = found.filter((shape) => shape.ink > least && !isLeftOf(rules, shape));
  const usual = quantile(shapes.map(heightOf).filter((height) => height >= MIN_LETTER_HEIGHT));
  const boxes = shapes.flatMap((shape) => symbolOf(shape, boxIn(bitmap, shape, usual), usual));
  const loose = shapes.filter(
    (shape) => heightOf(shape) < 8 * usual && !boxes.some((box) => holdsCentre(box, shape)),
  );
  const isLetter = (shape: Shape) => heightOf(shape) >= Math.max(MIN_LETTER_HEIGHT, 0.5 * usual);

  const walls = rules.filter((rule) => !isAcross(rule));
  const linked = chainsOf(loose.filter(isLetter), usual, walls);
  // A comma may be as tall as a small letter, but hangs too low to be linked.
  const isMark = ({ letters }: Chain) =>
    letters.length === 1 && heightOf(around(letters)) < 0.9 * usual;
  const marks = [
    ...loose.filter((shape) => !isLetter(shape)),
    ...linked.filter(isMark).flatMap(({ letters }) => letters),
  ];
  const pieces = linked.filter((chain) => !isMark(chain));
  const dashes = giveOut(marks, pieces, usual).flatMap((mark) => {
    const isBullet = isSolid(mark) && heightOf(mark) > 0.4 * usual;
    return symbolOf(mark, isDash(mark, usual) ? "—" : isBullet ? "•" : undefined, usual);
  });
  const chains = rejoined(pieces, usual, walls);
  const strips = chains.flatMap(({ letters: all, marks: dots }): Strip[] => {
    // A bullet stands apart, before the letters.
    const [first, second] = [...all, ...dots].sort((a, b) => a.left - b.left);
    const isApart = first && (second?.left ?? Infinity) - first.right > 0.4 * usual;
    const bullets =
      isApart && isSolid(first) && heightOf(first) > 0.35 * usual
        ? symbolOf(first, "•", usual)
        : [];
    const without = (own: Shape[]) =>
      own.filter((shape) => bullets.length === 0 || shape !== first);
    const [letters, marks] = [without(all), without(dots)];
    if (letters.length === 0) return bullets;
    const baseline = quantile(
      letters.map(({ bottom }) => bottom),
      0.4,
    );
    const rise =
      baseline -
      quantile(
        letters.map(({ top }) => top),
        0.1,
      );
    return [...bullets, { ...around([...letters, ...marks]), baseline, rise, letters, marks }];
  });
  return [...strips, ...boxes, ...dashes];
}

/** Whether a shape is the blurred edge of a rule, or the corner where two met. */
function isLeftOf(rules: readonly Rect[], shape: Shape): boolean {
  const reach = RULE_BLUR + 1;
  if (Math.min(widthOf(shape), heightOf(shape)) > 2 * RULE_BLUR) return false;
  return rules.some((rule) =>
    isAcross(rule)
      ? shape.top >= rule.top - reach &&
        shape.bottom <= rule.bottom + reach &&
        overlapOf(rule, shape) > -reach
      : shape.left >= rule.left - reach &&
        shape.right <= rule.right + reach &&
        shape.bottom > rule.top - reach &&
        shape.top < rule.bottom + reach,
  );
}

const isSolid = (shape: Shape) =>
  shape.ink > 0.72 * widthOf(shape) * heightOf(shape) &&
  Math.abs(widthOf(shape) - heightOf(shape)) < 0.25 * heightOf(shape);

const symbolOf = (shape: Shape, symbol: string | undefined, usual: number): Strip[] =>
  symbol
    ? [
        {
          ...shape,
          symbol,
          baseline: middleOf(shape) + usual / 2,
          rise: usual,
          letters: [],
          marks: [],
        },
      ]
    : [];
