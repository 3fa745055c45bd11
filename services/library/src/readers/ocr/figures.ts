// Tesseract takes a figure's comma for a point, or misses it, and is sure of itself all the same.
// Either changes the amount, so the mark is told by its shape.
import { centreOf, heightOf, widthOf, type Rect } from "../layout/page.ts";
import type { Strip } from "./strips.ts";
import type { RecognisedWord } from "./tesseract.ts";

const FIGURE = /^[$€£(+−-]*\d[\d.,]*\d[%€)]*$/;
/** With points between thousands or clauses, or with commas. */
const WELL_FORMED = /^\D*(?:\d+(?:\.\d+)*|\d+(?:\.\d{3})*,\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?)\D*$/;

export function withSeparators(word: RecognisedWord, strip: Strip): RecognisedWord {
  // The sign at the left of a column of amounts has no figure beside it to show what it is.
  if (strip.letters.length === 1 && /^[Ss$]{2}$/.test(word.text)) return { ...word, text: "$" };
  if (!FIGURE.test(word.text)) return word;
  const text = [byShape(word, strip), word.text].find((own) => WELL_FORMED.test(own));
  return text ? { ...word, text } : { ...word, confidence: Math.min(word.confidence, 50) };
}

function byShape({ text, left, right }: RecognisedWord, { letters, marks, rise }: Strip): string {
  const shapes = [...letters, ...marks].filter(
    (shape) => centreOf(shape) > left && centreOf(shape) < right,
  );
  const digits = shapes.filter((shape) => heightOf(shape) > 0.75 * rise);
  const separators = shapes
    .filter((shape) => heightOf(shape) < 0.6 * rise && widthOf(shape) > 0.08 * rise)
    .sort((a, b) => a.left - b.left)
    .flatMap((mark) => {
      const at = digits.filter((digit) => centreOf(digit) < centreOf(mark)).length;
      const [before, after] = [digits[at - 1], digits[at]];
      if (!before || !after || !liesBetween(mark, before, after, rise)) return [];
      const drop = (mark.bottom - Math.min(before.bottom, after.bottom)) / rise;
      const isTall = heightOf(mark) > 1.2 * widthOf(mark);
      return { at, sign: drop > 0.08 && isTall ? "," : drop < 0.06 && !isTall ? "." : undefined };
    });
  const seen = text.replace(/[^.,]/g, "").length;
  if (separators.length === seen)
    return text.replace(/[.,]/g, (own) => separators.shift()?.sign ?? own);

  // The place of a missed one is known only if each digit is a shape of its own.
  const [missed, another] = separators;
  if (seen > 0 || another || !missed?.sign) return text;
  const { at, sign } = missed;
  const isCounted =
    digits.length >= text.replace("%", "").length && /^\d\d$/.test(text.slice(at - 1, at + 1));
  return isCounted ? text.slice(0, at) + sign + text.slice(at) : text;
}

/** On the baseline, in a gap of its own. A serif that broke off has none. */
const liesBetween = (mark: Rect, before: Rect, after: Rect, rise: number) =>
  after.left - before.right > widthOf(mark) &&
  centreOf(mark) > before.right &&
  centreOf(mark) < after.left &&
  mark.bottom > before.bottom - 0.1 * rise &&
  mark.top > before.bottom - 0.35 * rise &&
  mark.top < before.bottom;
