// A table as it stands on one page.
import type { TableCell } from "../blocks.ts";
import { linesOf, type Line } from "./lines.ts";
import { around, quantile, runsOf, shareOf, type Rect, type Word } from "./page.ts";

export interface Place {
  readonly row: number;
  readonly column: number;
  readonly rowSpan: number;
  readonly columnSpan: number;
}

export interface Cell extends Place, Rect {
  /** With a line break wherever it wraps. */
  readonly text: string;
  readonly bold: boolean;
  /** Where its first line starts. */
  readonly start: number;
  readonly indent?: number;
}

export interface Table extends Rect {
  readonly cells: readonly Cell[];
  readonly size: number;
  /** Where the layout shows them. */
  readonly headerRows?: number | undefined;
  /** A title inside its frame. */
  readonly title?: string | undefined;
}

/** A table with its boxes, which may go on over several pages. */
export interface PlacedTable {
  readonly page: number;
  readonly ocr: boolean;
  readonly cells: (Cell & Pick<TableCell, "box">)[];
  readonly headerRows: number | undefined;
  readonly size: number;
  caption: string;
  lastPage: number;
}

export function cellOf(place: Place, words: readonly Word[]): Cell[] {
  const lines = linesOf(words);
  const text = lines
    .map((line) => line.text)
    .join("\n")
    .replace(/(?<=[^\s.])(?: \.+){1,3}$|(?<=\p{L})\.{2,3}$/u, "")
    .replace(/^([$£€¥(]+) (?=[\d(—–-])/, "$1")
    .replace(/(?<=\d) (?=%?\)%?$)/, "");
  const bold = lines.every((line) => line.bold);
  return lines[0] ? [{ ...place, ...around(lines), text, bold, start: lines[0].left }] : [];
}

/** Drops the rows and columns in which no cell starts, and measures the indents of row labels. */
export function tableOf(
  cells: readonly Cell[],
  words: readonly Word[],
  headerRows?: number,
): Table {
  const rows = [...new Set(cells.map(({ row }) => row))];
  const columns = [...new Set(cells.map(({ column }) => column))];
  const rank = (used: number[], index: number) => used.filter((own) => own < index).length;
  const size = quantile(words.map((word) => word.size));
  const packed = cells
    .map((cell) => {
      const [row, column] = [rank(rows, cell.row), rank(columns, cell.column)];
      const rowSpan = rank(rows, cell.row + cell.rowSpan) - row;
      return {
        ...cell,
        row,
        column,
        rowSpan,
        columnSpan: rank(columns, cell.column + cell.columnSpan) - column,
      };
    })
    .sort((a, b) => a.row - b.row || a.column - b.column);
  const headers = headerRows && rank(rows, headerRows);
  return {
    ...around(words),
    cells: withIndents(packed, headers || 1, size),
    size,
    headerRows: headers || undefined,
  };
}

function withIndents(cells: readonly Cell[], firstRow: number, size: number): readonly Cell[] {
  const labels = cells.filter(({ row, column }) => column === 0 && row >= firstRow);
  const margin = quantile(
    labels.map(({ start }) => start),
    0,
  );
  const stops = runsOf(
    labels.toSorted((a, b) => a.start - b.start),
    // A space too many, among labels that are indented already, is a slip.
    (label, _, [first]) => label.start - first.start < (first.start > margin ? 0.45 : 0.25) * size,
  );
  const isAlike = (edgeOf: (cell: Cell) => number) =>
    quantile(labels.map(edgeOf), 0.9) - quantile(labels.map(edgeOf), 0.1) < 0.3 * size;
  // Labels that are centred, or set to the right, start anywhere.
  if (
    stops.length > 6 ||
    isAlike((cell) => cell.right) ||
    isAlike((cell) => (cell.left + cell.right) / 2)
  ) {
    return cells;
  }
  return cells.map((cell) => {
    const indent = cell.column === 0 ? stops.findIndex((stop) => stop.includes(cell)) : 0;
    return indent > 0 ? { ...cell, indent } : cell;
  });
}

/** The last dot of "U.S." is its own. */
const SHORT_LEADER = /(?<!\.\p{L})(?: ?\.){1,4}$/u;

/** A long label leaves room for only a dot or two, which are a leader if most rows have one. */
export function withoutShortLeaders(table: Table, lines: readonly Line[]): Table {
  const rows = lines.filter(({ baseline }) => baseline > table.top && baseline < table.bottom);
  if (!(shareOf(rows, ({ hasLeader }) => hasLeader) >= 0.4)) return table;
  const cells = table.cells.map((cell) =>
    cell.column > 0 ? cell : { ...cell, text: cell.text.replace(SHORT_LEADER, "") },
  );
  return { ...table, cells };
}
