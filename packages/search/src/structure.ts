// From a passage's stored structure to what evidence says of a place in it.
import type { Cell, Evidence, Structure, TableRows } from "#contracts";
import { clip } from "#runtime";
import { overlap, type Range } from "./ranges.ts";

/** A dozen findings travel in one message, so each part of a cell is bounded. */
const MAX = { headers: 4, headerChars: 150, valueChars: 500 };

const SCALE = "(?:thousands?|millions?|billions?|miles|millones|millardos)";
const MONEY = String.raw`(?:(?:U\.?S\.? )?(?:dollars|d[oó]lares)|euros|pounds|pesos|USD|EUR|GBP|[$€£])`;
const UNITS = new RegExp(
  String.raw`(?:${MONEY} ?)?\b(?:in|en) ${SCALE}(?: (?:of|de) \p{L}+)?(?:, (?:except|excepto|salvo) [^()[\].]{1,60})?|` +
    String.raw`\b${SCALE} (?:of|de) ${MONEY}|${MONEY} ?(?:${SCALE}|['’]?000s?|m|bn|k)\b|` +
    String.raw`\b(?:in|en) (?:${MONEY}|percent(?:ages?)?|per cent|porcentaje|%)|` +
    String.raw`(?<=[([])(?:${SCALE}|${MONEY}|percent|porcentaje|%)(?=[)\]])`,
  "iu",
);

export type Row = TableRows["rows"][number];
type Columns = Omit<TableRows, "rows">;
type Values = Pick<Row, "groups" | "values">;

interface Structured {
  readonly page?: number | undefined;
  readonly structure?: Structure | undefined;
}

/** The page, the section and the manner of reading at an index of a passage's text. */
export function settingAt(
  { page: opening, structure }: Structured,
  index: number,
): Pick<Evidence, "page" | "section" | "ocr"> {
  const marks = structure?.marks ?? [];
  const mark = marks.findLast(({ start }) => start <= index) ?? marks[0];
  const { page = opening, section, ocr } = mark ?? {};
  return { ...(page && { page }), ...(section && { section }), ...(ocr && { ocr }) };
}

/** The structure of neighbouring passages, in the text that they make with what lies between. */
export function joinedStructure(
  passages: readonly (Structured & { lead: string; text: string })[],
): Structure | undefined {
  let offset = -(passages[0]?.lead.length ?? 0);
  const marks = passages.flatMap(({ lead, text, page, structure }) => {
    const from = offset + lead.length;
    offset = from + text.length;
    const own = structure?.marks ?? [{ start: 0, page }];
    return own.map((mark) => ({ ...mark, start: from + mark.start }));
  });
  if (!passages.some(({ structure }) => structure)) return undefined;
  return { ...passages[0]?.structure, marks };
}

/** The row that a range lies in, if it touches just one. */
export function rowAt(table: TableRows | undefined, range: Range): Row | undefined {
  const [row, another] = table?.rows.filter((one) => overlap(one, range)) ?? [];
  return another ? undefined : row;
}

/** Each value after its headers, and the first after its groups too. An empty cell gives "". */
export function labelledCells({ columns }: Columns, { groups = [], values }: Values): string[] {
  const first = values.findIndex(Boolean);
  return values.map((value, column) => {
    const header = columns[column]?.join(" / ");
    if (!value) return "";
    if (column === 0) return `${header ? `${header}: ` : ""}${[...groups, value].join(" / ")}`;
    const own = header ? `${header}: ${value}` : value;
    return column === first && groups.length > 0 ? `${groups.join(" / ")} | ${own}` : own;
  });
}

/** One line that opens with a bar, which makes it one sentence. */
export const labelledRow = (table: Columns, row: Values) =>
  `| ${labelledCells(table, row).filter(Boolean).join(" | ")} |`;

/** A heading, and for a table its caption, and its headers where its own text leaves them out. */
export function withTableTitle(heading: string, text: string, structure?: Structure): string {
  const table = structure?.table;
  const [row] = table?.rows ?? [];
  if (!table || !row) return heading;
  const lacksHeaders = !text.includes(labelledRow(table, row));
  const headers =
    lacksHeaders && `| ${table.columns.map((path) => path.join(" / ")).join(" | ")} |`;
  return [heading, table.caption, headers].filter(Boolean).join("\n");
}

const bounded = (headers: readonly string[]) =>
  headers.slice(-MAX.headers).map((header) => clip(header, MAX.headerChars));

/** Nothing for an empty cell, or for one so long that only its row can show it. */
export function cellAt(table: Columns, row: Values, column: number): Cell | undefined {
  const value = row.values[column];
  if (!value || value.length > MAX.valueChars) return undefined;
  const labels = row.values.slice(0, table.labels).filter((label, at) => label && at !== column);
  return {
    value,
    rowHeaders: bounded([...(row.groups ?? []), ...labels]),
    columnHeaders: bounded(table.columns[column] ?? []),
    ...(table.caption && { caption: table.caption }),
  };
}

/** The column in which a row has just this cell, or -1. */
export function columnOf(table: Columns, row: Values, cell: Cell): number {
  const keyOf = (one: Cell | undefined) =>
    JSON.stringify([one?.value, one?.rowHeaders, one?.columnHeaders, one?.caption]);
  return row.values.findIndex((_, column) => keyOf(cellAt(table, row, column)) === keyOf(cell));
}

/** The words of a caption that give its table's units, such as "in thousands of dollars". */
export const unitsIn = (caption: string) => UNITS.exec(caption)?.[0];

/** A cell as a line that a person reads. It has no words of its own, and so suits any language. */
export function statementOfCell({ value, rowHeaders, columnHeaders, caption = "" }: Cell): string {
  const named = [rowHeaders, columnHeaders]
    .map((headers) => headers.map((header) => header.replace(/:$/, "")).join(", "))
    .filter(Boolean)
    .join(" — ");
  // A share, a date or a word is in no caption's thousands.
  const isAmount = /^[^\p{L}%/]*\d[^\p{L}%/]*$/u.test(value) && !OWN_UNITS.test(named);
  const units = isAmount && unitsIn(caption)?.replace(/^\p{Lu}(?=n )/u, (c) => c.toLowerCase());
  return `${named && `${named}: `}${value}${units ? ` (${units})` : ""}`;
}

const OWN_UNITS = /%|\bper ?cent|\bporcent|\bper share\b|\bpor acci[oó]n|\b(?:rate|ratio|tasa)\b/i;
