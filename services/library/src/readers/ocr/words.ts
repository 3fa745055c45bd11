// Reads the words of a level picture of a page. All measures are in pixels.
import { around, groupsOf, middleOf, quantile, type Rect, type Word } from "../layout/page.ts";
import { nearestOf } from "../layout/table-columns.ts";
import { takeRules, type Bitmap } from "./bitmap.ts";
import { withSeparators } from "./figures.ts";
import { whitenGround } from "./ground.ts";
import { isStruck } from "./shapes.ts";
import { stripsIn, type Strip } from "./strips.ts";
import { recognise, type Language, type RecognisedWord } from "./tesseract.ts";

/** Tesseract's confidence in a word, from 0 to 100. */
const [CERTAIN, SURE, NOISE] = [85, 75, 45];
/** A page was read well if this share of its letters are in sure words. */
const MIN_SURE_SHARE = 0.8;
/** A misread figure does more harm than a misread word, and nothing around it gives it away. */
const MAX_DOUBTED_FIGURES = 0.15;
const SAMPLE_STRIPS = 4;
/** More are the grain of a photograph. The longest are read. */
const MAX_STRIPS = 2_500;
const SPANISH = /[áéíóúñ¿]|^(?:de|del|el|en|la|las|los|por|que|y)$/i;

/** A page of which only the longest lines have been read, to see whether the rest is worth it. */
export interface Trial {
  /** The share of their letters that are in sure words. */
  readonly score: number;
  readonly finish: () => { words: Word[]; rules: Rect[]; isPoor: boolean };
}

const lengthOf = (words: readonly RecognisedWord[]) =>
  words.reduce((sum, { text }) => sum + text.length, 0);
const confidenceOf = (words: readonly RecognisedWord[]) =>
  words.reduce((sum, { text, confidence }) => sum + text.length * confidence, 0) /
  (lengthOf(words) || 1);
const sureShareOf = (words: readonly RecognisedWord[]) =>
  lengthOf(words.filter(({ confidence }) => confidence >= SURE)) / (lengthOf(words) || 1);

export function trialOf(bitmap: Bitmap, minRuleLength: number): Trial {
  whitenGround(bitmap);
  const ruled = { ...bitmap, pixels: bitmap.pixels.slice() };
  const rules = takeRules(bitmap, minRuleLength);
  const all = stripsIn(bitmap, rules).sort((a, b) => b.letters.length - a.letters.length);
  const strips = all.slice(0, MAX_STRIPS);
  const sample = strips.slice(0, SAMPLE_STRIPS).filter(({ symbol }) => !symbol);
  // The Spanish model reads English well enough to tell the two apart.
  const sampled = sample.map((strip) => recognise(bitmap, strip, "spa"));
  const isSpanish = sampled
    .flat()
    .some(({ text, confidence }) => confidence >= SURE && SPANISH.test(text));
  const [first, second]: [Language, Language] = isSpanish ? ["spa", "eng"] : ["eng", "spa"];

  const read = (strip: Strip, at: number): RecognisedWord[] => {
    if (strip.symbol) return [{ ...strip, text: strip.symbol, confidence: 100 }];
    const readIn = (language: Language) =>
      (language === "spa" && sampled[at]) || recognise(bitmap, strip, language);
    const words = readIn(first);
    const mayBeSpanish = !isSpanish && words.some(({ text }) => SPANISH.test(text));
    if (confidenceOf(words) >= CERTAIN && !mayBeSpanish) return words;
    const others = readIn(second);
    return confidenceOf(others) > confidenceOf(words) + (mayBeSpanish ? -2 : 2) ? others : words;
  };
  const finish = () => {
    const lines = strips.map((strip, at) => ({
      strip,
      words: fitted(read(strip, at), strip).map((word) => withSeparators(word, strip)),
    }));
    // A strip with nothing sure in it is a picture, a signature or dirt.
    const kept = lines.filter(({ words }) => words.some(({ confidence }) => confidence >= NOISE));
    const figures = kept.flatMap(({ words }) => words).filter(({ text }) => /\d/.test(text));
    const doubted = figures.filter(({ confidence }) => confidence < SURE).length;
    const lettersIn = (weightOf: (line: ReadStrip) => number) =>
      lines.reduce((sum, line) => sum + line.strip.letters.length * weightOf(line), 0);
    const isPoor =
      lettersIn(({ words }) => sureShareOf(words)) < MIN_SURE_SHARE * lettersIn(() => 1) ||
      doubted > Math.max(2, MAX_DOUBTED_FIGURES * figures.length) ||
      all.length > MAX_STRIPS;
    return { words: wordsIn(kept, ruled), rules, isPoor };
  };
  return { score: sureShareOf(sampled.flat().filter(({ text }) => text.length > 2)), finish };
}

interface ReadStrip {
  readonly strip: Strip;
  readonly words: readonly RecognisedWord[];
}

/** Tesseract says only roughly where a word starts and ends. Its ink says so exactly. */
function fitted(words: readonly RecognisedWord[], { letters, marks }: Strip): RecognisedWord[] {
  const spans = words.map(({ left, right }, at) => ({
    left,
    right: Math.min(right, words[at + 1]?.left ?? right),
  }));
  const shapes = groupsOf([...letters, ...marks], (shape) => nearestOf(shape, spans));
  return words.map((word, at) => {
    const { left, right } = shapes.has(at) ? around(shapes.get(at) ?? []) : word;
    return { ...word, left, right };
  });
}

/** Capitals and digits rise to about 0.7 of the size of their type, and small letters to 0.5. */
function sizeOf({ strip, words }: ReadStrip): number {
  const text = words.map((word) => word.text).join("");
  const tall = text.replace(/[^\p{Lu}\dbdfhkl$€£%()]/gu, "").length;
  return strip.rise / (tall > 0.1 * (text.length - 1) ? 0.7 : 0.5);
}

function wordsIn(lines: readonly ReadStrip[], ruled: Bitmap): Word[] {
  const texts = lines.filter(({ strip }) => !strip.symbol);
  const usual = quantile(texts.flatMap((line) => line.words.map(() => sizeOf(line))));
  return lines.flatMap((line) => {
    const { strip } = line;
    const measured = sizeOf(line);
    // A few letters are too few to measure by.
    const size =
      strip.symbol || Math.abs(measured - usual) < (strip.letters.length < 8 ? 0.35 : 0.15) * usual
        ? usual
        : measured;
    const beside = strip.symbol
      ? texts.find((other) => Math.abs(middleOf(other.strip) - middleOf(strip)) < size / 2)
      : undefined;
    if (strip.symbol && !beside) return [];
    const { baseline } = beside?.strip ?? strip;
    const type = {
      top: baseline - 0.8 * size,
      bottom: baseline + 0.2 * size,
      baseline,
      size,
      bold: false,
    };
    const words: Word[] = [];
    for (const { text, left, right } of line.words) {
      const band = {
        left: left + 0.1 * size,
        top: baseline - 0.38 * size,
        right: right - 0.1 * size,
        bottom: baseline - 0.17 * size,
      };
      const before = words.at(-1);
      if (right - left > 1.2 * size && isStruck(ruled, band)) {
        // The gap that it leaves must not look like one between columns.
        if (before) words[words.length - 1] = { ...before, right };
      } else if (text !== "|") {
        // Tesseract's boxes hug the ink, and a font's leave a little room at each side.
        const [start, end] = [left - 0.06 * size, right + 0.06 * size];
        words.push({ ...type, left: start, right: end, text, order: Math.round(baseline) });
      }
    }
    return words;
  });
}
