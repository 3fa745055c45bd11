// The cells of a sheet that a person can see.
import { oneLine } from "#runtime";
import type { TableCell } from "../blocks.ts";
import {
  childOf,
  childrenOf,
  countOf,
  elementsIn,
  isTrue,
  parseTree,
  textIn,
  type Element,
} from "../markup/tree.ts";
import type { Archive } from "./archive.ts";
import type { ExcelCells } from "./excel-cells.ts";

const MAX_COLUMNS = 16_384;

type Place = Pick<TableCell, "row" | "column">;
const keyOf = ({ row, column }: Place) => row * MAX_COLUMNS + column;

/** The rows or the columns that are hidden. */
class Hidden {
  readonly #sorted: number[];
  readonly #all: ReadonlySet<number>;
  /** Those that hide some text. */
  readonly filled = new Set<number>();

  constructor(all: ReadonlySet<number>) {
    this.#all = all;
    this.#sorted = [...all].sort((a, b) => a - b);
  }

  /** Where a stretch is once the hidden ones are closed up, and how much is left of it. */
  seen(first: number, span: number): [first: number, span: number] {
    const start = this.#position(first);
    const left = this.#position(first + span) - start;
    if (left === 0 && this.#all.has(first)) this.filled.add(first);
    return [start, left];
  }

  #position(index: number): number {
    let [low, high] = [0, this.#sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#sorted[middle] ?? 0) < index) low = middle + 1;
      else high = middle;
    }
    return index - low;
  }
}

export function readSheet(archive: Archive, path: string, values: ExcelCells) {
  const filled = new Map<number, TableCell>();
  const hiddenRows = new Set<number>();
  let row = -1;
  const sheet = archive.xml(path, (element) => {
    if (
      element.name !== "row" ||
      element.children.some((node) => typeof node === "string" && node.trim())
    )
      return false;
    const { r, hidden, ht } = element.attributes;
    row = countOf(r, row + 2) - 1;
    if (isTrue(hidden) || Number(ht) === 0) hiddenRows.add(row);
    let column = -1;
    for (const cell of childrenOf(element, "c")) {
      column = placeOf(cell.attributes.r)?.column ?? column + 1;
      const { text, indent } = values.read(cell);
      if (text) filled.set(keyOf({ row, column }), { row, column, text, indent });
    }
    return true;
  });
  if (!sheet) throw new Error("A sheet is missing.");

  for (const box of boxesIn(archive.text(archive.relations(path).get("vmlDrawing")))) {
    const under = filled.get(keyOf(box))?.text.replace(/^(?:TRUE|FALSE)$/, "") ?? "";
    // A box with no label of its own is drawn before the cell's text.
    const texts = box.text.length === 1 ? [box.text, under] : [under, box.text];
    filled.set(keyOf(box), { ...box, text: texts.join(" ").trim() });
  }
  for (const { attributes } of childrenOf(childOf(sheet, "mergeCells"))) {
    const [first, last] = (attributes.ref ?? "").split(":").map(placeOf);
    const cell = first && filled.get(keyOf(first));
    if (!cell || !last) continue;
    const spans = { rowSpan: last.row - cell.row + 1, columnSpan: last.column - cell.column + 1 };
    filled.set(keyOf(cell), { ...cell, ...spans });
  }

  const [rows, columns] = [new Hidden(hiddenRows), new Hidden(hiddenColumnsOf(sheet))];
  const cells = uncovered([...filled.values()]).flatMap((cell): TableCell[] => {
    const [top, rowSpan] = rows.seen(cell.row, cell.rowSpan ?? 1);
    const [left, columnSpan] = columns.seen(cell.column, cell.columnSpan ?? 1);
    return rowSpan > 0 && columnSpan > 0
      ? [{ row: top, column: left, rowSpan, columnSpan, text: cell.text, indent: cell.indent }]
      : [];
  });
  return { cells, hiddenRows: rows.filled.size, hiddenColumns: columns.filled.size };
}

/** Some programs keep the old values of the cells that a merged one covers. */
function uncovered(cells: TableCell[]): TableCell[] {
  const freeFrom = new Uint32Array(MAX_COLUMNS);
  return cells
    .sort((a, b) => keyOf(a) - keyOf(b))
    .filter(({ row, column, rowSpan = 1, columnSpan = 1 }) => {
      if ((freeFrom[column] ?? 0) > row) return false;
      freeFrom.fill(row + rowSpan, column, column + columnSpan);
      return true;
    });
}

function placeOf(reference = ""): Place | undefined {
  const [, letters, digits] = /^\$?([A-Z]{1,3})\$?(\d+)$/.exec(reference) ?? [];
  if (!letters) return undefined;
  const column = Array.from(letters).reduce(
    (sum, letter) => sum * 26 + letter.charCodeAt(0) - 64,
    0,
  );
  return { row: Number(digits) - 1, column: column - 1 };
}

function hiddenColumnsOf(sheet: Element): Set<number> {
  const hidden = new Set<number>();
  for (const { attributes } of childrenOf(childOf(sheet, "cols"))) {
    if (!isTrue(attributes.hidden) && Number(attributes.width) !== 0) continue;
    const last = Math.min(MAX_COLUMNS, countOf(attributes.max, 0));
    for (let column = countOf(attributes.min, 1); column <= last; column++) hidden.add(column - 1);
  }
  return hidden;
}

/** Check boxes float over the sheet. Each belongs to the cell at its left edge, halfway down. */
function boxesIn(drawing = ""): TableCell[] {
  // Excel leaves tags open in this part, as HTML may.
  const closed = drawing.replace(/<([\w:]+)([^<>]*)\/>/g, "<$1$2></$1>");
  return elementsIn(parseTree(closed, { html: true }), "v:shape").flatMap((shape) => {
    const control = childOf(shape, "x:clientdata");
    const isBox = /^(?:Checkbox|Radio)$/.test(control?.attributes.objecttype ?? "");
    if (!isBox || /visibility:\s*hidden/.test(shape.attributes.style ?? "")) return [];
    const anchor = textIn(childOf(control, "x:anchor")).split(",").map(Number);
    const [column = 0, , top = 0, down = 0, , , bottom = 0, below = 0] = anchor;
    // Offsets are in pixels, and a row is usually 20 high.
    const middle = (top + Math.min(down / 20, 0.99) + bottom + Math.min(below / 20, 0.99)) / 2;
    const box = textIn(childOf(control, "x:checked")).trim() === "1" ? "☒" : "☐";
    const text = oneLine(`${box} ${textIn(childOf(shape, "v:textbox"))}`);
    return { row: Math.floor(middle) || 0, column: column || 0, text };
  });
}
