// Finds the header of a table that has no grid, and the columns that each label stands over.
import type { Line } from "./lines.ts";
import { around, centreOf, isAcross, middleOf, overlapOf, quantile, widthOf } from "./page.ts";
import type { Rect } from "./page.ts";
import type { Column, Entry } from "./table-columns.ts";
import { cellOf, type Cell } from "./table.ts";
import { isValue, startsSmall } from "./wording.ts";

const MAX_HEADER_LINES = 9;

export const rulesBetween = (upper: Rect, lower: Rect, rules: readonly Rect[]) =>
  rules.filter(
    (rule) =>
      isAcross(rule) && middleOf(rule) > middleOf(upper) && middleOf(rule) < middleOf(lower),
  );

/** Whether a rule as wide as the table runs above each line. */
export function ruledLines(lines: readonly Line[], rules: readonly Rect[]): boolean[] {
  const bounds = around(lines);
  return lines.map((line, at) => {
    const between = rulesBetween(lines[at - 1] ?? line, line, rules);
    const covered = between.reduce((sum, rule) => sum + Math.max(0, overlapOf(rule, bounds)), 0);
    return covered > 0.8 * widthOf(bounds) && around(between).left < bounds.left + 2 * line.size;
  });
}

/** How many of the first lines are the header, or 0 if nothing shows it. */
export function headerLength(lines: readonly Line[], ruled: readonly boolean[]): number {
  const rows = lines.filter(({ phrases }) => phrases.length > 1);
  const firstColumnEnd = quantile(rows.map(({ phrases }) => phrases[0].right));
  const hasLabel = (line: Line) => line.left < firstColumnEnd;
  const hasValues = (line: Line) =>
    line.phrases.slice(Number(hasLabel(line))).some(({ text }) => isValue(text));
  const isRow = (line: Line) => hasLabel(line) && line.phrases.length > 1;
  const top = lines.slice(0, MAX_HEADER_LINES + 1);

  const firstWide = top.findIndex(({ phrases }) => phrases.length > 1);
  const rule = top.findIndex((_, at) => at > firstWide && ruled[at]);
  let data = top.findIndex((line) => hasLabel(line) && hasValues(line));
  const plain = top.findIndex((line, at) => at > firstWide && !line.bold);
  const bold = top[firstWide]?.bold && plain > 0 ? plain : 0;
  if (data < 0) return rule > 0 && rule <= 4 ? rule : bold;
  // Figures in the last line above the rule are labels, such as ranges of age.
  if (rule === data + 1 && (data > 0 || bold || !ruled[rule + 1])) return rule;
  if (data === 0) return bold === 1 ? 1 : 0;

  // Rows of words may come before the first row of figures.
  const labelled = top.slice(0, data).filter((line) => isRow(line) && !startsSmall(line.text));
  const step = (at: number) => (lines[at]?.baseline ?? 0) - (lines[at - 1]?.baseline ?? 0);
  const second = labelled[1] ? top.indexOf(labelled[1]) : 0;
  const isSet =
    ruled[second] || bold === second || (rule < 0 && !bold && step(second) > 0.95 * step(data + 1));
  if (second && isSet && !/^[([]/.test(labelled[1]?.text ?? "")) data = second;

  let end = data;
  for (let line; (line = top[end - 1]) && end > firstWide + 1; end--) {
    const isLabel = line.phrases.length === 1 && hasLabel(line);
    if (!isLabel && !(hasValues(line) && step(end) < line.size)) break;
  }
  const closing = top.findIndex((_, at) => at >= end && at <= data && ruled[at]);
  return closing > 0 ? closing : end;
}

interface Label {
  readonly entries: Entry[];
  readonly row: number;
  readonly first: number;
  readonly last: number;
}

/** A label that wraps becomes one cell, and one that stands over others spans them. */
export function headerCells(
  lines: readonly Entry[][],
  columns: readonly Column[],
  rules: readonly Rect[],
): Cell[] {
  for (let at = lines.length - 1; at >= 0; at--) {
    const line = lines[at] ?? [];
    const below = lines.slice(at + 1).flat();
    for (const entry of line) Object.assign(entry, spanOf(entry, line, below, columns, rules));
  }
  const labels: Label[] = [];
  for (const entry of lines.flat()) {
    const { first, last } = entry;
    const over = labels.filter((label) => label.first <= last && label.last >= first);
    const nearest = over.at(-1);
    const upper = nearest?.entries.at(-1);
    const isParted =
      upper && rulesBetween(upper, entry, rules).some((rule) => overlapOf(rule, entry) > 0);
    if (nearest?.first === first && nearest.last === last && !isParted) nearest.entries.push(entry);
    else
      labels.push({
        entries: [entry],
        row: Math.max(-1, ...over.map(({ row }) => row)) + 1,
        first,
        last,
      });
  }
  const depth = Math.max(...labels.map(({ row }) => row)) + 1;
  return labels.flatMap(({ entries, row, first, last }) => {
    const isLowest = !labels.some(
      (other) => other.row > row && other.first <= last && other.last >= first,
    );
    const place = {
      row,
      column: first,
      rowSpan: isLowest ? depth - row : 1,
      columnSpan: last - first + 1,
    };
    return cellOf(
      place,
      entries.flatMap(({ words }) => words),
    );
  });
}

type Span = Pick<Entry, "first" | "last">;

function spanOf(
  entry: Entry,
  line: readonly Entry[],
  below: readonly Entry[],
  columns: readonly Column[],
  rules: readonly Rect[],
): Span {
  const own = { first: entry.first, last: entry.last };
  if (own.last === 0) return own;
  const others = line.filter((other) => other !== entry);
  const isFree = ({ first, last }: Span) =>
    others.every((other) => other.last < first || other.first > last);
  const spanUnder = (stretch: Column): Span => ({
    first: columns.findIndex((column) => centreOf(column) > stretch.left),
    last: columns.findLastIndex((column) => centreOf(column) < stretch.right),
  });
  const fits = (span: Span) =>
    span.first > 0 &&
    span.first <= span.last &&
    span.first <= own.last &&
    span.last >= own.first &&
    isFree(span);

  // The rule below a label, cut at any upright rules beside it, shows its columns.
  const next = below.find((other) => other.top > middleOf(entry));
  const lower = next ?? { ...entry, top: entry.bottom, bottom: entry.bottom + entry.size };
  const underline = rulesBetween(entry, lower, rules).find(
    (rule) => overlapOf(rule, entry) > 0.7 * widthOf(entry),
  );
  if (underline) {
    const walls = rules
      .filter(
        (rule) => !isAcross(rule) && rule.top < middleOf(entry) && rule.bottom > middleOf(entry),
      )
      .map(centreOf);
    const left = Math.max(underline.left, ...walls.filter((x) => x < centreOf(entry)));
    const span = spanUnder({
      left,
      right: Math.min(underline.right, ...walls.filter((x) => x > centreOf(entry))),
    });
    if (fits(span) && (next || span.last - span.first <= own.last - own.first)) return span;
  }
  if (!next) return own;

  const under = below.find((other) => other.first <= own.last && other.last >= own.first);
  const centred = (span: Span) => {
    const parts = [
      ...columns.slice(span.first, span.last + 1),
      ...below.filter(({ first, last }) => first >= span.first && last <= span.last),
    ];
    return Math.abs(
      centreOf({
        left: Math.min(...parts.map(({ left }) => left)),
        right: Math.max(...parts.map(({ right }) => right)),
      }) - centreOf(entry),
    );
  };
  // The first line of a label that wraps over several columns has the span of the second.
  const isTight = under && !underline && under.baseline - entry.baseline < 1.45 * entry.size;
  if (
    isTight &&
    under.last > under.first &&
    isFree(under) &&
    centred(under) < entry.size &&
    own.first >= under.first &&
    own.last <= under.last
  ) {
    return { first: under.first, last: under.last };
  }

  // Labels that repeat, such as "2022 2023 2022 2023", form the groups.
  const texts = columns.map((_, at) =>
    below
      .filter(({ first, last }) => first === at && last === at)
      .map(({ text }) => text)
      .join(" "),
  );
  const group = repeatsIn(texts).find(({ first, last }) => first <= own.first && last >= own.last);
  const isUnique = others.length > 0 && others.every(({ text }) => text !== entry.text);
  if (group && isUnique && fits(group)) return group;

  const isAligned =
    under &&
    [under.left - entry.left, under.right - entry.right, centreOf(under) - centreOf(entry)].some(
      (offset) => Math.abs(offset) < 0.3 * entry.size,
    );
  if (
    isTight &&
    isAligned &&
    under.first === under.last &&
    !below.some(
      (other) =>
        other !== under && other.baseline === under.baseline && overlapOf(other, entry) > 0,
    )
  ) {
    return { first: under.first, last: under.last };
  }

  // Otherwise it is centred over as many columns as it can be.
  let best = own;
  for (let first = own.first; first >= Math.max(1, own.first - 12); first--) {
    for (let last = own.last; last < Math.min(columns.length, own.last + 13); last++) {
      const span = { first, last };
      const cuts = below.some(
        (other) =>
          (other.first < first && other.last >= first) ||
          (other.first <= last && other.last > last),
      );
      const hasLabels = [first, last].every((at) =>
        below.some((other) => other.first <= at && other.last >= at),
      );
      const isWider = last - first > best.last - best.first;
      if (isWider && hasLabels && !cuts && isFree(span) && centred(span) < 1.5 * entry.size)
        best = span;
    }
  }
  return best;
}

/** The runs of two or more labels that come again. */
function repeatsIn(texts: readonly string[]): Span[] {
  for (let length = 2; length <= texts.length / 2; length++) {
    const keyAt = (at: number) =>
      at + length <= texts.length ? texts.slice(at, at + length).join("\n") : "";
    for (let start = 1; start + 2 * length <= texts.length; start++) {
      const labels = texts.slice(start, start + length);
      if (labels.includes("") || new Set(labels).size < length) continue;
      const starts = texts.flatMap((_, at) => (keyAt(at) === keyAt(start) ? at : []));
      if (starts.length < 2) continue;
      // The run goes on for as long as its repeats agree.
      let full = length;
      const [a = 0, b = 0] = starts;
      while (a + full < b && texts[a + full] === texts[b + full]) full++;
      return starts.map((first) => ({ first, last: Math.min(first + full, texts.length) - 1 }));
    }
  }
  return [];
}
