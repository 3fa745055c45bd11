// A sheet, a CSV file or a Word table, as far as a questionnaire needs it.

export interface Cell {
  /** Empty for a placeholder, such as "Choose an item". */
  readonly text: string;
  /** Bold or shaded, as headings are. */
  readonly emphasised?: boolean;
  readonly formula?: boolean;
}

export interface TableRow {
  /** As its program shows it, from 1. */
  readonly number: number;
  readonly hidden?: boolean;
  /** By column, from 0. A merged cell is at its first column only. */
  readonly cells: ReadonlyMap<number, Cell>;
}

export interface Table {
  /** Empty for a CSV file. */
  readonly name: string;
  readonly rows: readonly TableRow[];
  /** Whether a column can be added without disturbing the layout. */
  readonly mayGrow: boolean;
  /** A cell beyond the header means that a delimiter was not quoted. */
  readonly delimited?: boolean;
  /** Whether the place is covered by a merged cell that starts elsewhere, or does not exist. */
  isCovered(row: number, column: number): boolean;
  /** The list of values that the cell allows. */
  choicesAt(row: number, column: number): readonly string[] | undefined;
  /** `marked` shades the cell, where the format has colours. */
  write(row: number, column: number, text: string, marked?: boolean): void;
}

export interface TableFile {
  readonly tables: readonly Table[];
  /** The file with what has been written, and nothing else changed. */
  save(): Buffer;
}

export const MARK_COLOUR = "FFF2CC";

export const lettersOf = (column: number): string =>
  (column < 26 ? "" : lettersOf(Math.floor(column / 26) - 1)) +
  String.fromCharCode(65 + (column % 26));

export const columnOf = (letters: string) =>
  Array.from(letters.toUpperCase()).reduce((sum, one) => sum * 26 + one.charCodeAt(0) - 64, 0) - 1;

export const textAt = ({ cells }: TableRow, column: number | undefined) =>
  cells.get(column ?? -1)?.text ?? "";

export const filledCells = ({ cells }: TableRow) => [...cells].filter(([, { text }]) => text);
