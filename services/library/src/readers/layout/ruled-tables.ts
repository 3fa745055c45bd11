// Finds the tables whose cells are drawn.
import { linesOf, type Line } from "./lines.ts";
import { around, centreOf, groupsOf, holdsCentre, isAcross, middleOf } from "./page.ts";
import { runsOf, shareOf, widthOf, type Rect, type Word } from "./page.ts";
import { alignedTable } from "./table-rows.ts";
import { cellOf, tableOf, type Cell, type Place, type Table } from "./table.ts";
import { isFigure, isValue, startsSmall } from "./wording.ts";

/** Rules this near to each other meet, or are one. */
const SLACK = 2.5;
const MAX_RULES = 1_500;
/** A box with more lines of text is the frame of a page's column. */
const MAX_CELL_LINES = 30;

const flipped = ({ left, top, right, bottom }: Rect): Rect => ({
  left: top,
  top: left,
  right: bottom,
  bottom: right,
});

/** Joins the pieces in which a line was drawn. */
export function wholeRules(rules: readonly Rect[]): Rect[] {
  const joined = (pieces: Rect[]) =>
    runsOf(
      pieces.sort((a, b) => middleOf(a) - middleOf(b)),
      (piece, _, [first]) => middleOf(piece) - middleOf(first) < 1.5,
    ).flatMap((level) => {
      let right = -Infinity;
      return runsOf(
        level.sort((a, b) => a.left - b.left),
        (piece, before) => piece.left - (right = Math.max(right, before.right)) < SLACK,
      ).map(around);
    });
  const upright = rules.filter((rule) => !isAcross(rule));
  return [...joined(rules.filter(isAcross)), ...joined(upright.map(flipped)).map(flipped)];
}

/** Each table, with the words that it takes from the page. */
export function ruledTables(words: readonly Word[], rules: readonly Rect[]) {
  const taken = new Set<Word>();
  // A table inside a frame comes before the frame.
  const frames = framesOf(rules).sort((a, b) => widthOf(around(a)) - widthOf(around(b)));
  const tables = frames.flatMap((frame) => {
    const bounds = around(frame);
    const inside = words.filter((word) => holdsCentre(bounds, word) && !taken.has(word));
    const found = inside.length > 1 ? tableIn(frame, inside, rules) : undefined;
    for (const word of found?.words ?? []) taken.add(word);
    return found?.table ?? [];
  });
  return { tables, taken };
}

/** The sets of rules that touch each other. */
function framesOf(rules: readonly Rect[]): Rect[][] {
  if (rules.length > MAX_RULES) return [];
  const meets = (a: Rect, b: Rect) =>
    a.left < b.right + SLACK &&
    b.left < a.right + SLACK &&
    a.top < b.bottom + SLACK &&
    b.top < a.bottom + SLACK;
  const left = new Set(rules);
  const frames: Rect[][] = [];
  for (const first of left) {
    const frame = [first];
    left.delete(first);
    for (const rule of frame) {
      for (const other of left) if (meets(rule, other) && left.delete(other)) frame.push(other);
    }
    if (frame.filter(isAcross).length > 1 && !frame.every(isAcross)) frames.push(frame);
  }
  return frames;
}

const stopsOf = (values: number[]) =>
  runsOf(
    values.sort((a, b) => a - b),
    (value, _, [first]) => value - first < 2 * SLACK,
  ).map((run) => (run[0] + (run.at(-1) ?? run[0])) / 2);

/** Where the rules of a frame stand. */
type Stops = Record<"xs" | "ys", readonly number[]>;

const indexIn = (stops: readonly number[], value: number) =>
  Math.max(
    0,
    stops.slice(0, -1).findLastIndex((stop) => stop <= value),
  );

interface Room extends Place {
  readonly words: Word[];
}

/** Cuts a frame along its rules. Where a rule is missing, a cell goes on. */
function roomsIn(frame: readonly Rect[], words: readonly Word[]) {
  const bounds = around(frame);
  const [across, upright] = [
    frame.filter(isAcross),
    frame.filter((rule) => !isAcross(rule)).map(flipped),
  ];
  const xs = stopsOf([bounds.left, bounds.right, ...upright.map(middleOf)]);
  const ys = stopsOf([bounds.top, bounds.bottom, ...across.map(middleOf)]);
  const isDrawn = (rules: Rect[], at = 0, from = 0, to = 0) =>
    rules.some(
      (rule) =>
        Math.abs(middleOf(rule) - at) < 2 * SLACK &&
        rule.left < (from + to) / 2 &&
        rule.right > (from + to) / 2,
    );
  const grid: Room[][] = ys.map(() => []);
  for (let row = 0; row < ys.length - 1; row++) {
    for (let column = 0; column < xs.length - 1; column++) {
      if (grid[row]?.[column]) continue;
      let [right, bottom] = [column + 1, row + 1];
      while (
        right < xs.length - 1 &&
        !grid[row]?.[right] &&
        !isDrawn(upright, xs[right], ys[row], ys[row + 1])
      )
        right++;
      const columns = Array.from({ length: right - column }, (_, at) => column + at);
      const isClosed = (y: number) =>
        columns.some(
          (x) =>
            isDrawn(across, ys[y], xs[x], xs[x + 1]) ||
            (x > column && isDrawn(upright, xs[x], ys[y], ys[y + 1])),
        );
      while (bottom < ys.length - 1 && !isClosed(bottom)) bottom++;
      const room = { row, column, rowSpan: bottom - row, columnSpan: right - column, words: [] };
      for (const own of grid.slice(row, bottom)) for (const x of columns) own[x] = room;
    }
  }
  for (const word of words)
    grid[indexIn(ys, middleOf(word))]?.[indexIn(xs, centreOf(word))]?.words.push(word);
  return { rooms: [...new Set(grid.flat())], xs, ys };
}

/** Where rules are left out, the words may still show that a room holds several cells. */
function partsOf(room: Room, { xs, ys }: Stops, all: readonly Word[]): Room[] {
  if (room.rowSpan < 3 && room.columnSpan < 2) return [room];
  const lines = linesOf(room.words);
  const phrases = lines.length === 1 ? (lines[0]?.phrases ?? []) : [];
  if (phrases.length > 1 && phrases.length <= room.columnSpan) {
    const columns = Array.from({ length: room.columnSpan }, (_, at) => room.column + at);
    const isEven = room.columnSpan % phrases.length === 0;
    const nearest = (column: number) => {
      const centre = ((xs[column] ?? 0) + (xs[column + 1] ?? 0)) / 2;
      const distances = phrases.map((phrase) => Math.abs(centreOf(phrase) - centre));
      return distances.indexOf(Math.min(...distances));
    };
    const evenly = (column: number) =>
      Math.floor(((column - room.column) * phrases.length) / room.columnSpan);
    const fitsEvenly =
      isEven && phrases.every((phrase, at) => evenly(indexIn(xs, centreOf(phrase))) === at);
    const spans = [...groupsOf(columns, fitsEvenly ? evenly : nearest).values()];
    if (spans.length < phrases.length) return [room];
    return spans.map((span, at) => ({
      ...room,
      column: span[0] ?? 0,
      columnSpan: span.length,
      words: [...(phrases[at]?.words ?? [])],
    }));
  }
  const rows = groupsOf(room.words, (word) => indexIn(ys, middleOf(word)));
  const others = all.filter(
    (word) =>
      word.left > (xs[room.column + room.columnSpan] ?? 0) || word.right < (xs[room.column] ?? 0),
  );
  const isRow = (line: Line) =>
    !startsSmall(line.text) &&
    others.some(({ baseline }) => Math.abs(baseline - line.baseline) < 0.2 * line.size);
  const isStacked =
    rows.size >= Math.max(3, 0.8 * room.rowSpan) &&
    room.row + room.rowSpan > 3 &&
    shareOf(lines, isRow) > 0.7;
  return isStacked
    ? [...rows].map(([row, words]) => ({ ...room, row, rowSpan: 1, words }))
    : [room];
}

function tableIn(frame: readonly Rect[], inside: readonly Word[], rules: readonly Rect[]) {
  const { rooms: all, ...stops } = roomsIn(frame, inside);
  const rows = [...groupsOf(all, ({ row }) => row).values()];
  // A title above the cells, and notes below them, may share their frame.
  const isDivided = (row: Room[]) => row.length > 1 || (row[0]?.column ?? 0) > 0;
  const [first, last] = [rows.findIndex(isDivided), rows.findLastIndex(isDivided)];
  if (first < 0) return undefined;
  const rooms = rows
    .slice(first, last + 1)
    .flat()
    .flatMap((room) => partsOf(room, stops, inside));
  const filled = rooms.filter((room) => room.words.length > 0);
  const words = filled.flatMap((room) => room.words);
  const lines = new Map(filled.map((room) => [room, linesOf(room.words)]));
  const above = rows.slice(0, first).flatMap((row) => row.flatMap((room) => room.words));
  const titleLines = linesOf(above);
  const title = titleLines.length <= 5 ? titleLines.map(({ text }) => text).join(" ") : "";

  let table: Table | undefined;
  if (hidesCells(lines)) table = alignedTable(linesOf(words, rules), rules);
  else {
    const cells = filled.flatMap(({ words: own, ...place }) => cellOf(place, own));
    const isFrame =
      [...lines.values()].some(({ length }) => length > MAX_CELL_LINES) && last - first < 2;
    if (!isFrame && isTable(cells, rooms.length)) table = tableOf(cells, words);
  }
  return table && { table: { ...table, title }, words: title ? [...words, ...above] : words };
}

/** Whether the rules part only groups of rows or of columns. */
function hidesCells(lines: ReadonlyMap<Room, readonly Line[]>): boolean {
  const rooms = [...lines];
  const isWide = ({ phrases }: Line) =>
    phrases.filter(({ text }) => isValue(text) && text.length > 1).length > 1;
  if (shareOf(rooms, ([, own]) => own.some(isWide)) > 0.2) return true;
  return [...groupsOf(rooms, ([room]) => room.row).values()].some((row) => {
    if (restartsTogether(row.map(([, own]) => own))) return true;
    const counts = row.map(([, own]) => own.filter(({ text }) => isFigure(text)).length);
    const most = Math.max(...counts.slice(1));
    const labels = row[0]?.[1] ?? [];
    const starts = labels.filter(({ text }) => !/^[\p{Ll}(]/u.test(text)).length;
    const isStacked = counts.filter((count) => count === most).length > 1 || most > 2;
    const isAlone = row[0]?.[0].rowSpan === 1;
    return (
      most > 1 &&
      isStacked &&
      isAlone &&
      starts >= Math.min(most, 3) &&
      (most > 2 || rooms.length < 4 * row.length)
    );
  });
}

/** Whether a new label and new text beside it follow a blank that runs across a whole row. */
function restartsTogether([labels = [], ...others]: readonly (readonly Line[])[]): boolean {
  const isLevel = (a: Line, b: Line) => Math.abs(a.baseline - b.baseline) < 0.2 * a.size;
  const opens = (line: Line, before: Line | undefined) =>
    before !== undefined && line.top - before.bottom > 0.8 * line.size && !startsSmall(line.text);
  return (
    others.length > 0 &&
    labels.some(
      (label, at) =>
        opens(label, labels[at - 1]) &&
        others.every((lines) =>
          lines.some((line, n) => isLevel(line, label) && opens(line, lines[n - 1])),
        ),
    )
  );
}

/** The grid of a chart is nearly empty. */
function isTable(cells: readonly Cell[], rooms: number): boolean {
  const rows = [...groupsOf(cells, ({ row }) => row).values()];
  const wide = rows.filter((row) => row.length > 1).length;
  return wide >= 1 && rows.length >= 2 && cells.length >= Math.max(4, 0.25 * rooms);
}
