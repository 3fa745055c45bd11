// Makes the ground behind a page's letters white. Tesseract drops what stands in shade or on a tint.
import type { Bitmap } from "./bitmap.ts";

/** The ground is measured in squares of this many pixels a side. */
const BLOCK = 4;
/** In blocks. Ink is narrower than twice this, and a tinted row is taller. */
const REACH = 3;
/** Dividing by a darker ground would turn its grain into marks. */
const DARKEST_GROUND = 60;
const DARK = 140;
const [MIN_BAND_WIDTH, MIN_BAND_HEIGHT] = [120, 32];
const BAND_EDGE = 3;

export function whitenGround(bitmap: Bitmap): void {
  invertDarkBands(bitmap);
  const { width, height, pixels } = bitmap;
  const [across, down] = [Math.ceil(width / BLOCK), Math.ceil(height / BLOCK)];
  const blockOf = (x: number, y: number) => Math.floor(y / BLOCK) * across + Math.floor(x / BLOCK);
  let ground = new Uint8Array(across * down);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const block = blockOf(x, y);
      ground[block] = Math.max(ground[block] ?? 0, pixels[y * width + x] ?? 0);
    }
  }
  // Spreading the light and then the dark removes the letters, and leaves a tint's edge in place.
  for (const pick of [Math.max, Math.min]) {
    for (const step of [1, across]) {
      const before = ground;
      ground = before.map((grey, at) => {
        for (let by = step; by <= REACH * step; by += step) {
          grey = pick(grey, before[at - by] ?? grey, before[at + by] ?? grey);
        }
        return grey;
      });
    }
  }
  for (let y = 0; y < height; y++) {
    for (let x = 0, at = y * width; x < width; x++, at++) {
      const paper = Math.max(DARKEST_GROUND, ground[blockOf(x, y)] ?? 255);
      pixels[at] = Math.min(255, ((pixels[at] ?? 0) * 255) / paper);
    }
  }
}

/** Turns light letters on a dark rectangle, such as a table's header, into dark ones. */
function invertDarkBands({ width, height, pixels }: Bitmap): void {
  const greyAt = (x: number, y: number) => (y < height ? (pixels[y * width + x] ?? 255) : 255);
  const isDark = (x: number, y: number) => greyAt(x, y) < DARK;
  // A band is measured a little below its top, which a scan leaves ragged.
  for (let y = BAND_EDGE; y < height - MIN_BAND_HEIGHT; y++) {
    for (let left = 0, right = 0; left < width; left = ++right) {
      while (right < width && isDark(right, y)) right++;
      if (right - left < MIN_BAND_WIDTH) continue;
      if (![left + 2 * BAND_EDGE, right - 2 * BAND_EDGE].every((x) => isDark(x, y - BAND_EDGE)))
        continue;
      let bottom = y;
      while (isDark(left + BAND_EDGE, bottom) && isDark(right - 1 - BAND_EDGE, bottom)) bottom++;
      if (bottom - y < MIN_BAND_HEIGHT) continue;

      // Shade is dark too, but its letters are darker still.
      const tone = greyAt((left + right) >> 1, y);
      let [lighter, darker, dark] = [0, 0, 0];
      for (let row = y; row < bottom; row++) {
        for (const grey of pixels.subarray(row * width + left, row * width + right)) {
          if (grey > Math.max(tone + 70, 190)) lighter++;
          else if (grey < tone / 2) darker++;
          if (grey < DARK) dark++;
        }
      }
      if (lighter < 4 * darker || dark < 0.6 * (right - left) * (bottom - y)) {
        // Looking again from each row of it would take as long as the page is tall.
        if (bottom - y > 4 * MIN_BAND_HEIGHT) y += MIN_BAND_HEIGHT;
        continue;
      }
      for (let row = y - BAND_EDGE; row < bottom; row++) {
        for (let at = row * width + left; at < row * width + right; at++) {
          pixels[at] = Math.min(255, 255 + tone - (pixels[at] ?? 0));
        }
      }
    }
  }
}
