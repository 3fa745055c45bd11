// DrawingML: the text, tables, charts and diagrams that Word, Excel and PowerPoint all draw.
import type { TableCell } from "../blocks.ts";
import { Counter, numeralOf } from "../markup/numerals.ts";
import { listed, Runs, textOf, type Draft, type Paragraph } from "../markup/paragraphs.ts";
import { tableDrafts } from "../markup/tables.ts";
import {
  childOf,
  childrenOf,
  countOf,
  elementsIn,
  isOn,
  isTrue,
  textIn,
  type Element,
} from "../markup/tree.ts";
import type { Part } from "./archive.ts";
import { shown } from "./number-formats.ts";
import { boxOfBullet, inFont } from "./symbols.ts";

const MAX_LEVEL = 8;
const NUMERALS = { alphaLc: "a", alphaUc: "A", romanLc: "i", romanUc: "I" };

/** The paragraphs of a shape or a cell. A slide's body has bullets unless it says otherwise. */
export function paragraphsIn(body: Element | undefined, hasBullets = false): Paragraph[] {
  let counter = new Counter();
  return childrenOf(body, "p").flatMap((element) => {
    const own = paragraphOf(element);
    if (!own.text) return [];
    const format = childOf(element, "pPr");
    const depth = Math.min(MAX_LEVEL, countOf(format?.attributes.lvl, 0));
    const paragraph = { ...own, indent: depth + countOf(format?.attributes.marL, 0) };
    const numbering = childOf(format, "buAutoNum")?.attributes;
    if (numbering) {
      const { type = "", startAt } = numbering;
      const count =
        counter.next(depth, (at) => (at === depth ? countOf(startAt, 1) : 0))[depth] ?? 1;
      const numeral = numeralOf(
        count,
        Object.entries(NUMERALS).find(([name]) => type.startsWith(name))?.[1],
      );
      const closing = type.includes("Paren") ? ")" : ".";
      return listed(paragraph, `${type.endsWith("Both") ? "(" : ""}${numeral}${closing}`, depth);
    }
    if (depth === 0) counter = new Counter();
    const bullet = childOf(format, "buChar")?.attributes.char;
    const box = boxOfBullet(bullet ?? "", childOf(format, "buFont")?.attributes.typeface);
    if (box) return listed({ ...paragraph, text: `${box} ${paragraph.text}` }, undefined, depth);
    const isItem = bullet !== undefined || (hasBullets && !childOf(format, "buNone"));
    return isItem ? listed(paragraph, undefined, depth) : paragraph;
  });
}

function paragraphOf(element: Element): Paragraph {
  const runs = new Runs();
  for (const run of elementsIn(element, "r", "fld", "br")) {
    const format = childOf(run, "rPr");
    const { strike = "noStrike", b, baseline } = format?.attributes ?? {};
    if (strike !== "noStrike") continue;
    const fontOf = (kind: string) => childOf(format, kind)?.attributes.typeface;
    const text = inFont(textIn(childOf(run, "t")), fontOf("latin")).replace(
      /[\uF020-\uF0FF]/g,
      (symbol) => inFont(symbol, fontOf("sym")),
    );
    runs.add(run.name === "br" ? "\n" : text, {
      bold: isTrue(b),
      raised: countOf(baseline, 0) > 0,
    });
  }
  return runs.paragraph();
}

/** What a `graphicData` element draws, if it is a table, a chart or a diagram. */
export function graphicDrafts(graphic: Element | undefined, { archive, relations }: Part): Draft[] {
  const table = childOf(graphic, "tbl");
  if (table) return tableOf(table);
  const chart = archive.xml(relations.get(childOf(graphic, "chart")?.attributes["r:id"]));
  if (chart) return chartOf(childOf(chart, "chart"));
  const diagram = archive.xml(relations.get(childOf(graphic, "relIds")?.attributes.dm));
  return elementsIn(diagram, "pt").flatMap((point) => paragraphsIn(childOf(point, "t"), true));
}

function tableOf(table: Element): Draft[] {
  const hasHeader = isTrue(childOf(table, "tblPr")?.attributes.firstRow);
  const cells = childrenOf(table, "tr").flatMap((element, row) =>
    childrenOf(element, "tc").flatMap((cell, column) => {
      const { rowSpan, gridSpan, hMerge, vMerge } = cell.attributes;
      if (isTrue(hMerge) || isTrue(vMerge)) return [];
      const spans = { rowSpan: countOf(rowSpan, 1), columnSpan: countOf(gridSpan, 1) };
      const drafts = paragraphsIn(childOf(cell, "txBody"));
      return { row, column, ...spans, drafts, isHeader: hasHeader && row === 0 };
    }),
  );
  return tableDrafts(cells);
}

/** A chart keeps a copy of its figures: a row for each category, and a column for each series. */
function chartOf(chart: Element | undefined): Draft[] {
  const titleOf = (owner: Element | undefined) => {
    const title = childOf(owner, "title", "tx");
    return textOf(paragraphsIn(childOf(title, "rich"))) || textIn(elementsIn(title, "v")[0]);
  };
  const axes = elementsIn(chart, "valAx").filter((axis) => !isOn(childOf(axis, "delete")));
  const caption = [chart, ...axes].map(titleOf).filter(Boolean).join(", ");
  const rows = new Map<string, number>();
  const cells: TableCell[] = [];
  for (const [at, series] of elementsIn(chart, "ser").entries()) {
    const column = at + 1;
    cells.push({ row: 0, column, text: textIn(elementsIn(childOf(series, "tx"), "v")[0]) });
    const labels = pointsOf(childOf(series, "cat") ?? childOf(series, "xVal"));
    for (const [index, text] of pointsOf(childOf(series, "val") ?? childOf(series, "yVal"))) {
      const label = labels.get(index) ?? String(index + 1);
      const row = rows.get(`${index} ${label}`) ?? rows.size + 1;
      if (row > rows.size) cells.push({ row, column: 0, text: label });
      rows.set(`${index} ${label}`, row);
      cells.push({ row, column, text });
    }
  }
  return rows.size > 0 ? [{ kind: "table", caption, cells, headerRows: 1 }] : [];
}

/** By index. A category of several levels, such as a year and its quarter, has them all. */
function pointsOf(data: Element | undefined): Map<number, string> {
  const [pattern] = elementsIn(data, "formatCode");
  const indexOf = (point: Element) => countOf(point.attributes.idx, 0);
  const [innermost = data, ...outer] = elementsIn(data, "lvl");
  return new Map(
    elementsIn(innermost, "pt").map((point) => {
      const value = textIn(childOf(point, "v"));
      const isNumber = pattern && value.trim() && Number.isFinite(Number(value));
      const groups = outer.map((level) =>
        childrenOf(level).findLast((one) => indexOf(one) <= indexOf(point)),
      );
      const own = isNumber ? shown(Number(value), textIn(pattern)) : value;
      return [indexOf(point), [...groups.reverse().map(textIn), own].join(" ")];
    }),
  );
}
