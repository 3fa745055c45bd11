import type { Block, TableCell } from "./blocks.ts";
import { kindOf } from "./structure/grid.ts";

/** How far above a table its title may stand, in rows that have one cell each. */
const MAX_TITLE_ROWS = 4;

type Line = TableCell[];

/** The cells of a sheet of strings. Spaces before a label are its indent. */
export const cellsOfRows = (rows: readonly (readonly string[])[]): TableCell[] =>
  rows.flatMap((texts, row) => {
    const cells = texts.map((text, column) => {
      return { row, column, text, indent: column === 0 ? Math.max(0, text.search(/\S/)) : 0 };
    });
    return cells.filter(({ text }) => text.trim());
  });

/**
 * A sheet as people keep it: titles, notes and tables, under and beside each other, with blanks
 * anywhere. Give merged cells their spans, and leave out what is hidden.
 */
export function sheetBlocks(cells: readonly TableCell[]): Block[] {
  const filled = cells.filter(({ text }) => text.trim());
  return bandsOf(linesOf(filled)).flatMap((band) => sideBySide(band).flatMap(blocksOf));
}

function linesOf(cells: readonly TableCell[]): Line[] {
  const lines: Line[] = [];
  for (const cell of cells.toSorted((a, b) => a.row - b.row || a.column - b.column)) {
    const line = lines.at(-1);
    if (line?.[0]?.row === cell.row) line.push(cell);
    else lines.push([cell]);
  }
  return lines;
}

const rowOf = (line: Line | undefined) => line?.[0]?.row ?? -Infinity;
const hasFigures = (line: Line = []) =>
  line.some(({ text }) => ["number", "date"].includes(kindOf(text)));
/** Words, or years, over most of its columns. */
const isHeader = (line: Line = []) =>
  line.length > 1 &&
  !hasFigures(line) &&
  line.slice(1).some(({ text }) => kindOf(text) !== "empty");

/** The runs of rows that each hold one table, with the titles above it. */
function bandsOf(lines: readonly Line[]): Line[][] {
  const afterBlank = (at: number) => rowOf(lines[at]) - rowOf(lines[at - 1]) > 1;
  // A sheet with a blank after every row is only double-spaced.
  const isSpaced = lines.every((_, at) => at === 0 || afterBlank(at));
  let band: Line[] = [];
  const bands = [band];
  let wide = 0;
  for (const [at, line] of lines.entries()) {
    const isApart = isSpaced ? rowOf(line) - rowOf(lines[at - 1]) > 2 : afterBlank(at);
    if (wide > 0 && isApart && opensTable(lines.slice(at, at + MAX_TITLE_ROWS + 3), band, wide)) {
      bands.push((band = []));
      wide = 0;
    }
    band.push(line);
    if (line.length > 1) wide++;
  }
  return bands;
}

/** Whether the rows after a blank are a table of their own, and not more of the one above. */
function opensTable(next: readonly Line[], band: readonly Line[], wide: number): boolean {
  const titles = next.findIndex(({ length }) => length > 1);
  const [header = [], ...below] = titles < 0 ? [] : next.slice(titles);
  const above = band.findLast(({ length }) => length > 1) ?? [];
  if (!isHeader(header) || below.length === 0) return false;
  // A few labels with their values often stand over the table, and say whose it is.
  if (header.length > 2 && band.slice(-20).every(({ length }) => length <= 2)) return true;
  if (wide < 2) return false;
  if (hasFigures(above)) return below.some(hasFigures) || titles > 0;
  // Words under words: only figures under them, or another shape, show a new table.
  const isWider = header.length > Math.max(...band.slice(-20).map(({ length }) => length));
  return isWider || (below.every(hasFigures) && !band.slice(-20).some(hasFigures));
}

/** Tables beside each other have an empty column between them, and each has its own labels. */
function sideBySide(band: readonly Line[]): Line[][] {
  const cells = band.filter(({ length }) => length > 1).flat();
  const used = [...new Set(cells.map(({ column }) => column))].sort((a, b) => a - b);
  const mostly = (column: number | undefined, kind: string) => {
    const own = cells.filter((cell) => cell.column === column);
    return own.filter(({ text }) => kindOf(text) === kind).length >= own.length / 2;
  };
  const starts = used.filter(
    (column, at) =>
      at > 1 &&
      column - (used[at - 1] ?? 0) > 1 &&
      used[at - 2] === (used[at - 1] ?? 0) - 1 &&
      used[at + 1] === column + 1 &&
      mostly(used[at - 1], "number") &&
      mostly(column, "text") &&
      mostly(column + 1, "number"),
  );
  if (starts.length === 0) return [[...band]];
  return [0, ...starts].map((from, at) =>
    band
      .map((line) =>
        line.filter(({ column }) => column >= from && column < (starts[at] ?? Infinity)),
      )
      .filter(({ length }) => length > 0),
  );
}

function blocksOf(band: readonly Line[]): Block[] {
  const first = band.findIndex(({ length }) => length > 1);
  const left = Math.min(...(band[first + 1] ?? []).concat(band[first] ?? []).map((c) => c.column));
  // A lone cell just over the header, and not at its left, names a band of columns.
  const [lone] = band[first - 1] ?? [];
  const isBand = lone && lone.column > left && lone.row === rowOf(band[first]) - 1;
  const top = first < 0 ? band.length : first - Number(Boolean(isBand));
  const texts = band.slice(0, top).flatMap((line) => line.map(({ text }) => text.trim()));
  const titles = first < 0 ? [] : texts.splice(-MAX_TITLE_ROWS);
  const paragraphs = texts.map((text): Block => ({ kind: "paragraph", text }));
  if (first < 0) return paragraphs;

  const rows = band.slice(top);
  // A list of words in two columns has a header, as data files do, unless its values are of all kinds.
  const [header = [], ...below] = rows;
  const kinds = new Set(below.slice(0, 50).map(([, value]) => kindOf(value?.text)));
  const isList =
    isHeader(header) &&
    !header[0]?.text.trim().endsWith(":") &&
    [...kinds].every((kind) => kind === "text" || kind === "empty");
  const table = { caption: titles.join(" "), cells: rows.flat(), ...(isList && { headerRows: 1 }) };
  return [...paragraphs, { kind: "table", ...table }];
}
