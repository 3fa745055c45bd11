// A printed page, whether its words came from a PDF or from OCR.
import type { Box } from "../blocks.ts";

/** In points, with y growing downwards. */
export interface Rect {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

export interface Word extends Rect {
  readonly text: string;
  readonly baseline: number;
  /** The size of its type. Distances on a page are measured in it. */
  readonly size: number;
  readonly bold: boolean;
  /** Its place in the order of drawing. */
  readonly order: number;
  /** In a typewriter's font, whose spaces are wide. */
  readonly monospaced?: boolean | undefined;
  /** A whole line that runs up or down the page, as a narrow column's header may. */
  readonly sideways?: boolean | undefined;
}

/** The six numbers of an affine transform, in PDF's order. */
export type Matrix = readonly [number, number, number, number, number, number];

/** Turned so that its text is upright. */
export interface Page {
  readonly number: number;
  readonly height: number;
  readonly words: readonly Word[];
  /** Its straight lines, across and down. */
  readonly rules: readonly Rect[];
  readonly ocr: boolean;
  /** Leads to shares of the page as a viewer shows it. */
  readonly toShown: Matrix;
}

export const widthOf = (rect: Rect) => rect.right - rect.left;
export const heightOf = (rect: Rect) => rect.bottom - rect.top;
export const centreOf = (rect: Pick<Rect, "left" | "right">) => (rect.left + rect.right) / 2;
export const middleOf = (rect: Rect) => (rect.top + rect.bottom) / 2;
export const isAcross = (rule: Rect) => widthOf(rule) > heightOf(rule);

/** The width that two things share. It is negative when there is a gap between them. */
export const overlapOf = (a: Pick<Rect, "left" | "right">, b: Pick<Rect, "left" | "right">) =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left);

export function holdsCentre(outer: Rect, inner: Rect): boolean {
  const [x, y] = [centreOf(inner), middleOf(inner)];
  return x >= outer.left && x <= outer.right && y >= outer.top && y <= outer.bottom;
}

export function around(rects: readonly Rect[]): Rect {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const rect of rects) {
    left = Math.min(left, rect.left);
    top = Math.min(top, rect.top);
    right = Math.max(right, rect.right);
    bottom = Math.max(bottom, rect.bottom);
  }
  return { left, top, right, bottom };
}

/** The transform that applies one and then the other. */
export const chained = ([a, b, c, d, e, f]: Matrix, [g, h, i, j, k, l]: Matrix): Matrix => [
  a * g + b * i,
  a * h + b * j,
  c * g + d * i,
  c * h + d * j,
  e * g + f * i + k,
  e * h + f * j + l,
];

export function inverted([a, b, c, d, e, f]: Matrix): Matrix {
  const det = a * d - b * c;
  return [d / det, -b / det, -c / det, a / det, (c * f - d * e) / det, (b * e - a * f) / det];
}

/** The upright rectangle around a transformed one. */
export function moved(rect: Rect, m: Matrix): Rect {
  const [x, y, width, height] = [centreOf(rect), middleOf(rect), widthOf(rect), heightOf(rect)];
  const centre = m[0] * x + m[2] * y + m[4];
  const middle = m[1] * x + m[3] * y + m[5];
  const dx = (Math.abs(m[0] * width) + Math.abs(m[2] * height)) / 2;
  const dy = (Math.abs(m[1] * width) + Math.abs(m[3] * height)) / 2;
  return { left: centre - dx, top: middle - dy, right: centre + dx, bottom: middle + dy };
}

export function boxOf(rect: Rect, page: Pick<Page, "number" | "toShown">): Box {
  const { left, top, right, bottom } = moved(rect, page.toShown);
  const share = (value: number) => Math.round(Math.min(1, Math.max(0, value)) * 1e4) / 1e4;
  const [x, y] = [share(left), share(top)];
  const [width, height] = [share(share(right) - x), share(share(bottom) - y)];
  return { page: page.number, x, y, width, height };
}

/** The value below which this share of the values lies, or 0 if there is none. */
export const quantile = (values: readonly number[], share = 0.5) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? 0;

export const shareOf = <Item>(items: readonly Item[], test: (item: Item) => unknown) =>
  items.length > 0 ? items.filter(test).length / items.length : 0;

/** Cuts a list wherever an item does not belong with the run before it. */
export function runsOf<Item>(
  items: readonly Item[],
  belongs: (item: Item, before: Item, run: readonly [Item, ...Item[]]) => boolean,
): [Item, ...Item[]][] {
  const runs: [Item, ...Item[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && belongs(item, run.at(-1) ?? run[0], run)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

export function groupsOf<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key) {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
