// Tells headings, clauses and list items from plain paragraphs.
import type { PrintedLine, TextBlock } from "../blocks.ts";
import type { Joiner } from "./line-breaks.ts";
import { groupsOf } from "./page.ts";
import { textOf, type Paragraph } from "./paragraphs.ts";
import {
  endsSentence,
  givesUnits,
  isBullet,
  isUnfinished,
  opensFigure,
  startsSmall,
} from "./wording.ts";

const MAX_HEADING_WORDS = 20;
const MAX_LEVEL = 6;
const CONTENTS = /^(?:(?:table of )?contents|[ií]ndice(?: general)?|(?:tabla de )?contenidos?)$/i;
const DIVISION =
  /^(?:article|section|chapter|part|schedule|annex|appendix|art[ií]culo|secci[oó]n|cap[ií]tulo|t[ií]tulo|cl[aá]usula|anexo) (?:\d+|[IVXLC]+|[A-Z])\b/i;

export function textBlocks(
  paragraphs: readonly Paragraph[],
  join: Joiner,
): Map<Paragraph, TextBlock> {
  const levels = headingLevels(paragraphs);
  const blocks = new Map<Paragraph, TextBlock>();
  /** The indents of the list items that are open. */
  let indents: number[] = [];
  let clauseDepth = 0;
  for (const paragraph of paragraphs) {
    const { marker, indent, size, page, ocr } = paragraph;
    const pieces = join(paragraph.lines.map(({ text }) => text));
    let end = 0;
    const lines = paragraph.lines.map(({ box }, at): PrintedLine => {
      const [start, piece = ""] = [end, pieces[at]];
      end += piece.length;
      return { start, end: start + piece.trimEnd().length, box };
    });
    const number = marker && !isBullet(marker) ? marker : undefined;
    const block = {
      text: pieces.join(""),
      lines,
      page,
      ...(ocr && { ocr }),
      ...(number && { number }),
    };
    const [level, depth] = [levels.get(paragraph), depthOf(marker)];
    if (paragraph.isAside || CONTENTS.test(block.text))
      blocks.set(paragraph, { kind: "aside", ...block });
    else if (level) {
      blocks.set(paragraph, { kind: "heading", level, ...block });
      [indents, clauseDepth] = [[], 0];
    } else if (depth > 1) {
      blocks.set(paragraph, { kind: "paragraph", level: depth, ...block });
      [indents, clauseDepth] = [[], depth];
    } else if (marker) {
      if (depth === 1 && indents.length === 0) clauseDepth = 0;
      indents = [...indents.filter((own) => own < indent - 0.7 * size), indent];
      const own = Math.min(MAX_LEVEL, indents.length + (number ? clauseDepth : 0));
      blocks.set(paragraph, { kind: "item", level: own, ...block });
    } else {
      blocks.set(paragraph, { kind: "paragraph", ...block });
      indents = indents.filter((own) => own < indent - 0.7 * size);
    }
  }
  return blocks;
}

/** 2 for "4.2", and 0 for what is not such a number. */
const depthOf = (marker = "") =>
  /^\d[\d.]*$/.test(marker) ? (marker.match(/\d+/g)?.length ?? 0) : 0;

function headingLevels(paragraphs: readonly Paragraph[]): Map<Paragraph, number> {
  const styles = groupsOf(
    paragraphs,
    ({ size, bold, ocr }) => `${Math.round(size * (ocr ? 1 : 2))} ${bold}`,
  );
  const lengthOf = (group: Paragraph[]) => group.reduce((sum, own) => sum + textOf(own).length, 0);
  const [body] =
    [...styles.values()]
      .map((group) => ({ group, length: lengthOf(group) }))
      .sort((a, b) => b.length - a.length)[0]?.group ?? [];
  const headings = paragraphs.filter((own, at) => body && isHeading(own, paragraphs[at + 1], body));

  // Larger type ranks higher, then a shorter number, then capitals.
  const rankOf = (own: Paragraph) => {
    const size = own.ocr ? 3 * Math.round(own.size / 3) : Math.round(own.size);
    return (
      -100 * size +
      10 * Math.max(1, depthOf(own.marker)) -
      2 * Number(isCapitals(textOf(own))) -
      Number(own.bold)
    );
  };
  const ranks = [...new Set(headings.map(rankOf))].sort((a, b) => a - b);
  return new Map(headings.map((own) => [own, Math.min(MAX_LEVEL, ranks.indexOf(rankOf(own)) + 1)]));
}

const isCapitals = (text: string) => /\p{Lu}{3}/u.test(text) && !/\p{Ll}/u.test(text);

/** A heading is never an answer, so whatever might state a fact stays a paragraph. */
function isHeading(own: Paragraph, next: Paragraph | undefined, body: Paragraph): boolean {
  const { marker, size, lines } = own;
  if (lines.length > 3 || own.isAside || (marker && isBullet(marker))) return false;
  const text = textOf(own);
  const words = text.split(" ").length;
  if (
    words > MAX_HEADING_WORDS ||
    !/\p{L}{2}/u.test(text) ||
    startsSmall(text) ||
    isUnfinished(text)
  )
    return false;
  const isDivision = DIVISION.test(text);
  const statesValue = /[☐☒$€£%]|\d[.,]\d{2}/.test(text) || /: .*\d/.test(text);
  if ((statesValue && !isDivision) || givesUnits(text) || opensFigure(text)) return false;
  const isLarge = size > (own.ocr ? 1.25 : 1.12) * body.size;
  const isBold = own.bold && (!body.bold || isLarge) && size > 0.9 * body.size;
  if (
    /[.;!]["”)]?$/.test(text) &&
    !((marker || isDivision) && words <= 8 && (isBold || isCapitals(text)))
  )
    return false;
  if (isLarge || isBold) return true;
  // In plain type, only a short line that leads into sentences.
  const leads =
    next !== undefined &&
    lines.length === 1 &&
    words <= 10 &&
    size > 0.9 * body.size &&
    !/: /.test(text);
  if (
    !leads ||
    !(endsSentence(textOf(next)) || depthOf(next.marker) > depthOf(marker) || isDivision)
  )
    return false;
  const isClause =
    depthOf(marker) > 0 &&
    words <= 6 &&
    (!next.marker || depthOf(next.marker) > depthOf(marker)) &&
    !text.endsWith(":");
  return (isCapitals(text) && !/\d/.test(text)) || isDivision || isClause;
}
