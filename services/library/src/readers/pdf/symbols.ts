// Boxes, ticks and bullets, which fonts and forms write in many ways.
import { around, heightOf, holdsCentre, middleOf, overlapOf, widthOf } from "../layout/page.ts";
import type { Rect, Word } from "../layout/page.ts";
import type { Mark } from "./drawings.ts";

export const [TICKED, UNTICKED] = ["☒", "☐"];
/** Stands for a letter whose font does not say what it is. */
export const UNKNOWN = "\uFFFD";

const tableOf = (codes: Record<string, string>) =>
  new Map(Object.entries(codes).flatMap(([to, from]) => Array.from(from, (one) => [one, to])));

const UNICODE = tableOf({ "☐": "□▢◻❏❐❑❒⬜", "☒": "☑⊠⌧🗷🗹", "✓": "✔", "✗": "✘✕✖", "-": "\u00AD‐‑" });
/** These fonts put pictures at the codes of letters. Any other picture of theirs is a bullet. */
const PICTURE_FONTS: [name: RegExp, symbols: Map<string, string>][] = [
  [/wingdings[- ]?2/i, tableOf({ "☐": "£*", "☒": "QRST", "✓": "P", "✗": "O" })],
  [/wingdings/i, tableOf({ "☐": "¨opqr", "☒": "þýx", "✓": "ü", "✗": "û" })],
  [/dingbats/i, tableOf({ "☐": "opqr", "✓": "34", "✗": "5678" })],
];
const SYMBOL_FONT = tableOf({ "•": "·", "≤": "£", "≥": "³", "±": "±", "×": "´", "°": "°", µ: "m" });

export function symbolOf(code: number, font: string): string {
  // Word moves the codes of a picture font to a private area of Unicode.
  const isPrivate = code >= 0xf020 && code <= 0xf0ff;
  const letter = String.fromCodePoint(isPrivate ? code - 0xf000 : code);
  if (isPrivate || (code < 256 && font.includes("ing"))) {
    if (letter === " ") return "";
    const symbols = PICTURE_FONTS.find(([name]) => name.test(font))?.[1];
    if (symbols) return symbols.get(letter) ?? "•";
    if (isPrivate) return SYMBOL_FONT.get(letter) ?? (/[ -?]/.test(letter) ? letter : "•");
  }
  if (code >= 32 && code < 127) return letter;
  if (/\p{Cc}|\p{Co}|[\uFFFE\uFFFF]/u.test(letter)) return UNKNOWN;
  return UNICODE.get(letter) ?? (/[\u200B\uFEFF]/.test(letter) ? "" : letter);
}

const isTick = ({ text }: Word) => /^[xX✓✗×√•●■☒]$/.test(text);

/** A word for a box, on the line of the label beside it. */
export function boxWord(rect: Rect, isTicked: boolean, label?: Word): Word {
  const { size = heightOf(rect), baseline = rect.bottom, order = Infinity } = label ?? {};
  const [top, bottom] = [baseline - 0.8 * size, baseline + 0.2 * size];
  const text = isTicked ? TICKED : UNTICKED;
  return { ...rect, top, bottom, text, size, baseline, order, bold: false };
}

/** The nearest word on the same line. */
export function labelOf(rect: Rect, words: readonly Word[]): Word | undefined {
  const reach = Math.max(heightOf(rect) / 2, 4);
  return words
    .filter((word) => Math.abs(middleOf(word) - middleOf(rect)) < reach && !holdsCentre(rect, word))
    .sort((a, b) => overlapOf(b, rect) - overlapOf(a, rect))[0];
}

/** Turns each drawn box into a word, and ticks the boxes that have a mark or a cross inside. */
export function withBoxes(words: readonly Word[], marks: readonly Mark[]): readonly Word[] {
  const printed = words.filter(({ text }) => text === UNTICKED);
  const isSquare = (mark: Rect) => Math.abs(widthOf(mark) - heightOf(mark)) < 0.2 * widthOf(mark);
  const outlines = marks.filter((mark) => mark.isOutline && isSquare(mark) && widthOf(mark) >= 6);
  // So many small shapes are a chart or a map.
  if (printed.length + outlines.length === 0 || marks.length > 1_000) return words;
  const drawn = outlines
    .sort((a, b) => widthOf(b) - widthOf(a))
    .filter((mark, at) => outlines.findIndex((other) => holdsCentre(other, mark)) === at);

  const replaced = new Set<Word>();
  const boxes = [...printed, ...drawn].flatMap((box: Rect) => {
    const inside = words.filter((word) => holdsCentre(box, word));
    const label = labelOf(box, words);
    // The cells of a narrow grid are squares too, but they touch each other.
    const touches = (other: Rect) =>
      other !== box &&
      overlapOf(other, box) > -1 &&
      heightOf(around([other, box])) < 2 * heightOf(box) + 1;
    const holdsText = inside.some((word) => word !== box && !isTick(word));
    if (!label || holdsText || drawn.some(touches)) return [];
    for (const word of inside) replaced.add(word);
    const isMarked = marks.some((mark) => !mark.isOutline && holdsCentre(box, mark));
    return boxWord(box, isMarked || inside.some(isTick), label);
  });
  return [...words.filter((word) => !replaced.has(word)), ...boxes];
}
