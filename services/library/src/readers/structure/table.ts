import { clip } from "#runtime";
import { fold } from "#search";
import type { Box, TableBlock } from "../blocks.ts";
import { cellsIn, gridOf, kindOf, kindOfColumn, widthOf, type GridRow } from "./grid.ts";
import { headerRowsIn, headersOf } from "./headers.ts";

const MAX_TITLE_ROWS = 20;
const MAX_LABEL_COLUMNS = 3;
const MAX_GROUP_CHARS = 150;
const MAX_GROUPS = 4;
const SAMPLE_ROWS = 200;

const TOTAL = /^(?:(?:sub|grand )?-?total(?:es|s)?|suma)\b/;

export interface TableRow {
  /** Its number in the block. */
  readonly row: number;
  readonly groups: string[];
  readonly values: string[];
  readonly boxes: (Box | undefined)[];
  /** It only names the group of the rows under it. */
  readonly isGroup: boolean;
}

/** A table as a person understands it. */
export interface Table {
  /** Its caption, and the lines that stand in its first rows. */
  readonly titles: string[];
  readonly headerLines: string[][];
  /** The headers of each column, from the top. */
  readonly columns: string[][];
  /** How many of the first columns name the row. */
  readonly labels: number;
  readonly rows: TableRow[];
  /** The lines that stand in its last rows. */
  readonly notes: string[];
}

const textsOf = (row: GridRow) => cellsIn(row).map(({ text }) => text);
const isLine = (row: GridRow | undefined) => row?.[0] !== undefined && cellsIn(row).length === 1;

/** Works out what heads each value of a grid. */
export function tableOf({ cells, caption, headerRows, page }: TableBlock): Table {
  const { rows: all, numbers } = gridOf(cells);
  const width = widthOf(all);
  const wide = all.findIndex((row) => !isLine(row));
  const top = wide > MAX_TITLE_ROWS || wide === all.length - 1 ? 0 : Math.max(0, wide);
  // A title may have been marked as the header, and then nothing is known of the rows under it.
  const given =
    headerRows && (numbers.slice(top).filter((n) => n < headerRows).length || undefined);
  const first = top + (width > 1 ? headerRowsIn(all.slice(top), given) : 0);
  let last = all.length;
  while (width > 1 && last > first + 1 && isLine(all[last - 1]) && isNote(all[last - 1])) last--;

  const header = all.slice(top, first);
  const columns = headersOf(header, width, page !== undefined);
  // Printed reports repeat the header on each page.
  const repeated = new Set(
    header.filter((row) => !isLine(row)).map((row) => textsOf(row).join("|")),
  );
  const body = all
    .map((row, at) => ({ row, number: numbers[at] ?? at }))
    .slice(first, last)
    .filter(({ row }) => !repeated.has(textsOf(row).join("|")));
  const grid = body.map(({ row }) => row);
  const labels = labelColumnsIn(grid, width);
  if (labels > 1) fillDown(grid);
  const grouping = groupsOf(grid, width);
  return {
    titles: [caption ?? "", ...all.slice(0, top).flatMap(textsOf)].filter((line) => line.trim()),
    headerLines: header.map(textsOf),
    columns,
    labels,
    rows: body.map(({ row, number }, at) => {
      const { groups = [], isGroup = false } = grouping[at] ?? {};
      // A merged value belongs to each column under it, but is said once for one header.
      const isEcho = (x: number) =>
        row[x] === row[x - 1] &&
        (isGroup || row[x] === row[0] || columns[x]?.join() === columns[x - 1]?.join());
      const own = Array.from(row, (cell, x) => (isEcho(x) ? undefined : cell));
      const values = own.map((cell) => cell?.text ?? "");
      return { row: number, groups, values, boxes: own.map((cell) => cell?.box), isGroup };
    }),
    notes: all.slice(last).flatMap(textsOf),
  };
}

const isNote = ([cell]: GridRow = []) =>
  cell !== undefined && (/[.:] |\.$|^[*†]/.test(cell.text) || (cell.columnSpan ?? 1) > 1);

/** The first column, and those after it until the rows can be told apart by their words. */
function labelColumnsIn(all: readonly GridRow[], width: number): number {
  const rows = all.slice(0, SAMPLE_ROWS).filter((row) => cellsIn(row).length > 1);
  const kinds = Array.from({ length: Math.min(width, MAX_LABEL_COLUMNS) }, (_, column) =>
    kindOfColumn(rows, column),
  );
  const keys = (count: number) =>
    rows.map((row) => Array.from({ length: count }, (_, x) => row[x]?.text).join("|"));
  let count = 1;
  for (; count < Math.min(width - 1, MAX_LABEL_COLUMNS) && kinds[count] !== "number"; count++) {
    const isCode = (row: GridRow) => /^\S*\d\S*$/.test(row[0]?.text ?? "");
    const isNumbered =
      count === 1 && kinds[1] === "text" && kinds[0] !== "year" && rows.every(isCode);
    const isSpanned = rows.some((row) => row[count] && row[count] === row[count - 1]);
    const hasGaps = count === 1 && rows.filter(([label]) => !label).length >= rows.length / 4;
    const repeats = new Set(keys(count)).size < new Set(keys(count + 1)).size;
    if (!isNumbered && !hasGaps && !repeats && !(isSpanned && kinds[count] === "text")) break;
  }
  return count;
}

/** A label that is written once over a run of rows, with blanks under it, belongs to them all. */
function fillDown(rows: readonly GridRow[]): void {
  const written = rows.flatMap(([label], at) =>
    label && label !== rows[at - 1]?.[0] ? label.text : [],
  );
  if (new Set(written).size < written.length) return;
  for (const [at, row] of rows.entries()) {
    const above = rows[at - 1];
    const isLast = at === rows.length - 1;
    if (row[0] || !row[1] || !above || (isLast && TOTAL.test(fold(row[1].text)))) continue;
    if (!isLine(above) && kindOf(above[0]?.text) !== "number") row[0] = above[0];
  }
}

interface Group {
  readonly label: string;
  readonly indent: number;
  /** Its rows are indented under it, and so it ends where the indent does. */
  readonly byIndent: boolean;
  readonly hasValues: boolean;
}

/** The groups that each row is in: rows above it that have only a label, or a smaller indent. */
function groupsOf(rows: readonly GridRow[], width: number) {
  const indentAt = (at: number) => rows[at]?.[0]?.indent ?? 0;
  const lines = rows.filter(isLine).length;
  const namesGroup = (row: GridRow, at: number) => {
    const [cell, another] = cellsIn(row);
    if (!cell || another || width < 2 || at === rows.length - 1) return false;
    if (cell.text.length > MAX_GROUP_CHARS || kindOf(cell.text) === "number") return false;
    if ((cell.columnSpan ?? 1) > 1) return row[0] !== undefined || width > 2;
    if (!row[0]) return false;
    if (indentAt(at + 1) > indentAt(at)) return true;
    // Otherwise it may be a row whose cells were all left empty.
    const standsOut = cell.text.endsWith(":") || /^\P{Ll}*\p{Lu}{4}\P{Ll}*$/u.test(cell.text);
    const opens = at === 0 || isLine(rows[0]) || TOTAL.test(fold(rows[at - 1]?.[0]?.text ?? ""));
    if (width === 2) return opens && lines > 1 && !isLine(rows[at + 1]) && !cell.text.endsWith(":");
    return standsOut || opens || (lines > 1 && !isLine(rows[at + 1]));
  };

  const named = rows.map(namesGroup);
  // Of two group rows in a row, the first is over the second. It is over later ones too if the
  // table is built that way throughout.
  const isNested = named[0] === true && named[1] === true;
  const totals = rows.map((row, at) => !named[at] && TOTAL.test(fold(row[0]?.text ?? "")));

  let open: Group[] = [];
  return rows.map((row, at) => {
    const label = cellsIn(row)[0]?.text ?? "";
    const [indent, isGroup = false, isTotal] = [indentAt(at), named[at], totals[at]];
    const opensGroup = isGroup && !named[at - 1];
    const kept = isNested && !named[at + 1] && open.length > 1 ? 1 : 0;
    if (row[0] || isGroup) {
      open = open.filter(
        (group, n) => group.indent < indent || (!group.byIndent && (!opensGroup || n < kept)),
      );
    }
    // A table's one total is of all its groups.
    if (isTotal && at === rows.length - 1 && totals.indexOf(true) === at) open = [];
    const groups = open
      .filter(({ hasValues }) => !(hasValues && isTotal))
      .map((group) => group.label)
      .slice(-MAX_GROUPS);
    const byIndent = indentAt(at + 1) > indent;
    if (isGroup || (byIndent && row[0] && !isTotal)) {
      const name = clip(label.replace(/:$/, ""), MAX_GROUP_CHARS);
      open = [...open.slice(-MAX_GROUPS), { label: name, indent, byIndent, hasValues: !isGroup }];
    } else if (isTotal && open.at(-1)?.byIndent === false) open.pop();
    return { groups: isGroup ? [] : groups, isGroup };
  });
}
