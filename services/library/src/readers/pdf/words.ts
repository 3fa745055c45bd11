// Joins letters into words.
import { isAcross, middleOf, moved, overlapOf, widthOf } from "../layout/page.ts";
import type { Matrix, Rect, Word } from "../layout/page.ts";
import type { Letter } from "./letters.ts";
import { UNKNOWN } from "./symbols.ts";

type Draft = { -readonly [Key in keyof Word]: Word[Key] };

const ACCENTS = new Map(Object.entries({ "´": "\u0301", "˜": "\u0303", "¨": "\u0308" }));
const STANDS_ALONE = /[☐☒•]/;

/** The words of letters that the matrix turns upright, without those that a rule strikes out. */
export function wordsOf(letters: readonly Letter[], matrix: Matrix, rules: readonly Rect[] = []) {
  const placed = letters.map(({ text, rect, x, y, style }): Draft => {
    const { left, right } = moved(rect, matrix);
    const { size, bold, monospaced, order } = style;
    const baseline = matrix[1] * x + matrix[3] * y + matrix[5];
    const [top, bottom] = [baseline - 0.8 * size, baseline + 0.2 * size];
    return { left, top, right, bottom, text, baseline, size, bold, order, monospaced };
  });
  const struck = struckOut(placed, rules);
  const words: Draft[] = [];
  let followsSpace = false;
  for (const [at, letter] of placed.entries()) {
    const word = words.at(-1);
    followsSpace ||= letters[at]?.followsSpace ?? false;
    if (struck.has(letter)) {
      // The gap that it leaves must not look like one between columns.
      if (word && letter.left - word.right < letter.size && isLevel(word, letter)) {
        word.right = Math.max(word.right, letter.right);
      }
      continue;
    }
    if (word && !followsSpace && goesOn(word, letter)) {
      // TeX draws an accent first, and then its letter below it.
      const accent = letter.left < word.right - 0.2 * word.size && ACCENTS.get(word.text.slice(-1));
      word.text = accent
        ? word.text.slice(0, -1) + (letter.text.replace("ı", "i") + accent).normalize()
        : word.text + letter.text;
      word.right = Math.max(word.right, letter.right);
    } else words.push(letter);
    followsSpace = false;
  }
  for (const word of words) word.text = word.text.replaceAll(UNKNOWN, "").toWellFormed();
  return withSmallPrint(words.filter(({ text }) => text));
}

const isLevel = (a: Word, b: Word) => Math.abs(a.baseline - b.baseline) < 0.12 * a.size;

function goesOn(word: Word, letter: Word): boolean {
  const gap = letter.left - word.right;
  const isNear = gap < 0.3 * word.size && letter.right > word.left - word.size;
  return isNear && isLevel(word, letter) && !STANDS_ALONE.test(word.text + letter.text);
}

/** An underline passes below letters, and a table's rule or a chart's runs far beyond them. */
function struckOut(letters: readonly Word[], rules: readonly Rect[]): Set<Word> {
  const across = rules.filter(isAcross);
  const struck = new Set<Word>();
  if (across.length === 0) return struck;
  const byHeight = new Map<number, Word[]>();
  for (const letter of letters) {
    const { baseline, size } = letter;
    const last = Math.min(baseline - 0.15 * size, baseline + 100 - size);
    for (let y = Math.floor(baseline - 0.48 * size); y <= last; y++) {
      if (!byHeight.get(y)?.push(letter)) byHeight.set(y, [letter]);
    }
  }
  for (const rule of across) {
    const y = middleOf(rule);
    const crossed = (byHeight.get(Math.floor(y)) ?? []).filter((letter) => {
      const height = (letter.baseline - y) / letter.size;
      return height > 0.15 && height < 0.48 && overlapOf(letter, rule) > widthOf(letter) / 2;
    });
    const covered = crossed.reduce((sum, letter) => sum + widthOf(letter), 0);
    if (covered > 0.55 * widthOf(rule)) for (const letter of crossed) struck.add(letter);
  }
  return struck;
}

/** Brings what is raised or lowered onto its line, in a way that cannot change a number. */
function withSmallPrint(words: readonly Draft[]): Word[] {
  const kept: Draft[] = [];
  const isBeside = (small: Word, word: Word | undefined): word is Draft =>
    word !== undefined &&
    small.size < 0.9 * word.size &&
    small.size > 0.4 * word.size &&
    !isLevel(word, small) &&
    Math.abs(word.baseline - small.baseline) < 0.6 * word.size &&
    overlapOf(word, small) > -0.8 * word.size;
  for (const [at, word] of words.entries()) {
    const [before, after] = [kept.at(-1), words[at + 1]];
    if (isBeside(word, before)) {
      const isRaised = word.baseline < before.baseline;
      const isApart = word.left - before.right > 0.15 * before.size;
      const mark = isRaised ? raised(word.text, isApart ? "" : before.text) : word.text;
      before.text += isApart ? ` ${mark}` : mark;
      before.right = Math.max(before.right, word.right);
      if (after && after.left - word.right < 0.1 * before.size && goesOn(before, after)) {
        [after.text, after.left] = [before.text + after.text, before.left];
        kept.pop();
      }
    } else if (isBeside(word, after) && word.baseline < after.baseline) {
      [after.text, after.left] = [`${raised(word.text, "")} ${after.text}`, word.left];
    } else kept.push(word);
  }
  return kept;
}

function raised(mark: string, before: string): string {
  const isOrdinal = /\d\.?$|^[nN]\.?$/.test(before) && /^(st|nd|rd|th|er|o|a)$/.test(mark);
  if (isOrdinal || !/^[-−]?[\da-z][\da-z,–-]*$/.test(mark)) return mark;
  const isPower = /\d$|(?<!\p{L})(\p{L}|[ckm]m|ft)$/u.test(before) && /^[-−]?\d+$/.test(mark);
  return isPower ? `^${mark}` : `[${mark}]`;
}
