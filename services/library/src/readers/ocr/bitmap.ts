// Looks at a page's pixels: its ink, its slant and its straight lines.
import type { Rect } from "../layout/page.ts";

/** One byte a pixel, from 0 for black to 255 for white. */
export interface Bitmap {
  readonly width: number;
  readonly height: number;
  readonly pixels: Uint8Array;
}

const MAX_SLANT_DEGREES = 8;
/** Ink is this much darker than the paper beside it. */
const INK_CONTRAST = 50;

export function isBlank({ width, height, pixels }: Bitmap, rect: Rect, contrast: number): boolean {
  let [darkest, lightest] = [255, 0];
  const [left, right] = [
    Math.max(0, Math.floor(rect.left)),
    Math.min(width, Math.ceil(rect.right)),
  ];
  for (let y = Math.max(0, Math.floor(rect.top)); y < Math.min(height, rect.bottom); y++) {
    for (const grey of pixels.subarray(y * width + left, y * width + right)) {
      darkest = Math.min(darkest, grey);
      lightest = Math.max(lightest, grey);
    }
  }
  return lightest - darkest < contrast;
}

/** Whether most of a rectangle is of one light tone, as paper is and a photograph is not. */
export function isPaper({ width, height, pixels }: Bitmap, rect: Rect): boolean {
  let [light, all] = [0, 0];
  const [left, right] = [
    Math.max(0, Math.floor(rect.left)),
    Math.min(width, Math.ceil(rect.right)),
  ];
  for (let y = Math.max(0, Math.floor(rect.top)); y < Math.min(height, rect.bottom); y += 4) {
    for (let x = left; x < right; x += 4, all++) if ((pixels[y * width + x] ?? 0) > 170) light++;
  }
  return light > 0.7 * all;
}

/** The clockwise turn, in degrees, that makes the rows of ink level. */
export function slantOf({ width, height, pixels }: Bitmap): number {
  const edges: number[] = [];
  for (let y = 0; y < height - 2; y++) {
    for (let x = 0; x < width; x += 3) {
      const at = y * width + x;
      if ((pixels[at + 2 * width] ?? 0) - (pixels[at] ?? 0) > INK_CONTRAST) edges.push(x, y);
    }
  }
  const sharpnessAt = (degrees: number) => {
    const slope = Math.tan((degrees * Math.PI) / 180);
    const rows = new Uint32Array(height + 2 * width);
    for (let at = 0; at < edges.length; at += 2) {
      const row = Math.round((edges[at + 1] ?? 0) + (edges[at] ?? 0) * slope) + width;
      rows[row] = (rows[row] ?? 0) + 1;
    }
    return rows.reduce((sum, count) => sum + count * count, 0);
  };
  let [best, sharpest] = [0, sharpnessAt(0)];
  for (const [reach, step] of [
    [MAX_SLANT_DEGREES, 0.5],
    [0.4, 0.05],
  ] as const) {
    for (let degrees = best - reach, end = best + reach; degrees <= end; degrees += step) {
      const sharpness = sharpnessAt(degrees);
      if (sharpness > sharpest) [best, sharpest] = [degrees, sharpness];
    }
  }
  return best;
}

/** Finds thin lines of at least a length, and rubs them out, since OCR takes them for letters. */
export function takeRules({ width, height, pixels }: Bitmap, minLength: number): Rect[] {
  const reach = Math.max(3, Math.round(minLength / 10));
  const found: { start: number; length: number; along: number; across: number }[] = [];
  const scan = (lines: number, length: number, across: number, along: number) => {
    for (let line = reach; line < lines - reach; line++) {
      let [from, last, thin] = [-1, -1, 0];
      for (let at = 0; at <= length + 2; at++) {
        const index = line * across + at * along;
        const grey = at < length ? (pixels[index] ?? 255) : 255;
        // Where two rules cross, or a letter touches one, it is dark but not thin.
        if (
          grey < 205 &&
          (pixels[index - reach * across] ?? 0) - grey > INK_CONTRAST &&
          (pixels[index + reach * across] ?? 0) - grey > INK_CONTRAST
        ) {
          if (from < 0) [from, thin] = [at, 0];
          thin++;
          last = at;
        } else if (from >= 0 && (at - last > 2 * reach || (grey > 160 && at - last > 1))) {
          // The feet of a word's letters may touch, but its stems rise from them.
          if (last - from >= minLength && thin > Math.min(0.85 * (last - from), 4 * minLength))
            found.push({
              start: line * across + from * along,
              length: last - from + 1,
              along,
              across,
            });
          from = -1;
        }
      }
    }
  };
  scan(height, width, width, 1);
  scan(width, height, 1, width);
  return found.map(({ start, length, along, across }) => {
    for (let at = 0, index = start; at < length; at++, index += along) {
      const [a = 255, b = 255] = [pixels[index - reach * across], pixels[index + reach * across]];
      // A letter that crosses the rule keeps its stroke.
      const paper = Math.max(a, b, pixels[index] ?? 0);
      pixels[index - across] = pixels[index] = pixels[index + across] = paper;
    }
    const [left, top] = [start % width, Math.floor(start / width)];
    const [right, bottom] = along === 1 ? [left + length, top + 1] : [left + 1, top + length];
    return { left, top, right, bottom };
  });
}
