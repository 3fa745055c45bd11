// The visible sheets of a workbook, with their merged cells and their lists of allowed values.
import type { Element } from "@xmldom/xmldom";
import { columnOf, lettersOf, textAt, type Cell, type Table, type TableFile } from "../table.ts";
import { stylesOf, type Styles } from "./excel-styles.ts";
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

/** Excel's limit for a cell. */
const CELL_CHARS = 32_767;

interface Area {
  readonly top: number;
  readonly bottom: number;
  readonly left: number;
  readonly right: number;
}

/** Such as `B2`, `$B$2:$C$9` or `C:C`. */
function areaOf(reference: string): Area {
  const ends = reference.split(":").map((end) => /^\$?([A-Z]*)\$?(\d*)$/i.exec(end) ?? []);
  const [[, left = "", top = ""] = [], [, right = left, bottom = top] = []] = ends;
  return {
    top: Number(top),
    bottom: bottom ? Number(bottom) : Infinity,
    left: columnOf(left),
    right: right ? columnOf(right) : Infinity,
  };
}

const holds = ({ top, bottom, left, right }: Area, row: number, column: number) =>
  row >= top && row <= bottom && column >= left && column <= right;

/** Without its phonetic guides. Excel writes some characters as `_x000D_`. */
const stringOf = (item: Element | undefined) =>
  within(item, "t")
    .filter(({ parentNode }) => parentNode?.localName !== "rPh")
    .map(({ textContent }) => textContent)
    .join("")
    .replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

/** A row or a cell may leave out its place, and then follows the one before it. */
function placed(elements: Element[], placeOf: (reference: string) => number, first: number) {
  let place = first - 1;
  return new Map(
    elements.map((element) => {
      const reference = attributeOf(element, "r");
      return [(place = reference ? placeOf(reference) : place + 1), element];
    }),
  );
}

const cellsOf = (row: Element | undefined) =>
  placed(childrenOf(row, "c"), (reference) => areaOf(reference).left, 0);

interface Workbook {
  readonly file: OfficeFile;
  readonly strings: readonly string[];
  readonly styles: Styles;
  /** The values that a list's formula stands for. */
  listOf(formula: string, sheet: string): string[] | undefined;
}

function cellOf(element: Element, { strings, styles }: Workbook): Cell {
  const [type, value] = [attributeOf(element, "t"), childOf(element, "v")?.textContent ?? ""];
  const isNumber = value !== "" && (type ?? "n") === "n";
  // Excel stores 1.1 as 1.1000000000000001.
  const plain = isNumber ? String(Number(Number(value).toPrecision(15))) : value;
  const inline = type === "inlineStr" ? stringOf(childOf(element, "is")) : plain;
  return {
    text: (type === "s" ? (strings[Number(value)] ?? "") : inline).trim(),
    emphasised: styles.isEmphasised(Number(attributeOf(element, "s") ?? 0)),
    formula: childOf(element, "f") !== undefined,
  };
}

function sheetOf(name: string, root: Element, workbook: Workbook): Table {
  const elements = placed(childrenOf(childOf(root, "sheetData"), "row"), Number, 1);
  const merged = within(childOf(root, "mergeCells"), "mergeCell").map((merge) =>
    areaOf(attributeOf(merge, "ref") ?? ""),
  );
  // A list on another sheet is kept in an extension, where the same things are elements.
  const lists = [childOf(root, "dataValidations"), childOf(root, "extLst")]
    .flatMap((parent) => within(parent, "dataValidation"))
    .filter((rule) => attributeOf(rule, "type") === "list")
    .map((rule) => ({
      areas: (attributeOf(rule, "sqref") ?? childOf(rule, "sqref")?.textContent ?? "")
        .split(/\s+/)
        .filter(Boolean)
        .map(areaOf),
      formula: childOf(rule, "formula1")?.textContent?.trim() ?? "",
    }));

  /** A cell that is not stored has the style of its row, or else of its column. */
  function addCell(row: Element, number: number, column: number): Element {
    const cells = [...cellsOf(row)];
    for (const [at, cell] of cells) cell.setAttribute("r", `${lettersOf(at)}${number}`);
    const cell = add(row, "c", cells.find(([at]) => at > column)?.[1]);
    cell.setAttribute("r", `${lettersOf(column)}${number}`);
    row.removeAttribute("spans");
    const ofColumn = childrenOf(childOf(root, "cols")).find(
      (one) =>
        Number(attributeOf(one, "min")) <= column + 1 && column < Number(attributeOf(one, "max")),
    );
    const style = attributeOf(row, "s") ?? attributeOf(ofColumn, "style");
    if (style) cell.setAttribute("s", style);
    // Some readers stop at the declared extent.
    const extent = childOf(root, "dimension");
    const { bottom, right } = areaOf(attributeOf(extent, "ref") ?? "A1");
    if (column > right) extent?.setAttribute("ref", `A1:${lettersOf(column)}${bottom}`);
    return cell;
  }

  return {
    name,
    mayGrow: true,
    rows: Array.from(elements, ([number, row]) => ({
      number,
      hidden: ["1", "true"].includes(attributeOf(row, "hidden") ?? ""),
      cells: new Map(Array.from(cellsOf(row), ([at, cell]) => [at, cellOf(cell, workbook)])),
    })),
    isCovered: (row, column) =>
      merged.some((area) => holds(area, row, column) && (area.top < row || area.left < column)),
    choicesAt(row, column) {
      const list = lists.find(({ areas }) => areas.some((area) => holds(area, row, column)));
      return list && workbook.listOf(list.formula, name);
    },
    write(number, column, text, marked) {
      const row = elements.get(number);
      if (!row) return;
      const cell = cellsOf(row).get(column) ?? addCell(row, number, column);
      workbook.file.edit(root);
      const shade = marked && workbook.styles.shadedCopyOf(Number(attributeOf(cell, "s") ?? 0));
      if (shade) cell.setAttribute("s", shade);
      if (!text) return;
      childrenOf(cell).forEach(remove);
      // An inline string is never read as a formula, a number or a date.
      cell.setAttribute("t", "inlineStr");
      addText(add(cell, "is"), text.replace(/_(?=x[\dA-F]{4}_)/gi, "_x005F_").slice(0, CELL_CHARS));
    },
  };
}

export function openXlsx(bytes: Uint8Array): TableFile {
  const file = new OfficeFile(bytes);
  const path = file.relations("").get("officeDocument") ?? "xl/workbook.xml";
  const [root, relations] = [file.xml(path), file.relations(path)];
  if (root?.localName !== "workbook") throw new Error("it has no workbook");
  const sheets = new Map<string, Table>();
  const lists = new Map<string, string[] | undefined>();

  function valuesOf(formula: string, sheet: string): string[] | undefined {
    const quoted = /^"(.*)"$/s.exec(formula)?.[1];
    if (quoted !== undefined) return quoted.replaceAll('""', '"').split(",");
    const named = within(root, "definedName").find((one) => attributeOf(one, "name") === formula);
    const range = /^=?(?:'?(.+?)'?!)?([$A-Z\d]+(?::[$A-Z\d]+)?)$/i.exec(
      named?.textContent ?? formula,
    );
    if (!range) return undefined;
    const area = areaOf(range[2] ?? "");
    return sheets
      .get(range[1]?.replaceAll("''", "'") ?? sheet)
      ?.rows.flatMap((row) =>
        [...row.cells.keys()]
          .filter((at) => holds(area, row.number, at))
          .map((at) => textAt(row, at)),
      );
  }

  const workbook: Workbook = {
    file,
    strings: childrenOf(file.xml(relations.get("sharedStrings")), "si").map(stringOf),
    styles: stylesOf(file, relations.get("styles")),
    listOf(formula, sheet) {
      const key = `${sheet}!${formula}`;
      if (!lists.has(key)) {
        const values = valuesOf(formula, sheet)?.flatMap((value) => value.trim() || []);
        lists.set(key, values?.length ? values : undefined);
      }
      return lists.get(key);
    },
  };
  const tables = childrenOf(childOf(root, "sheets")).flatMap((sheet) => {
    const [name, part] = [
      attributeOf(sheet, "name") ?? "",
      relations.get(attributeOf(sheet, "id")),
    ];
    const content = file.xml(part);
    if (!content) return [];
    const table = sheetOf(name, content, workbook);
    sheets.set(name, table);
    return (attributeOf(sheet, "state") ?? "visible") === "visible" ? [table] : [];
  });
  return { tables, save: () => file.save() };
}
