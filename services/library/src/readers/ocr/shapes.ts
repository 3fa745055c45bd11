// The connected patches of ink on a page: letters, marks, boxes and dirt.
import { heightOf, widthOf, type Rect } from "../layout/page.ts";
import type { Bitmap } from "./bitmap.ts";

const INK = 175;
/** In pixels. Anything smaller is grain. */
const MIN_INK = 4;

export interface Shape extends Rect {
  /** How many pixels it covers. */
  readonly ink: number;
}

interface Patch extends Record<keyof Shape, number> {
  joined?: Patch;
}

/** From left to right. */
export function shapesIn({ width, height, pixels }: Bitmap): Shape[] {
  const patches: Patch[] = [];
  let above: { left: number; right: number; patch: Patch }[] = [];
  for (let y = 0; y < height; y++) {
    const runs: typeof above = [];
    for (let left = 0, right = 0, next = 0; left < width; left = ++right) {
      while (right < width && (pixels[y * width + right] ?? 255) < INK) right++;
      if (right === left) continue;
      let patch: Patch = { left, top: y, right, bottom: y + 1, ink: right - left };
      let isNew = true;
      while ((above[next]?.right ?? Infinity) < left) next++;
      for (let at = next, run; (run = above[at]) && run.left <= right; at++) {
        patch = join(run.patch, patch);
        isNew = false;
      }
      if (isNew) patches.push(patch);
      runs.push({ left, right, patch });
    }
    above = runs;
  }
  return patches
    .filter(({ joined, ink }) => !joined && ink >= MIN_INK)
    .sort((a, b) => a.left - b.left);
}

function join(known: Patch, other: Patch): Patch {
  let patch = known;
  while (patch.joined) patch = patch.joined;
  if (patch === other) return patch;
  patch.left = Math.min(patch.left, other.left);
  patch.top = Math.min(patch.top, other.top);
  patch.right = Math.max(patch.right, other.right);
  patch.bottom = Math.max(patch.bottom, other.bottom);
  patch.ink += other.ink;
  return (other.joined = patch);
}

function inkIn({ width, pixels }: Bitmap, { left, top, right, bottom }: Rect): number {
  let [ink, all] = [0, 0];
  for (let y = Math.round(top); y < Math.round(bottom); y++) {
    for (let x = Math.round(left); x < Math.round(right); x++, all++) {
      if ((pixels[y * width + x] ?? 255) < INK) ink++;
    }
  }
  return ink / all;
}

/** A box to tick, which Tesseract has no letter for. No letter has ink along all four sides. */
export function boxIn(bitmap: Bitmap, shape: Shape, letterHeight: number): string | undefined {
  const [width, height] = [widthOf(shape), heightOf(shape)];
  if (height < Math.max(14, 0.9 * letterHeight) || Math.abs(width - height) > 0.12 * height)
    return undefined;
  const { left, top, right, bottom } = shape;
  const isDrawn = (sideAt: (depth: number) => Partial<Rect>) =>
    [0, 1, 2].some((depth) => inkIn(bitmap, { ...shape, ...sideAt(depth) }) > 0.92);
  const isBox =
    isDrawn((depth) => ({ top: top + depth, bottom: top + depth + 1 })) &&
    isDrawn((depth) => ({ top: bottom - depth - 1, bottom: bottom - depth })) &&
    isDrawn((depth) => ({ left: left + depth, right: left + depth + 1 })) &&
    isDrawn((depth) => ({ left: right - depth - 1, right: right - depth }));
  if (!isBox) return undefined;
  const edge = 0.25 * height;
  const inside = inkIn(bitmap, {
    left: left + edge,
    top: top + edge,
    right: right - edge,
    bottom: bottom - edge,
  });
  return inside > 0.95 ? "•" : inside > 0.1 ? "☒" : "☐";
}

/** Whether an unbroken line runs through the letters of a word, given the band where it would be. */
export function isStruck(bitmap: Bitmap, band: Rect): boolean {
  const inkAt = (top: number) => inkIn(bitmap, { ...band, top, bottom: top + 1 });
  const reach = Math.ceil(heightOf(band) / 2);
  for (let y = Math.ceil(band.top); y <= band.bottom; y++) {
    if (inkAt(y) > 0.98 && Math.max(inkAt(y - reach), inkAt(y + reach)) < 0.8) return true;
  }
  return false;
}
