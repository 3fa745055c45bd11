// Cuts a page into strips of text: each a line of a column, or of a cell. Given a whole page,
// Tesseract runs columns together, skips rows, and loses the decimal points in wide tables.
import {
  around,
  centreOf,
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

interface Chain {
  readonly letters: Shape[];
  readonly marks: Shape[];
  /** Around its last few letters. */
  end: Rect;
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

  const chains = chainsOf(
    loose.filter(isLetter),
    usual,
    rules.filter((rule) => !isAcross(rule)),
  ).map((chain) => ({ ...chain, ...around(chain.letters) }));
  const dashes = loose
    .filter((shape) => !isLetter(shape))
    .flatMap((mark) => {
      const distanceTo = (chain: Rect) =>
        Math.abs(middleOf(chain) - middleOf(mark)) + Math.max(0, -overlapOf(chain, mark));
      const [nearest] = chains
        .filter(
          (chain) =>
            Math.abs(middleOf(chain) - middleOf(mark)) < heightOf(chain) / 2 + 0.45 * usual &&
            overlapOf(chain, mark) > -0.8 * usual,
        )
        .sort((a, b) => distanceTo(a) - distanceTo(b));
      nearest?.marks.push(mark);
      const isDash =
        widthOf(mark) > Math.max(2 * heightOf(mark), 0.4 * usual) && widthOf(mark) < 2.5 * usual;
      const isBullet = isSolid(mark) && heightOf(mark) > 0.4 * usual;
      return nearest ? [] : symbolOf(mark, isDash ? "—" : isBullet ? "•" : undefined, usual);
    });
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

/** Links each letter to the one before it on its line. */
function chainsOf(letters: readonly Shape[], usual: number, walls: readonly Rect[]): Chain[] {
  const chains: Chain[] = [];
  const isParted = (end: Rect, letter: Rect) =>
    walls.some(
      (wall) =>
        wall.left >= end.right &&
        wall.right <= letter.left &&
        wall.top < middleOf(letter) &&
        wall.bottom > middleOf(letter),
    );
  let open: Chain[] = [];
  for (const letter of letters) {
    open = open.filter(
      ({ end }) => letter.left - end.right < 1.15 * Math.max(heightOf(end), 1.3 * usual),
    );
    const sharedWith = ({ end }: Chain) =>
      Math.min(end.bottom, letter.bottom) - Math.max(end.top, letter.top);
    const level = open
      .filter((chain) => sharedWith(chain) > 0.45 * Math.min(heightOf(chain.end), heightOf(letter)))
      .filter(
        ({ end }) =>
          heightOf(end) < 3.5 * heightOf(letter) || centreOf(letter) - end.right < heightOf(letter),
      )
      .filter(({ end }) => heightOf(letter) < 3 * heightOf(end) && !isParted(end, letter))
      .sort((a, b) => sharedWith(b) - sharedWith(a));
    // Letters of two lines may touch. Each line then takes its own part.
    const isShared =
      level.length > 1 &&
      level.every(
        ({ end, letters: { length } }) => length > 2 && heightOf(letter) > 1.3 * heightOf(end),
      );
    for (const chain of isShared ? level : level.slice(0, 1)) {
      chain.letters.push(
        isShared ? { ...letter, top: chain.end.top, bottom: chain.end.bottom } : letter,
      );
      chain.end = around(chain.letters.slice(-4));
    }
    if (level.length > 0) continue;
    const chain = { letters: [letter], marks: [], end: letter };
    chains.push(chain);
    open.push(chain);
  }
  return chains;
}
