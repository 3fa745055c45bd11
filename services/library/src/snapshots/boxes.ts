import { MAX_BOXES, type Cell, type PageBox } from "#contracts";
import { codePointLength, columnOf, indexOfCodePoint, labelledCells, rowAt } from "#search";
import { touching, type StoredLine, type StoredPassage } from "./snapshots.ts";

/** In code points. */
interface Stretch {
  readonly start: number;
  readonly end: number;
}

/** Where a stretch of a snapshot is printed, and where one cell of it is, if it is a table's row. */
export function boxesOf(
  passages: readonly StoredPassage[],
  span: Stretch,
  cell?: Cell,
): { boxes: PageBox[]; cell?: PageBox } {
  const { first, last } = touching(passages, span) ?? {
    first: passages.length - 1,
    last: Infinity,
  };
  // A heading's lines are kept with the passage under it.
  const near = passages.slice(first, last + 2);
  const lines = near.flatMap(({ lines: own = [] }) => own);
  const boxesIn = (stretch: Stretch) =>
    lines
      .filter(([start, end]) => start < stretch.end && stretch.start < end)
      .slice(0, MAX_BOXES)
      .map((line) => partOf(line, stretch));
  const value = cell && near[0] && valueIn(near[0], span, cell);
  const [box] = value ? boxesIn(value) : [];
  return { boxes: boxesIn(span), ...(box && { cell: box }) };
}

/** Only whole lines are measured, so a part of one is placed by its share of the characters. */
function partOf([start, end, page, x, y, width, height]: StoredLine, stretch: Stretch): PageBox {
  const shareAt = (offset: number) => Math.min(1, Math.max(0, (offset - start) / (end - start)));
  const [from, to] = [shareAt(stretch.start), shareAt(stretch.end)];
  return { page, x: x + width * from, y, width: width * (to - from), height };
}

function valueIn({ start: offset, text, structure }: StoredPassage, span: Stretch, cell: Cell) {
  const indexOf = (point: number) => indexOfCodePoint(text, Math.max(0, point - offset));
  const table = structure?.table;
  const row = rowAt(table, { start: indexOf(span.start), end: indexOf(span.end) });
  const column = table && row ? columnOf(table, row, cell) : -1;
  if (!table || !row || column < 0) return undefined;
  const through = labelledCells(table, row).slice(0, column + 1);
  const index = row.start + `| ${through.filter(Boolean).join(" | ")}`.length;
  const end = offset + codePointLength(text.slice(0, index));
  return { start: end - codePointLength(cell.value), end };
}
