// Reads a page by OCR.
import { heightOf, moved, quantile, widthOf } from "../layout/page.ts";
import type { Matrix, Page, Word } from "../layout/page.ts";
import { isBlank, slantOf, takeRules } from "../ocr/bitmap.ts";
import type { RecognisedLine } from "../ocr/tesseract.ts";
import type { PdfPage } from "./pdfium.ts";

/** 250 to the inch. More is slower, and reads no better. */
export const PIXELS_PER_POINT = 250 / 72;
const MAX_PIXELS = 12e6;
const PREVIEW_PIXELS = 1_200;
const MIN_RULE_POINTS = 22;
/** Tesseract's confidence in a word, from 0 to 100. */
const [SURE, NOISE] = [75, 35];
/** A page was read well if this share of its letters are in sure words. */
const MIN_SURE_SHARE = 0.8;
/** Fewer sure words are a logo, or marks in a photograph that look like letters. */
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
  const { recognise } = await import("../ocr/tesseract.ts");
  const scale = Math.min(PIXELS_PER_POINT, Math.sqrt(MAX_PIXELS / (width * height)));
  const toPoints: Matrix = [1 / scale, 0, 0, 1 / scale, 0, 0];

  const readAt = (turn: number) => {
    const degrees = page.rotation + turn + slantOf(previewAt(page.rotation + turn));
    const bitmap = page.draw(page.view(degrees, scale));
    const rules = takeRules(bitmap, MIN_RULE_POINTS * scale).map((rule) => moved(rule, toPoints));
    const lines = recognise(bitmap);
    const words = lines.flatMap((line) => line.words);
    const sure = words.filter(({ confidence }) => confidence >= SURE);
    const lengthOf = (own: typeof words) => own.reduce((sum, { text }) => sum + text.length, 0);
    const count = sure.filter(({ text }) => /[\p{L}\d]{3}/u.test(text)).length;
    return { degrees, rules, lines, count, share: lengthOf(sure) / Math.max(1, lengthOf(words)) };
  };
  let best = readAt(0);
  // A sheet may have gone into the scanner sideways, or upside down.
  for (const turn of [90, 270, 180]) {
    if (best.share >= 0.5 || best.lines.length === 0) break;
    const other = readAt(turn);
    if (other.count > best.count) best = other;
  }
  if (best.count < MIN_WORDS || best.share < 0.3) return { isPoor: false };

  const view = page.view(best.degrees);
  const words = best.lines.flatMap((line, order) => wordsIn(line, order, scale));
  const read = { number: page.number, height: view.height, words, rules: best.rules, ocr: true };
  return { page: { ...read, toShown: page.toShown(view) }, isPoor: best.share < MIN_SURE_SHARE };
}

function wordsIn(line: RecognisedLine, order: number, scale: number): Word[] {
  // A line with nothing sure in it is a picture, a signature or dirt.
  if (
    line.words.every(({ confidence }) => confidence < SURE) &&
    quantile(line.words.map(({ confidence }) => confidence)) < 50
  )
    return [];
  const size = line.rowAttributes.rowHeight / scale;
  const baseline = (line.baseline.y0 + line.baseline.y1) / 2 / scale;
  const [top, bottom] = [baseline - 0.8 * size, baseline + 0.2 * size];
  return line.words
    .filter(
      ({ text, confidence }) =>
        text.trim() && (confidence >= NOISE || /[\p{L}\d]{2}|\d/u.test(text)),
    )
    .map(({ text, bbox }) => {
      // Tesseract's boxes hug the ink, and a font's leave a little room at each side.
      const [left, right] = [bbox.x0 / scale - 0.06 * size, bbox.x1 / scale + 0.06 * size];
      return { left, top, right, bottom, text: text.trim(), baseline, size, bold: false, order };
    });
}
