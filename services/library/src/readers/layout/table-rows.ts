// Makes a table of lines whose cells are parted only by gaps.
import type { Line } from "./lines.ts";
import { groupsOf, quantile, runsOf, shareOf, type Rect } from "./page.ts";
import { columnsOf, entriesOf, nearestOf, type Column, type Entry } from "./table-columns.ts";
import { headerCells, headerLength, ruledLines } from "./table-headers.ts";
import { cellOf, tableOf, type Table } from "./table.ts";
import { isFigure, isUnfinished, startsSmall } from "./wording.ts";

interface BodyLine {
  readonly line: Line;
  readonly entries: readonly Entry[];
  readonly label: Entry | undefined;
  /** Its figures, outside the first column. */
  readonly figures: readonly Entry[];
  /** The distance from the line above, in sizes of type. */
  readonly step: number;
  readonly isRuledOff: boolean;
}

/** Gives nothing if the lines do not line up in columns. */
export function alignedTable(lines: readonly Line[], rules: readonly Rect[]): Table | undefined {
  const ruled = ruledLines(lines, rules);
  const length = headerLength(lines, ruled);
  const [header, body] = [lines.slice(0, length), lines.slice(length)];
  const columns = columnsOf(header, body);
  if (columns.length < 2) return undefined;

  const own = body.map((line, at): BodyLine => {
    const entries = entriesOf(line, columns);
    const step = (line.baseline - (body[at - 1]?.baseline ?? -Infinity)) / line.size;
    const label = entries.find(({ first }) => first === 0);
    const figures = entries.filter(({ first, text }) => first > 0 && isFigure(text));
    return { line, entries, label, figures, step, isRuledOff: ruled[length + at] ?? false };
  });
  const inRows = own.flatMap(({ entries }) => (entries.length > 1 ? entries : []));
  if (shareOf(inRows, ({ first, last }) => last > first) > 0.2) return undefined;

  const headers = headerCells(
    header.map((line) => entriesOf(line, columns)),
    columns,
    rules,
  );
  const depth = Math.max(0, ...headers.map(({ row, rowSpan }) => row + rowSpan));
  const cells = rowsOf(own, columns).flatMap((row, at) => {
    const entries = row.flatMap((line) => line.entries);
    // A spreadsheet prints a dash for a formula in a row that is otherwise blank.
    if (entries.length === 1 && /^[-–—]$/.test(entries[0]?.text ?? "")) return [];
    // A lone label across the table names a group of rows, wherever it is centred.
    const isTitle = entries.length === 1 && entries.every(({ first, last }) => last > first);
    const columnOf = (entry: Entry) =>
      isTitle || entry.first === 0
        ? 0
        : isFigure(entry.text)
          ? nearestOf(entry, columns)
          : entry.first;
    return [...groupsOf(entries, columnOf)].flatMap(([column, parts]) => {
      const place = {
        row: depth + at,
        column,
        rowSpan: 1,
        columnSpan: isTitle ? columns.length : 1,
      };
      return cellOf(
        place,
        parts.flatMap(({ words }) => words),
      );
    });
  });
  return tableOf(
    [...headers, ...cells],
    lines.flatMap(({ words }) => words),
    depth,
  );
}

/** Gathers the lines of each row, where its cells wrap. */
function rowsOf(lines: readonly BodyLine[], columns: readonly Column[]): BodyLine[][] {
  const bands = runsOf(lines, ({ isRuledOff }) => !isRuledOff);
  const holdsOneRow = (band: BodyLine[]) =>
    band.filter(({ figures }) => figures.length > 0).length <= 1 &&
    band.filter(({ label, entries }) => label && entries.length > 1 && !startsSmall(label.text))
      .length <= 2;
  if (bands.length > 2 && bands.every(holdsOneRow)) return bands;

  const steps = lines.slice(1).map(({ step }) => step);
  const betweenRows = lines.filter(
    ({ label, entries }, at) => at > 0 && label && entries.length > 1 && !startsSmall(label.text),
  );
  const rowStep = quantile(
    betweenRows.length > 0 ? betweenRows.map(({ step }) => step) : steps,
    0.6,
  );
  const labelEnd = columns[0]?.right ?? 0;

  return runsOf(lines, (line, before, row) => {
    if (line.isRuledOff || line.step > 1.75) return false;
    const clashes = line.figures.some(({ first }) =>
      row.some(({ figures }) => figures.some((other) => other.first === first)),
    );
    if (clashes) return false;
    // Cells of different heights are centred on each other, or a row's lines are set closer.
    if (line.step < 0.85) return true;
    // A row whose figures are centred reaches as far below them as above.
    const middle = row.find(
      ({ figures, step }, at) => at > 0 && figures.length > 0 && step < 0.85,
    )?.line;
    if (middle)
      return line.line.baseline + row[0].line.baseline - 2 * middle.baseline < 0.3 * middle.size;
    const next = lines[lines.indexOf(line) + 1];
    const opensCentred = next && next.step < 0.85 && next.figures.length > 0;
    if (opensCentred && row.some(({ figures }) => figures.length > 0)) return false;
    const label = row.findLast((own) => own.label)?.label;
    if (!line.label || !label)
      return (
        line.figures.length === 0 || !label || row.every(({ figures }) => figures.length === 0)
      );
    if (label.text.endsWith(":") || label.bold !== line.label.bold) return false;
    const isOpen = row.every(({ entries }) => entries.length === 1);
    const isLast = line.entries.length === 1;
    if (line.step < 0.87 * rowStep && (isOpen || line.figures.length === 0)) return true;
    if (isUnfinished(label.text) && (isOpen || line.figures.length === 0)) return true;
    const goesOn =
      (startsSmall(line.label.text) && !startsSmall(row[0].line.text)) ||
      /^\((?!\w\))/.test(line.label.text);
    if (goesOn) return isOpen || isLast || (line.figures.length === 0 && before.entries.length > 1);
    // A label that fills its column goes on below, unless the rows below are its group.
    const isFull = label.right + (line.label.words[0]?.right ?? 0) - line.label.left > labelEnd;
    const after = lines[lines.indexOf(line) + 1]?.label;
    const isGroup =
      after && line.label.left > label.left + 1 && Math.abs(after.left - line.label.left) < 1;
    return (
      isOpen && isFull && !isGroup && line.step < 1.35 && !label.bold && label.words.length > 2
    );
  });
}
