import { oneLine } from "#runtime";
import type { TableCell } from "../blocks.ts";

const MAX_SPAN = 1_000;
/** Merged cells may repeat their text this many times in all, so that a small file stays small. */
const MAX_REPEATS = 200_000;

/** A merged cell is the same object in each place that it covers. */
export type GridRow = (TableCell | undefined)[];

export type Kind = "empty" | "text" | "year" | "date" | "number";

const PLACEHOLDER =
  /^(?:[-–—.…*†‡#x?]{1,3}|\(\p{L}{1,2}\)|n\.?\/?[ad]\.?|none|nil|null|tb[cd]|s\/d)$/iu;
const YEAR = /^(?:19|20)\d\d(?: ?[-–/] ?(?:(?:19|20)?\d\d))?\*?$/;
const DATE = /^(?:\d{4}-\d\d(?:-\d\d)?|\d\d?[/.-]\d\d?[/.-](?:\d\d){1,2})(?:[ T][\d:]+)?$/;
const NUMBER =
  /^[-+−–(<>≤≥~±$€£¥\s]*(?:(?:US\$|USD|EUR|GBP) ?)?[.,]?\d[\d\s.,:/%$€£()*†‡!–-]*(?:USD|EUR|GBP|euros?|[kKMx]|bn|pp|pts?)?$/;

/** What a cell holds. A dash or "n/a" could stand in any column, and so counts as empty. */
export function kindOf(text = ""): Kind {
  if (!text || PLACEHOLDER.test(text)) return "empty";
  if (YEAR.test(text)) return "year";
  if (DATE.test(text)) return "date";
  // "$000" and "'000" are units.
  return NUMBER.test(text) && !/^\W*000\W*$/.test(text) ? "number" : "text";
}

/** The distinct cells of a row. */
export const cellsIn = (row: GridRow) =>
  row.filter((cell, column): cell is TableCell => cell !== undefined && cell !== row[column - 1]);

/** The cells by row and column, without the rows and the columns in which no cell starts. */
export function gridOf(given: readonly TableCell[]): { rows: GridRow[]; numbers: number[] } {
  const cells = withSigns(
    given
      .map((cell) => {
        // A sheet has millions of cells, and few need a copy.
        const text = oneLine(cell.text).toWellFormed();
        return text === cell.text ? cell : { ...cell, text };
      })
      .filter(({ text }) => text)
      .sort((a, b) => a.row - b.row || a.column - b.column),
  );
  const distinct = (values: number[]) => [...new Set(values)].sort((a, b) => a - b);
  const numbers = distinct(cells.map(({ row }) => row));
  const columns = distinct(cells.map(({ column }) => column));
  const placesOf = (values: number[]) => new Map(values.map((value, at) => [value, at]));
  const [rowOf, columnOf] = [placesOf(numbers), placesOf(columns)];

  const rows = numbers.map((): GridRow => []);
  let repeats = 0;
  for (const cell of cells) {
    const spanOf = (span = 1) => (repeats > MAX_REPEATS ? 1 : Math.min(span, MAX_SPAN) || 1);
    const [bottom, right] = [
      cell.row + spanOf(cell.rowSpan),
      cell.column + spanOf(cell.columnSpan),
    ];
    const [top = 0, left = 0] = [rowOf.get(cell.row), columnOf.get(cell.column)];
    for (let y = top; y === top || (numbers[y] ?? Infinity) < bottom; y++) {
      for (let x = left; x === left || (columns[x] ?? Infinity) < right; x++) {
        (rows[y] as GridRow)[x] = cell;
        repeats++;
      }
    }
    repeats--;
  }
  return { rows, numbers };
}

/** Accounts set a currency sign, a closing bracket or a per cent sign in a cell of its own. */
function withSigns(cells: readonly TableCell[]): TableCell[] {
  const joined: TableCell[] = [];
  for (const cell of cells) {
    const left = joined.at(-1);
    const touches = left?.row === cell.row && left.column + (left.columnSpan ?? 1) === cell.column;
    const isSign =
      touches &&
      ((/^[$€£]$/.test(left.text) && kindOf(cell.text) === "number") ||
        (/^(?:\)%?|%\)?)$/.test(cell.text) &&
          /^[^%]*\d$/.test(left.text) &&
          kindOf(left.text) === "number"));
    if (!isSign) joined.push(cell);
    else {
      const columnSpan = cell.column + (cell.columnSpan ?? 1) - left.column;
      const figure = /\d/.test(cell.text) ? cell : left;
      const text = left.text + cell.text;
      joined[joined.length - 1] = { ...figure, column: left.column, columnSpan, text };
    }
  }
  return joined;
}

/** The kind that most cells of a column have. */
export function kindOfColumn(rows: readonly GridRow[], column: number): Kind {
  const counts = new Map<Kind, number>();
  for (const row of rows) {
    const kind = kindOf(row[column]?.text);
    if (kind !== "empty") counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? "empty";
}

export const widthOf = (rows: readonly GridRow[]) =>
  rows.reduce((widest, { length }) => Math.max(widest, length), 0);
