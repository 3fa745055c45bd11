// The tables of a Word document, with their drop-down lists and check boxes.
import type { Element } from "@xmldom/xmldom";
import { MARK_COLOUR, type Cell, type Table, type TableFile } from "../table.ts";
import {
  add,
  addText,
  attributeOf,
  childOf,
  childrenOf,
  OfficeFile,
  remove,
  within,
} from "./office-file.ts";

const [EMPTY_BOX, TICKED_BOX] = ["☐", "☒"];
/** The properties of a cell that Word requires to come after its shading. */
const AFTER_SHADING =
  /^(?:noWrap|tcMar|textDirection|tcFitText|vAlign|hideMark|headers|cell|tcPrCh)/;

const valueOf = (element: Element | undefined) => attributeOf(element, "val");

function setValue(element: Element, name: string, value: string): void {
  element.setAttributeNS(element.namespaceURI, `${element.prefix}:${name}`, value);
}

/** Rows and cells may be wrapped in content controls. */
const unwrapped = (parent: Element | undefined, name: string): Element[] =>
  childrenOf(parent).flatMap((child) => {
    if (child.localName === "sdt") return unwrapped(childOf(child, "sdtContent"), name);
    return child.localName === name ? [child] : [];
  });

const textOf = (cell: Element) =>
  within(cell, "p")
    .map((paragraph) =>
      within(paragraph, "r")
        .flatMap((run) => childrenOf(run))
        .map(({ localName, textContent }) =>
          localName === "t" ? textContent : /^(?:tab|br)$/.test(localName ?? "") ? " " : "",
        )
        .join(""),
    )
    .join("\n")
    .trim();

function controlOf(cell: Element): Element | undefined {
  const around = cell.parentNode?.localName === "sdtContent" && cell.parentNode.parentNode;
  const controls = [...(around ? [around as Element] : []), ...within(cell, "sdt")];
  return controls.find((control) => !childOf(control, "sdtPr", "checkbox"));
}

/** The labels of a cell such as "☐ Yes ☐ No", in which nothing is ticked. */
function boxLabelsOf(cell: Element): string[] | undefined {
  const text = textOf(cell);
  if (!text.startsWith(EMPTY_BOX) || text.includes(TICKED_BOX)) return undefined;
  return text
    .split(EMPTY_BOX)
    .slice(1)
    .map((label) => label.trim());
}

function cellOf(cell: Element): Cell {
  const isBlank = childOf(controlOf(cell), "sdtPr", "showingPlcHdr") ?? boxLabelsOf(cell);
  const runs = within(cell, "r").filter((run) => childOf(run, "t"));
  const fill = attributeOf(childOf(cell, "tcPr", "shd"), "fill") ?? "auto";
  const isBold = runs.length > 0 && runs.every((run) => childOf(run, "rPr", "b"));
  return {
    text: isBlank ? "" : textOf(cell),
    emphasised: isBold || !/^(?:auto|FFFFFF)$/i.test(fill),
  };
}

/** By their first column in the table's grid. One that continues the cell above is left out. */
function cellsOf(row: Element): Map<number, Element> {
  const cells = new Map<number, Element>();
  let column = Number(valueOf(childOf(row, "trPr", "gridBefore")) ?? 0);
  for (const cell of unwrapped(row, "tc")) {
    const merge = childOf(cell, "tcPr", "vMerge");
    if (!merge || valueOf(merge) === "restart") cells.set(column, cell);
    column += Number(valueOf(childOf(cell, "tcPr", "gridSpan")) ?? 1);
  }
  return cells;
}

function shade(cell: Element): void {
  const properties = childOf(cell, "tcPr") ?? add(cell, "tcPr", childrenOf(cell)[0]);
  remove(childOf(properties, "shd"));
  const next = childrenOf(properties).find(({ localName }) => AFTER_SHADING.test(localName ?? ""));
  const shading = add(properties, "shd", next);
  for (const [name, value] of Object.entries({ val: "clear", color: "auto", fill: MARK_COLOUR }))
    setValue(shading, name, value);
}

function tick(cell: Element, box: number): void {
  let seen = 0;
  for (const text of within(cell, "t")) {
    const before = text.textContent ?? "";
    const after = before.replaceAll(EMPTY_BOX, () => (seen++ === box ? TICKED_BOX : EMPTY_BOX));
    if (after === before) continue;
    text.textContent = after;
    const control = within(cell, "sdt").find((one) => within(one, "t").includes(text));
    const state = childOf(control, "sdtPr", "checkbox", "checked");
    if (state) setValue(state, "val", "1");
  }
}

/** In the font that typing there would have, and inside the cell's control if it has one. */
function type(cell: Element, text: string): void {
  const control = controlOf(cell);
  const content = childOf(control, "sdtContent");
  const paragraph = within(content, "p")[0] ?? within(cell, "p")[0] ?? add(cell, "p");
  const parent = content && within(content, "p").length === 0 ? content : paragraph;
  remove(childOf(control, "sdtPr", "showingPlcHdr"));
  childrenOf(parent, "r").forEach(remove);
  const run = add(parent, "r");
  const font = childOf(control, "sdtPr", "rPr") ?? childOf(paragraph, "pPr", "rPr");
  if (font) run.appendChild(font.cloneNode(true));
  for (const [index, line] of text.split("\n").entries()) {
    if (index > 0) add(run, "br");
    addText(run, line);
  }
}

function tableOf(element: Element, index: number, file: OfficeFile): Table {
  const rows = unwrapped(element, "tr").map(cellsOf);
  const at = (row: number, column: number) => rows[row - 1]?.get(column);
  return {
    name: `Table ${index + 1}`,
    mayGrow: false,
    rows: rows.map((cells, n) => ({
      number: n + 1,
      cells: new Map(Array.from(cells, ([column, cell]) => [column, cellOf(cell)])),
    })),
    isCovered: (row, column) => !at(row, column),
    choicesAt(row, column) {
      const cell = at(row, column);
      const items = within(childOf(cell && controlOf(cell), "sdtPr"), "listItem")
        // Word's own first item, "Choose an item.", has no text to show.
        .flatMap((item) => attributeOf(item, "displayText") ?? []);
      const labels = items.length > 0 ? items : cell && boxLabelsOf(cell)?.filter(Boolean);
      return labels?.length ? labels : undefined;
    },
    write(row, column, text, marked) {
      const cell = at(row, column);
      if (!cell) return;
      file.edit(cell);
      if (marked) shade(cell);
      const labels = boxLabelsOf(cell);
      if (text && labels) tick(cell, labels.length === 1 ? 0 : labels.indexOf(text));
      else if (text) type(cell, text);
    },
  };
}

export function openDocx(bytes: Uint8Array): TableFile {
  const file = new OfficeFile(bytes);
  const root = file.xml(file.relations("").get("officeDocument") ?? "word/document.xml");
  if (root?.localName !== "document") throw new Error("it has no document");
  const tables = within(root, "tbl").map((table, index) => tableOf(table, index, file));
  return { tables, save: () => file.save() };
}
