// Joins the parts of a table that goes on over a page.
import type { Line } from "./lines.ts";
import { around, groupsOf, overlapOf, shareOf, type Rect } from "./page.ts";
import { cellOf, tableOf, type Cell, type PlacedTable, type Table } from "./table.ts";
import { isValue, startsSmall } from "./wording.ts";

/** Only a table's first and last cells are looked at, so that a long one takes linear time. */
const SAMPLE_CELLS = 400;

export const CONTINUED =
  /[\s,:(—–-]*\b(?:continued|cont(?:'d|d|\.)|continuaci[oó]n|contin[uú]a)(?: (?:on|from|en|de) [^)]{0,30})?[.)]*/i;

const widthIn = ({ cells }: PlacedTable) =>
  cells
    .slice(0, SAMPLE_CELLS)
    .reduce((most, cell) => Math.max(most, cell.column + cell.columnSpan), 0);
const comparable = (text: string) =>
  text
    .replace(CONTINUED, "")
    .replace(/[^\p{L}\d]/gu, "")
    .toLowerCase();

/** Adds a part to its table, unless it is another table. */
export function joinTo(table: PlacedTable, found: PlacedTable): boolean {
  const part = widthIn(found) < widthIn(table) ? inColumnsOf(table, found) : found;
  const [title, partTitle] = [comparable(table.caption), comparable(part.caption)];
  if (!title.includes(partTitle) || (part === found && widthIn(table) !== widthIn(part)))
    return false;
  const [head, tail] = [table.cells.slice(0, SAMPLE_CELLS), table.cells.slice(-SAMPLE_CELLS)];
  const keyOf = ({ cells }: PlacedTable, row: number) =>
    cells
      .slice(0, SAMPLE_CELLS)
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
          cell.text !== head.find((own) => own.row === row && own.column === 0)?.text,
      );
    while (repeated > 1 && isData(repeated - 1)) repeated--;
  }
  if (repeated === 0 && !goesOnBare(table, part)) return false;

  const end = tail.reduce((most, cell) => Math.max(most, cell.row + cell.rowSpan), 0);
  const rest = part.cells.filter(({ row }) => row >= repeated);
  // A new label over the first column names the rows below it.
  const corner = part.cells.find(({ row, column }) => row < repeated && column === 0);
  const isNew =
    corner &&
    !head.some(({ row, text }) => row < repeated && comparable(text) === comparable(corner.text));
  if (isNew) table.cells.push({ ...corner, row: end, rowSpan: 1 });

  // The page may have cut a row in two.
  const first = rest.filter(({ row }) => row === repeated);
  const halves = first.map(({ column }) =>
    tail.findLast((cell) => cell.column === column && cell.row + cell.rowSpan === end),
  );
  const isCut =
    !isNew &&
    !halves.includes(undefined) &&
    first.every(({ text }) => startsSmall(text)) &&
    (first.length < widthIn(table) || shareOf(tail, ({ text }) => startsSmall(text)) < 0.2);
  for (const [at, half] of isCut ? halves.entries() : []) {
    if (half)
      table.cells[table.cells.lastIndexOf(half)] = {
        ...half,
        text: `${half.text}\n${first[at]?.text}`,
      };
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

/** Gives the one column of the table that something on the next page stands in, or -1. */
function columnFinder(table: PlacedTable): (rect: Rect) => number {
  const cells = table.cells.slice(-SAMPLE_CELLS).filter(({ columnSpan }) => columnSpan === 1);
  const columns = [...groupsOf(cells, ({ column }) => column)].map(([column, own]) => ({
    column,
    ...around(own),
  }));
  return (rect) => {
    const [one, another] = columns.filter((column) => overlapOf(column, rect) > 0);
    return one && !another ? one.column : -1;
  };
}

/** A part lacks the columns that are empty on its page. */
function inColumnsOf(table: PlacedTable, part: PlacedTable): PlacedTable {
  const columnOf = columnFinder(table);
  const cells = part.cells.map((cell) => ({ ...cell, column: columnOf(cell) }));
  const pairs = new Set(cells.map(({ column }, at) => `${column} ${part.cells[at]?.column}`));
  const columns = new Set(cells.map(({ column }) => column));
  const fits = !columns.has(-1) && pairs.size === columns.size && columns.size === widthIn(part);
  return fits ? { ...part, cells } : part;
}

/** The last row or two of a table, alone at the top of a page, are too few to be seen as one. */
export function lastRowsOf(
  table: PlacedTable,
  lines: readonly Line[],
): [rows: Table, lines: number] | undefined {
  const columnOf = columnFinder(table);
  const rows: Line[][] = [];
  for (const [at, line] of lines.entries()) {
    const columns = line.phrases.map(columnOf);
    const gap = (line.top - (lines[at - 1]?.bottom ?? line.top)) / line.size;
    const fits = !columns.includes(-1) && new Set(columns).size === columns.length;
    if (!fits || gap > 2 || Math.abs(line.size - table.size) > 0.1 * table.size) break;
    const isRow = columns.length > 1 && (at === 0 || (columns[0] === 0 && !startsSmall(line.text)));
    if (isRow) rows.push([line]);
    else if (gap > 0.5 || !rows.at(-1)?.push(line)) break;
  }
  const cells = rows.flatMap((own, row) =>
    [
      ...groupsOf(
        own.flatMap(({ phrases }) => phrases),
        columnOf,
      ),
    ].flatMap(([column, phrases]) =>
      cellOf(
        { row, column, rowSpan: 1, columnSpan: 1 },
        phrases.flatMap(({ words }) => words),
      ),
    ),
  );
  const taken = rows.flat();
  return cells.length > 0
    ? [
        tableOf(
          cells,
          taken.flatMap(({ words }) => words),
        ),
        taken.length,
      ]
    : undefined;
}
