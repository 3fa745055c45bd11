// Leaves out text that is in the file, but that nobody sees on the page.
import { heightOf, holdsCentre, moved, around, runsOf, widthOf } from "../layout/page.ts";
import { isBlank } from "../ocr/bitmap.ts";
import type { Fill } from "./drawings.ts";
import type { Letter } from "./letters.ts";
import type { PdfPage } from "./pdfium.ts";

const MIN_CONTRAST = 12;
const CHECK_PIXELS = 1_200;

/** Text that may be covered, switched off or the colour of its ground is checked on the drawn page. */
export function visibleAmong(letters: readonly Letter[], fills: readonly Fill[], page: PdfPage) {
  const painted = letters.filter(
    ({ style, rect }) => style.grey !== undefined && holdsCentre(page.bounds, rect),
  );
  const words = runsOf(
    painted,
    (letter, before) => letter.style === before.style && !letter.followsSpace,
  );
  const doubted = words.filter((word) => {
    const { grey = 0, order, isOptional, size } = word[0].style;
    const rect = around(word.map((letter) => letter.rect));
    const ground = fills.findLast((fill) => holdsCentre(fill, rect)) ?? { order: -1, grey: 255 };
    const isFaint = ground.grey !== undefined && Math.abs(ground.grey - grey) < MIN_CONTRAST;
    return isOptional || isFaint || ground.order > order || size < 1;
  });
  if (doubted.length === 0) return painted;

  const view = page.view(0, CHECK_PIXELS / Math.max(widthOf(page.bounds), heightOf(page.bounds)));
  const bitmap = page.draw(view);
  const hidden = new Set(
    doubted.filter((word) => {
      const rect = moved(around(word.map((letter) => letter.rect)), view.matrix);
      // The edges may show a neighbour, or the border of what covers it. A full stop is only there.
      const isWord = word.some(({ text }) => /[\p{L}\p{N}]/u.test(text));
      const [dx, dy] = isWord ? [0.1 * widthOf(rect), 0.3 * heightOf(rect)] : [0, 0];
      const { left, top, right, bottom } = rect;
      const core = { left: left + dx, top: top + dy, right: right - dx, bottom: bottom - dy };
      return heightOf(rect) < 2 || isBlank(bitmap, core, MIN_CONTRAST);
    }),
  );
  return words.filter((word) => !hidden.has(word)).flat();
}
