// Decides how each page of a PDF is read: from its text, from a scanner's text, or by OCR.
import {
  around,
  chained,
  heightOf,
  holdsCentre,
  inverted,
  moved,
  shareOf,
  widthOf,
} from "../layout/page.ts";
import type { Page, Rect } from "../layout/page.ts";
import { isPaper } from "../ocr/bitmap.ts";
import { annotationsOn } from "./annotations.ts";
import { drawingsOn, type Drawings } from "./drawings.ts";
import { lettersOn } from "./letters.ts";
import { withLigatures } from "./ligatures.ts";
import type { PdfPage } from "./pdfium.ts";
import { scanOf } from "./scanned-pages.ts";
import { UNKNOWN } from "./symbols.ts";
import { textPages } from "./text-pages.ts";
import { visibleAmong } from "./visible.ts";

/** A scan may have this much real text: a scanner's stamp, or a header and a footer around it. */
const MAX_STAMP_LETTERS = 300;
/** A page with no letters and so many shapes may have its text drawn as outlines. */
const MIN_OUTLINES = 30;

export interface PageReading {
  readonly pages: readonly Page[];
  /** `stamp` is a picture of the page's size, with a few words over it and none found in it. */
  readonly problem?: "textless" | "poor" | "stamp" | "skipped" | undefined;
  readonly usedOcr?: boolean;
}

const areaOf = (rect: Rect) => widthOf(rect) * heightOf(rect);

export async function readPage(
  page: PdfPage,
  form: number,
  mayUseOcr: boolean,
): Promise<PageReading> {
  const drawings = drawingsOn(page);
  const annotations = annotationsOn(page, form);
  const all = withLigatures(lettersOn(page, drawings));
  const pictured =
    drawings.pictures.reduce((sum, rect) => sum + areaOf(rect), 0) / areaOf(page.bounds);

  // A scanner that did its own OCR lays invisible text over the picture.
  const layer = all.filter(
    ({ style, rect }) =>
      style.grey === undefined && drawings.pictures.some((picture) => holdsCentre(picture, rect)),
  );
  const seen = visibleAmong(all, drawings.fills, page);
  if (pictured > 0.25 && layer.length > seen.length) {
    const kept = new Set([...layer, ...seen]);
    const pages = textPages(
      page,
      all.filter((letter) => kept.has(letter)),
      drawings,
      annotations,
    );
    return { pages: pages.map((own) => ({ ...own, ocr: true })) };
  }

  const isGarbled = shareOf(seen, ({ text }) => text === UNKNOWN) > 0.3;
  const pages = textPages(page, isGarbled ? [] : seen, drawings, annotations).filter(
    ({ words }) => words.length > 0,
  );
  const isBare = pages.length === 0;
  const mayBeScan =
    isGarbled ||
    (seen.length === 0 && (pictured > 0 || drawings.marks.length >= MIN_OUTLINES)) ||
    (seen.length <= MAX_STAMP_LETTERS &&
      pictured > 0.1 &&
      ((pictured > 0.8 && seen.length <= 60) || showsPaper(page, drawings)));
  if (!mayBeScan) return { pages, problem: isBare ? "textless" : undefined };
  if (!mayUseOcr) return { pages, problem: "skipped" };

  const { page: scan, isPoor } = await scanOf(page);
  const [printed] = pages;
  if (!scan || (printed && !addsWords(scan, printed))) {
    const isStamped = pictured > 0.8 && showsPaper(page, drawings);
    return { pages, usedOcr: true, problem: isBare ? "textless" : isStamped ? "stamp" : undefined };
  }
  // OCR sees the page's own text too, but not what was typed into its fields.
  const typed = textPages(page, [], drawings, annotations).flatMap((own) =>
    own.words.map((word) => {
      const rect = moved(word, chained(own.toShown, inverted(scan.toShown)));
      return { ...word, ...rect, baseline: rect.bottom - 0.2 * word.size };
    }),
  );
  return {
    pages: [{ ...scan, words: [...scan.words, ...typed] }],
    usedOcr: true,
    problem: isPoor ? "poor" : undefined,
  };
}

function showsPaper(page: PdfPage, { pictures }: Drawings): boolean {
  const view = page.view(0, 400 / Math.max(widthOf(page.bounds), heightOf(page.bounds)));
  return isPaper(page.draw(view), moved(around(pictures), view.matrix));
}

/** A page's own text is exact, so OCR replaces it only if it finds clearly more. */
function addsWords(scan: Page, printed: Page): boolean {
  return scan.words.length >= 1.3 * printed.words.length + 5;
}
