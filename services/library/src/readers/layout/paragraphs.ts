// Gathers the lines of a region into paragraphs.
import type { Box } from "../blocks.ts";
import { isContents } from "./aligned-tables.ts";
import type { Line } from "./lines.ts";
import {
  around,
  boxOf,
  centreOf,
  quantile,
  runsOf,
  widthOf,
  type Page,
  type Rect,
} from "./page.ts";
import { endsSentence, givesUnits, isBullet, isNumbering, isUnfinished } from "./wording.ts";
import { opensCaption, opensFigure, startsSmall } from "./wording.ts";

export interface Paragraph {
  readonly lines: { readonly text: string; readonly box: Box }[];
  /** Its bullet or its number, which is not in its lines. */
  readonly marker: string | undefined;
  readonly size: number;
  readonly bold: boolean;
  /** From the left edge of its region. */
  readonly indent: number;
  readonly page: number;
  readonly ocr: boolean;
  readonly isAside: boolean;
  /** It is the first of its size in its column or on its page. */
  readonly isFirst: boolean;
  /** It stands alone near the top or the foot of the page. */
  readonly isInMargin: boolean;
  /** Its last line leaves no room for another word. */
  endsFull: boolean;
}

export const textOf = ({ lines }: Paragraph) => lines.map(({ text }) => text).join(" ");

/** Sizes that OCR measured are less exact. */
export const isSameSize = (a: number, b: number, ocr: boolean) =>
  Math.abs(a - b) <= (ocr ? 0.22 : 0.08) * Math.max(a, b);

export function paragraphsOf(lines: readonly Line[], region: Rect, page: Page): Paragraph[] {
  const steps = lines
    .slice(1)
    .map((line, at) => (line.baseline - (lines[at]?.baseline ?? 0)) / line.size);
  const runOn = steps.filter((_, at) => startsSmall(lines[at + 1]?.text ?? ""));
  const leading = runOn.length > 0 ? quantile(runOn) : Math.min(quantile(steps, 0.25), 1.5);
  const isListed = isContents(lines);
  const isEntry = (line: Line) =>
    line.phrases.length > 1 &&
    /^(?:\d{1,3}|[ivx]+|[A-Z]-\d+)$/.test(line.phrases.at(-1)?.text ?? "") &&
    isListed;

  const runs = runsOf(lines, (line, before, run) => {
    if (isEntry(before)) return false;
    const near = lines.slice(Math.max(0, lines.indexOf(line) - 4), lines.indexOf(line) + 3);
    return goesOn(line, before, run, { leading, right: around(near).right, ocr: page.ocr });
  });
  return runs.map((run, at) => {
    const [first, last = first] = [run[0], run.at(-1)];
    const marker = markerOf(first);
    const rest = first.words.slice(marker ? 1 : 0);
    const opening = { ...around(rest), text: rest.map(({ text }) => text).join(" ") };
    const size = quantile(run.map((line) => line.size));
    return {
      lines: [opening, ...run.slice(1)].map((line) => ({
        text: line.text,
        box: boxOf(line, page),
      })),
      marker,
      size,
      bold: run.every((line) => line.bold),
      indent: first.left - region.left,
      page: page.number,
      ocr: page.ocr,
      isAside: run.some(isEntry),
      isFirst:
        !runs
          .slice(0, at)
          .some((own) => own.length > 1 && isSameSize(own[0].size, size, page.ocr)) && at < 4,
      isInMargin:
        run.length === 1 && (first.bottom < 0.075 * page.height || first.top > 0.925 * page.height),
      endsFull:
        last.phrases.length === 1 &&
        last.words.length > 3 &&
        region.right - last.right < Math.max(0.15 * widthOf(region), 5 * size),
    };
  });
}

function markerOf({ words: [first, second] }: Line): string | undefined {
  if (!first || !second) return undefined;
  const isSetApart = second.left - first.right > 0.45 * first.size;
  if (isBullet(first.text)) return first.text !== "o" || isSetApart ? first.text : undefined;
  // "1.5 million" and "J. Smith" open no clause.
  if (/^\d+\.\d+$/.test(first.text))
    return /^[\p{Lu}"“«¿]/u.test(second.text) ? first.text : undefined;
  if (/^[A-Z]\.$/.test(first.text) && !isSetApart && !first.bold) return undefined;
  return isNumbering(first.text) ? first.text : undefined;
}

interface Setting {
  /** The usual distance between a paragraph's lines, in sizes of type. */
  readonly leading: number;
  /** The right edge of the text nearby. */
  readonly right: number;
  readonly ocr: boolean;
}

function goesOn(
  line: Line,
  before: Line,
  run: readonly [Line, ...Line[]],
  { leading, right, ocr }: Setting,
): boolean {
  const { size } = line;
  const step = (line.baseline - before.baseline) / size;
  const isEnded = endsSentence(before.text);
  const room = right - before.right - widthOf(line.words[0] ?? line) - size;
  const mustGoOn = isUnfinished(before.text) && !/[;,] (?:and|or|y|o)$/.test(before.text);

  const marker = markerOf(line);
  if (marker && /^[^–—-]$/.test(marker)) return false;
  const isCited =
    !isEnded &&
    !/;(?: \w+)?$/.test(before.text) &&
    (mustGoOn || room < 0) &&
    before.words.length > 5;
  if (
    marker &&
    !(
      isCited &&
      line.left <= before.left + 1 &&
      !(markerOf(before) && run.length === 1 && !mustGoOn) &&
      line.left >= (run[1]?.left ?? 0) - 1
    )
  )
    return false;
  if (/^(?:[*†‡]+|\[\w{1,3}\]) ?\p{Lu}|^\* /u.test(line.text) && !mustGoOn) return false;
  if (/^[☐☒]/.test(line.text) && /^[☐☒]/.test(run[0].text)) return false;
  const isSimilar = isSameSize(size, before.size, ocr);
  if (!isEnded && startsSmall(line.text) && (isSimilar || ocr) && line.phrases.length < 3) {
    return step < Math.max(2.7, 1.3 * leading);
  }
  if (!isSimilar || step > Math.min(2.7, Math.max(1.22 * leading, 1.4))) return false;
  if (mustGoOn) return true;
  if (opensCaption(line.text) || opensFigure(line.text))
    return !isEnded && room < 0 && !line.bold && run.length > 1;
  // A label and its value, or several, make a line of their own.
  const isSpread = (own: Line) => own.phrases.length > 1;
  if (isSpread(line) || (isSpread(before) && line.left < before.left + size)) return false;
  if (/^[^:.]{2,40}: \S/.test(line.text) && /^[^:.]{2,40}: \S/.test(before.text)) return false;
  if (before.bold !== line.bold && (run.every((own) => own.bold) || isEnded || room > 0))
    return false;
  if (givesUnits(line.text) && room > 0) return false;

  const isCentred =
    Math.abs(centreOf(line) - centreOf(before)) < size &&
    Math.abs(line.left - before.left) > size / 2;
  if (isCentred && !isEnded) return true;
  if (isEnded) {
    const isHanging = run.length === 1 && markerOf(before) !== undefined;
    return (
      room < size &&
      (isHanging || line.left < before.left + 0.7 * size) &&
      !(run.length > 1 && line.left < before.left - 0.7 * size)
    );
  }
  // A short line with no full stop is a title, or a line of an address.
  return room < 0.25 * (right - before.left);
}
