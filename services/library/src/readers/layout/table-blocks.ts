// Gives a table its caption, and joins the parts of one that goes on over a page.
import type { TableBlock } from "../blocks.ts";
import type { Joiner } from "./line-breaks.ts";
import { boxOf, type Page } from "./page.ts";
import { textOf, type Paragraph } from "./paragraphs.ts";
import { CONTINUED, joinTo } from "./table-parts.ts";
import type { PlacedTable, Table } from "./table.ts";
import { endsSentence, givesUnits, opensCaption } from "./wording.ts";

export type Piece = Paragraph | PlacedTable;

export const isTable = (piece: Piece) => "cells" in piece;

export function placed({ cells, headerRows, size, title = "" }: Table, page: Page): PlacedTable {
  const boxed = cells.map((cell) => ({ ...cell, box: boxOf(cell, page) }));
  return {
    page: page.number,
    lastPage: page.number,
    ocr: page.ocr,
    cells: boxed,
    headerRows,
    size,
    caption: title,
  };
}

/** Moves captions into their tables, and later parts of a table into its first. */
export function withWholeTables(pieces: readonly Piece[]): Piece[] {
  const kept: Piece[] = [];
  let used: Piece | undefined;
  for (const [at, piece] of pieces.entries()) {
    if (piece === used) continue;
    if (!isTable(piece)) {
      kept.push(piece);
      continue;
    }
    const above = kept.splice(kept.length - captionLength(kept, piece));
    const [below, after] = [pieces[at + 1], pieces[at + 2]];
    const isBelow =
      below &&
      !isTable(below) &&
      below.page === piece.page &&
      opensCaption(textOf(below)) &&
      !(after && (isTable(after) || givesUnits(textOf(after))));
    if (above.length === 0 && !piece.caption && isBelow) above.push((used = below));
    piece.caption = [...above.flatMap((own) => (isTable(own) ? [] : textOf(own))), piece.caption]
      .join(" ")
      .trim();
    const earlier = openTable(kept, piece);
    if (!earlier || !joinTo(earlier, piece)) kept.push(piece);
  }
  return kept;
}

/** How many of the paragraphs before a table are its caption. */
function captionLength(before: readonly Piece[], table: PlacedTable): number {
  let units = 0;
  for (let count = 1; count <= 4; count++) {
    const piece = before.at(-count);
    if (!piece || isTable(piece) || piece.page !== table.page || piece.marker) break;
    const text = textOf(piece);
    if (opensCaption(text)) return count;
    if (units === count - 1 && (givesUnits(text) || !text.replace(CONTINUED, ""))) units = count;
    else if (endsSentence(text) && !piece.bold && !givesUnits(text)) break;
  }
  return units;
}

/** The table that ended the page before, if nothing but small print came after it. */
export function openTable(
  before: readonly Piece[],
  table: Pick<PlacedTable, "page" | "size">,
): PlacedTable | undefined {
  for (const piece of before.slice(-8).reverse()) {
    if (isTable(piece)) return piece.lastPage === table.page - 1 ? piece : undefined;
    const text = textOf(piece);
    const isNote =
      piece.page < table.page &&
      (piece.size < 0.95 * table.size ||
        /^(?:see notes?|notes?|notas?|source|fuente)\b/i.test(text));
    if (
      !isNote &&
      !piece.isInMargin &&
      !piece.isAside &&
      !(CONTINUED.test(text) && text.length < 80)
    )
      break;
  }
  return undefined;
}

export function tableBlock(
  { cells, caption, headerRows, page, ocr }: PlacedTable,
  join: Joiner,
): TableBlock {
  return {
    kind: "table",
    page,
    ...(ocr && { ocr }),
    ...(caption && { caption }),
    ...(headerRows && { headerRows }),
    cells: cells.map(({ row, column, rowSpan, columnSpan, text, indent, box }) => ({
      row,
      column,
      ...(rowSpan > 1 && { rowSpan }),
      ...(columnSpan > 1 && { columnSpan }),
      text: join(text.split("\n")).join(""),
      ...(indent && { indent }),
      box,
    })),
  };
}
