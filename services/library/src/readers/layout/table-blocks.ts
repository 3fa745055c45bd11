// Gives a table its caption, and joins the parts of one that goes on over a page.
import type { TableBlock, TableCell } from "../blocks.ts";
import { boxOf, groupsOf, overlapOf, shareOf, type Page } from "./page.ts";
import { textOf, type Paragraph } from "./paragraphs.ts";
import type { Cell, Table } from "./table.ts";
import type { Joiner } from "./text-blocks.ts";
import { endsSentence, givesUnits, isValue, opensCaption, startsSmall } from "./wording.ts";

export interface PlacedTable {
  readonly page: number;
  readonly ocr: boolean;
  readonly cells: (Cell & Pick<TableCell, "box">)[];
  readonly headerRows: number | undefined;
  readonly size: number;
  caption: string;
  lastPage: number;
}

export type Piece = Paragraph | PlacedTable;

const CONTINUED =
  /[\s,:(—–-]*\b(?:continued|cont(?:'d|d|\.)|continuaci[oó]n|contin[uú]a)(?: (?:on|from|en|de) [^)]{0,30})?[.)]*/i;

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
function openTable(before: readonly Piece[], table: PlacedTable): PlacedTable | undefined {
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

const widthIn = ({ cells }: PlacedTable) =>
  cells.reduce((most, cell) => Math.max(most, cell.column + cell.columnSpan), 0);
const comparable = (text: string) =>
  text
    .replace(CONTINUED, "")
    .replace(/[^\p{L}\d]/gu, "")
    .toLowerCase();

function joinTo(table: PlacedTable, part: PlacedTable): boolean {
  const [title, partTitle] = [comparable(table.caption), comparable(part.caption)];
  if (!title.includes(partTitle) || widthIn(table) !== widthIn(part)) return false;
  const keyOf = ({ cells }: PlacedTable, row: number) =>
    cells
      .filter((cell) => cell.row === row && cell.column > 0)
      .map(({ text }) => comparable(text))
      .join("|");
  let repeated = 0;
  while (
    repeated < (table.headerRows ?? 4) &&
    keyOf(part, repeated) &&
    keyOf(part, repeated) === keyOf(table, repeated)
  )
    repeated++;
  // Rows of equal figures are not a header.
  if (!table.headerRows) {
    const isData = (row: number) =>
      part.cells.some(
        (cell) =>
          cell.row === row &&
          cell.column === 0 &&
          cell.text !== table.cells.find((own) => own.row === row && own.column === 0)?.text,
      );
    while (repeated > 1 && isData(repeated - 1)) repeated--;
  }
  if (repeated === 0 && !goesOnBare(table, part)) return false;

  const end = table.cells.reduce((most, cell) => Math.max(most, cell.row + cell.rowSpan), 0);
  const rest = part.cells.filter(({ row }) => row >= repeated);
  // A new label over the first column names the rows below it.
  const corner = part.cells.find(({ row, column }) => row < repeated && column === 0);
  const isNew =
    corner &&
    !table.cells.some(
      ({ row, text }) => row < repeated && comparable(text) === comparable(corner.text),
    );
  if (isNew) table.cells.push({ ...corner, row: end, rowSpan: 1 });

  // The page may have cut a row in two.
  const first = rest.filter(({ row }) => row === repeated);
  const halves = first.map(({ column }) =>
    table.cells.findLastIndex((cell) => cell.column === column && cell.row + cell.rowSpan === end),
  );
  const isCut =
    !isNew &&
    !halves.includes(-1) &&
    first.every(({ text }) => startsSmall(text)) &&
    (first.length < widthIn(part) || shareOf(table.cells, ({ text }) => startsSmall(text)) < 0.2);
  for (const [at, index] of isCut ? halves.entries() : []) {
    const half = table.cells[index];
    if (half) table.cells[index] = { ...half, text: `${half.text}\n${first[at]?.text}` };
  }
  const shift = end - repeated + Number(Boolean(isNew)) - Number(isCut);
  for (const cell of rest.slice(isCut ? first.length : 0))
    table.cells.push({ ...cell, row: cell.row + shift });
  table.lastPage = part.page;
  return true;
}

/** A part with no header goes on if its columns are where they were, and hold the same kind of thing. */
function goesOnBare(table: PlacedTable, part: PlacedTable): boolean {
  const columns = groupsOf(table.cells.slice(-20 * widthIn(table)), ({ column }) => column);
  const isInPlace = (cell: Cell) =>
    columns.get(cell.column)?.some((own) => overlapOf(own, cell) > 0);
  const first = part.cells.filter(({ row, column }) => row === 0 && column > 0);
  const looksLikeHeader = (cell: Cell) => {
    const above = columns.get(cell.column) ?? [];
    return (
      (cell.bold && !above.at(-1)?.bold && !isValue(cell.text)) ||
      (!isValue(cell.text) && shareOf(above, ({ text }) => isValue(text)) > 0.6)
    );
  };
  return shareOf(part.cells, isInPlace) > 0.8 && shareOf(first, looksLikeHeader) < 0.5;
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
