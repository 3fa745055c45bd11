// Makes upright pages of a PDF page's letters, lines and form fields.
import { around, chained, groupsOf, holdsCentre, inverted, moved, runsOf } from "../layout/page.ts";
import type { Page, Word } from "../layout/page.ts";
import { withFields, type Annotations } from "./annotations.ts";
import type { Drawings } from "./drawings.ts";
import type { Letter } from "./letters.ts";
import type { PdfPage, View } from "./pdfium.ts";
import { withBoxes } from "./symbols.ts";
import { wordsOf } from "./words.ts";

/** Text at a steeper slant is a watermark or a stamp. */
const MAX_SLANT_DEGREES = 15;
/** With this many letters, text in another direction is laid out as a page of its own. */
const MIN_TURNED_LETTERS = 400;

const quarterOf = ({ style }: Letter) => (Math.round(style.angle / 90) % 4) * 90;

/** One page for each direction in which much text runs, which is nearly always one. */
export function textPages(
  page: PdfPage,
  letters: readonly Letter[],
  drawings: Drawings,
  { fields, struck }: Annotations,
): Page[] {
  const kept = letters.filter(
    ({ style, rect }) =>
      Math.abs(((style.angle + 45) % 90) - 45) < MAX_SLANT_DEGREES &&
      !struck.some((strike) => holdsCentre(strike, rect)),
  );
  const directions = [...groupsOf(kept, quarterOf)].sort((a, b) => b[1].length - a[1].length);
  const [main = [page.rotation, []], ...others] = directions;
  const large = others.filter(([, own]) => own.length >= MIN_TURNED_LETTERS);
  const small = others.filter((direction) => !large.includes(direction));

  return [main, ...large].map(([degrees, own], index) => {
    const view = page.view(degrees);
    const rules = drawings.rules.map((rule) => moved(rule, view.matrix));
    const marks = drawings.marks.map((mark) => ({ ...mark, ...moved(mark, view.matrix) }));
    let words = withBoxes(wordsOf(own, view.matrix, rules), marks);
    if (index === 0) {
      const turned = small.flatMap(([angle, few]) => sideways(few, page.view(angle), view));
      words = [...withFields(words, fields, view.matrix), ...turned];
    }
    const toShown = page.toShown(view);
    return { number: page.number, height: view.height, words, rules, ocr: false, toShown };
  });
}

function sideways(letters: readonly Letter[], own: View, main: View): Word[] {
  const lines = runsOf(
    wordsOf(letters, own.matrix),
    (word, before) =>
      Math.abs(word.baseline - before.baseline) < 0.3 * word.size &&
      word.left - before.right < word.size,
  );
  return lines.map((line) => {
    const rect = moved(around(line), chained(inverted(own.matrix), main.matrix));
    const text = line.map((word) => word.text).join(" ");
    return { ...line[0], ...rect, text, baseline: rect.bottom, sideways: true };
  });
}
