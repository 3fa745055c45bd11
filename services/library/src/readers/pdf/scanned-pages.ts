// Reads a page by OCR.
import { heightOf, moved, widthOf, type Matrix, type Page } from "../layout/page.ts";
import { isBlank, slantOf } from "../ocr/bitmap.ts";
import type { PdfPage } from "./pdfium.ts";

/** 250 to the inch. More is slower, and reads no better. */
export const PIXELS_PER_POINT = 250 / 72;
const MAX_PIXELS = 12e6;
const PREVIEW_PIXELS = 1_200;
const MIN_RULE_POINTS = 22;
/** Scores of a trial. The first shows that the page is upright, and the second that it has text. */
const [UPRIGHT, LEGIBLE] = [0.6, 0.2];
/** Fewer words are a logo, or marks in a photograph that look like letters. */
const MIN_WORDS = 3;

export interface Scan {
  /** Missing if no text was found. */
  readonly page?: Page;
  readonly isPoor: boolean;
}

export async function scanOf(page: PdfPage): Promise<Scan> {
  const [width, height] = [widthOf(page.bounds), heightOf(page.bounds)];
  const previewAt = (degrees: number) =>
    page.draw(page.view(degrees, PREVIEW_PIXELS / Math.max(width, height)));
  const whole = { left: 0, top: 0, right: Infinity, bottom: Infinity };
  if (isBlank(previewAt(0), whole, 30)) return { isPoor: false };
  const { trialOf } = await import("../ocr/words.ts");
  const scale = Math.min(PIXELS_PER_POINT, Math.sqrt(MAX_PIXELS / (width * height)));

  const tryAt = (turn: number) => {
    const degrees = page.rotation + turn + slantOf(previewAt(page.rotation + turn));
    return { degrees, ...trialOf(page.draw(page.view(degrees, scale)), MIN_RULE_POINTS * scale) };
  };
  let best = tryAt(0);
  // A sheet may have gone into the scanner sideways, or upside down.
  for (const turn of [90, 270, 180]) {
    if (best.score >= UPRIGHT) break;
    const other = tryAt(turn);
    if (other.score > best.score) best = other;
  }
  if (best.score < LEGIBLE) return { isPoor: false };
  const found = best.finish();
  if (found.words.length < MIN_WORDS) return { isPoor: false };

  const toPoints: Matrix = [1 / scale, 0, 0, 1 / scale, 0, 0];
  const rules = found.rules.map((rule) => moved(rule, toPoints));
  const words = found.words.map((word) => ({
    ...word,
    ...moved(word, toPoints),
    baseline: word.baseline / scale,
    size: word.size / scale,
  }));
  const view = page.view(best.degrees);
  const read = { number: page.number, height: view.height, words, rules, ocr: true };
  return { page: { ...read, toShown: page.toShown(view) }, isPoor: found.isPoor };
}
