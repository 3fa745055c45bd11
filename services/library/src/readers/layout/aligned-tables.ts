// Finds the tables that have few rules or none, among the lines of a region.
import type { Line, Phrase } from "./lines.ts";
import { around, centreOf, groupsOf, overlapOf, quantile, shareOf, widthOf } from "./page.ts";
import type { Rect } from "./page.ts";
import { ruledLines, rulesBetween } from "./table-headers.ts";
import { alignedTable } from "./table-rows.ts";
import type { Table } from "./table.ts";
import { endsSentence, givesUnits, isFigure, isNumbering, isValue } from "./wording.ts";
import { opensCaption, opensFigure, startsSmall } from "./wording.ts";

const MAX_LONE_LINES = 12;

const isWide = (line: Line) => line.phrases.length > 1;
const isTitle = ({ text }: Line) => opensCaption(text) || opensFigure(text);
const gapOf = (upper: Line, lower: Line) => (lower.top - upper.bottom) / lower.size;
const valuesIn = (line: Line) => line.phrases.slice(1).filter(({ text }) => isValue(text));

/** The lines in order, with each table in place of its own. */
export function withAlignedTables(
  lines: readonly Line[],
  rules: readonly Rect[],
): (Line | Table)[] {
  const parts: (Line | Table)[] = [];
  let done = 0;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at];
    if (!line || !isWide(line) || isTitle(line)) continue;
    const end = endOf(lines, at);
    const start = startOf(lines, done, at, end, rules);
    const own = lines.slice(start, end);
    const table =
      own.filter(isWide).length > 1 && !isContents(own) ? alignedTable(own, rules) : undefined;
    if (table && isTable(table, own, rules, lines[start - 1])) {
      parts.push(...lines.slice(done, start), table);
      [done, at] = [end, end - 1];
    } else if (end - at > 40 || isContents(own) || (table && isChart(table))) at = end - 1;
  }
  return [...parts, ...lines.slice(done)];
}

/** Whether each gap of the line with fewer phrases meets a gap of the other. */
function linesUp(a: Line, b: Line): boolean {
  const gapsOf = ({ phrases }: Line) =>
    phrases.slice(1).map((phrase, at) => ({ left: phrases[at]?.right ?? 0, right: phrase.left }));
  const [few, many] = a.phrases.length <= b.phrases.length ? [a, b] : [b, a];
  const isOpen = (gap: Pick<Rect, "left" | "right">) =>
    !many.phrases.some(({ left, right }) => left <= gap.left && right >= gap.right);
  return overlapOf(a, b) > 0 && shareOf(gapsOf(few), isOpen) >= 0.5;
}

/** Where the rows that begin at a line end. */
function endOf(lines: readonly Line[], start: number): number {
  const rows = lines.slice(start, start + 1);
  let end = start + 1;
  for (let at = end; at < lines.length && at - end < MAX_LONE_LINES; at++) {
    const [line, before, row] = [lines[at], lines[at - 1], rows.at(-1)];
    if (!line || !before || !row || isTitle(line)) break;
    const gap = gapOf(before, line);
    if (isWide(line)) {
      const isAlike =
        line.phrases.length > 2 &&
        line.phrases.length >= row.phrases.length - 1 &&
        valuesIn(line).length > 1;
      if (gap > (isAlike ? 8 : 3) || !rows.slice(-3).some((other) => linesUp(other, line))) break;
      if (opensAnother(line, rows, at > end || gap > 1)) break;
      rows.push(line);
      end = at + 1;
      continue;
    }
    const second = Math.min(...rows.slice(-5).map(({ phrases }) => phrases[1]?.left ?? Infinity));
    const isLabel =
      line.left < second - line.size &&
      line.left < quantile(rows.map(({ phrases }) => phrases[0].right)) + line.size;
    const crosses = isLabel && line.right > second + line.size;
    if (gap > 3.5 || line.size > 1.25 * row.size) break;
    // Prose runs over the columns for line after line, which a group's label does not.
    if (
      crosses &&
      (at > end || line.text.endsWith(".") || widthOf(line) > 0.85 * widthOf(around(rows)))
    )
      break;
    // The last row's cells may wrap too.
    const wraps = isLabel ? startsSmall(line.text) || gap < 0 : !isFigure(line.text) || gap < 0;
    if (at === end && gap < 0.5 && !crosses && wraps && line.size > 0.9 * row.size) end = at + 1;
  }
  return end;
}

/** A header that stands apart, over columns that held figures, belongs to another table. */
function opensAnother(line: Line, rows: readonly Line[], isApart: boolean): boolean {
  const above = rows.slice(-2).map(valuesIn);
  if (!isApart || rows.length < 3 || above.some(({ length }) => length === 0)) return false;
  const isOverValues = (phrase: Phrase) =>
    above.flat().some((value) => overlapOf(value, phrase) > 0);
  return (
    valuesIn(line).length === 0 &&
    line.phrases.some(
      (phrase, at) =>
        (at > 0 || line.left > (rows.at(-1)?.phrases[0].right ?? 0)) && isOverValues(phrase),
    )
  );
}

/** Takes in the lone labels that stand over the first wide line. */
function startOf(
  lines: readonly Line[],
  limit: number,
  first: number,
  end: number,
  rules: readonly Rect[],
): number {
  const rows = lines.slice(first, end).filter(isWide);
  const bounds = around(rows);
  const labelEnd = quantile(
    rows.map(({ phrases }) => phrases[0].right),
    0.4,
  );
  let start = first;
  for (; start > Math.max(limit, first - 4); start--) {
    const [line, below] = [lines[start - 1], lines[start]];
    if (!line || !below || isTitle(line) || isWide(line) || gapOf(line, below) > 1.3) break;
    const isUnderRule = rulesBetween(
      { ...line, top: line.top - 1.5 * line.size, bottom: line.top },
      line,
      rules,
    ).some((rule) => widthOf(rule) > 0.8 * widthOf(bounds));
    const isCentred = Math.abs(centreOf(line) - centreOf(bounds)) < 1.5 * line.size;
    const isOutside = line.left < labelEnd || line.right > bounds.right + 2 * line.size;
    const isCutOff = ruledLines([line, ...lines.slice(start, end)], rules)[1];
    if (isOutside || line.size > 1.15 * below.size || line.text.endsWith(".")) break;
    if (!isUnderRule && (isCentred || isCutOff || (givesUnits(line.text) && start === first)))
      break;
  }
  return start;
}

/** Titles with page numbers that only grow. */
export function isContents(lines: readonly Line[]): boolean {
  const rows = lines.filter(isWide);
  const pages = rows.flatMap(({ phrases }) => {
    const [last = "", title = ""] = [phrases.at(-1)?.text, phrases.at(-2)?.text];
    return phrases.length <= 3 && /^\d{1,3}$/.test(last) && /\p{L}{3}/u.test(title)
      ? Number(last)
      : [];
  });
  const grows = pages.every((page, at) => page >= (pages[at - 1] ?? 0));
  const isNumbered =
    shareOf(
      rows,
      ({ words }) => isNumbering(words[0]?.text ?? "") || /^\d\d?$/.test(words[0]?.text ?? ""),
    ) > 0.5;
  const isLed = shareOf(rows, ({ hasLeader }) => hasLeader) > 0.5;
  return (
    pages.length >= Math.max(3, 0.7 * rows.length) &&
    grows &&
    (isLed || (isNumbered && pages.length > 4))
  );
}

function isTable(
  table: Table,
  lines: readonly Line[],
  rules: readonly Rect[],
  above?: Line,
): boolean {
  const { cells, headerRows = 0 } = table;
  const rows = [...groupsOf(cells, ({ row }) => row).values()];
  const full = rows.filter((row) => row.length > 1);
  const width = Math.max(...cells.map(({ column }) => column)) + 1;
  const body = cells.filter(({ row }) => row >= headerRows);
  const values = shareOf(
    body.filter(({ column }) => column > 0),
    ({ text }) => isFigure(text),
  );
  const isDense =
    full.flat().length >= 0.45 * full.length * width && full.length >= 0.4 * rows.length;
  const hasWords = cells.some(({ text }) => /\p{L}{2}/u.test(text));
  if (full.length < 2 || !isDense || !hasWords || isChart(table)) return false;
  const isFramed =
    ruledLines(lines, rules).some(Boolean) || (above !== undefined && isTitle(above));
  const isHeaded = headerRows > 0 && (isFramed || values > 0.5 || lines[0]?.bold === true);
  // Labels with their values are a form, and numbers with their texts a list.
  const labels = body.filter(({ column }) => column === 0);
  if (
    !isHeaded &&
    shareOf(labels, ({ text }) => text.endsWith(":") || (width === 2 && isNumbering(text))) > 0.5
  )
    return false;
  if (!isHeaded && shareOf(cells, ({ text }) => /^[☐☒•]/.test(text)) > 0.4) return false;
  if (width > 2) return full.length > 2 || isHeaded || values > 0.7;
  const isProse = shareOf(labels, ({ text }) => endsSentence(text)) > 0.5;
  return full.length > 2 && !isProse && (isHeaded || isFramed || values > 0.8);
}

/** The figures up a chart's side fall by equal steps, and little else stands on their lines. */
function isChart({ cells, headerRows }: Table): boolean {
  const axis = cells
    .filter(({ column, text }) => column === 0 && isValue(text))
    .map(({ text }) => Number(text.replace(/[^\d.-]/g, "")));
  const steps = axis.slice(1).map((value, at) => (axis[at] ?? 0) - value);
  const step = quantile(steps);
  const isEven = shareOf(steps, (own) => Math.abs(own - step) < step / 100) > 0.7;
  const width = Math.max(...cells.map(({ column }) => column)) + 1;
  return steps.length >= 3 && isEven && (!headerRows || cells.length < 0.7 * width * axis.length);
}
