// What the critic makes of a quote that lies in a table's row.
import type { Cell, Evidence, TableRows } from "#contracts";
import {
  cellAt,
  chooseCells,
  labelledRow,
  rowAt,
  sameWords,
  statementOfCell,
  type Range,
  type Row,
} from "#search";
import { evidenceAt, partAt, type SourceText } from "./source-text.ts";

interface PlacedRow {
  readonly table: TableRows;
  readonly row: Row;
  /** In the source's text. */
  readonly range: Range;
}

function rowOf(of: Pick<SourceText, "parts">, { start, end }: Range): PlacedRow | undefined {
  const part = partAt(of, start);
  const [table, shift = 0] = [part?.structure?.table, part?.start];
  const row = rowAt(table, { start: start - shift, end: end - shift });
  return table && row && { table, row, range: { start: row.start + shift, end: row.end + shift } };
}

/** The cell whose headers and value a claim repeats, with nothing added. */
const cellStated = (claim: string, { table, row }: PlacedRow) =>
  row.values
    .map((value, column) => (claim.includes(value) ? cellAt(table, row, column) : undefined))
    .find((cell) => cell && sameWords(statementOfCell(cell), claim));

const statesRow = (claim: string, { table, row }: PlacedRow) =>
  sameWords(labelledRow(table, row), claim);

/** The quote's row, if a claim only repeats it or one of its cells, under their stored headers. */
export function rowRepeatedBy(
  claim: string,
  of: Pick<SourceText, "parts">,
  quote: Range,
): Range | undefined {
  const placed = rowOf(of, quote);
  return placed && (statesRow(claim, placed) || cellStated(claim, placed))
    ? placed.range
    : undefined;
}

/** The cell that a claim names by its headers, or else the one whose value it or its quote has. */
function cellMeant(claim: string, quote: string, placed: PlacedRow): Cell | undefined {
  const { table, row } = placed;
  if (statesRow(claim, placed)) return undefined;
  const stated = cellStated(claim, placed);
  if (stated) return stated;
  const holding = (text: string) =>
    [...row.values.keys()].filter((at) => at >= table.labels && standsIn(text, row.values[at]));
  const inClaim = holding(claim);
  if (inClaim.some((at) => row.values[at] !== row.values[inClaim[0] ?? at])) return undefined;

  // Its figure is left out, or the claim would be taken to name the row by it.
  const words = claim.replace(row.values[inClaim[0] ?? -1] ?? "", " ");
  const [choice] = chooseCells(words, [{ table, context: "" }]);
  const [only, another] = inClaim.length > 0 ? inClaim : holding(quote);
  const column =
    (choice?.row === row ? choice.column : undefined) ?? (another === undefined ? only : undefined);
  return column === undefined ? undefined : cellAt(table, row, column);
}

/** "3" is not in "3.5" or "13". Brackets and signs around a figure are often left out. */
function standsIn(text: string, value = ""): boolean {
  const bare = value.replace(/^[\s($€£]+|[\s)%$€£*]+$/g, "");
  if (!/[\p{L}\p{N}]/u.test(bare)) return false;
  const escaped = bare.replace(/[\\^$.*+?()[\]{}|/]/g, String.raw`\$&`);
  return new RegExp(
    String.raw`(?<![\p{L}\p{N}]|\d[.,])${escaped}(?![\p{L}\p{N}]|[.,]\d)`,
    "u",
  ).test(text);
}

/** Evidence for a claim, from stored metadata alone. Where it means a cell, it is the whole row. */
export function evidenceFor(claim: string, of: SourceText, range: Range): Evidence | undefined {
  const placed = rowOf(of, range);
  const cell = placed && cellMeant(claim, of.text.slice(range.start, range.end), placed);
  const evidence = evidenceAt(of, cell ? placed.range : range);
  return evidence && cell ? { ...evidence, cell } : evidence;
}
