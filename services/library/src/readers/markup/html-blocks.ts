import { oneLine } from "#runtime";
import { numeralOf } from "./numerals.ts";
import { isFilled, listed, Runs, textOf, type Draft } from "./paragraphs.ts";
import { tableDrafts, type DraftCell } from "./tables.ts";
import {
  childOf,
  childrenOf,
  countOf,
  elementsIn,
  textIn,
  type Element,
  type Node,
} from "./tree.ts";

const MAX_SPAN = 1_000;
const UNSEEN = /^(?:title|script|style|template|svg|noscript|iframe|object|datalist)$/;
const BLOCK =
  /^(?:p|div|h[1-6]|li|[oud]l|d[td]|t[rdh]|caption|blockquote|pre|hr|address|article|aside|section|main|header|footer|figure|figcaption|details|summary|fieldset|legend|form|center)$/;
const LIST_STYLES = new Map([
  ["lower-alpha", "a"],
  ["lower-latin", "a"],
  ["upper-alpha", "A"],
  ["upper-latin", "A"],
  ["lower-roman", "i"],
  ["upper-roman", "I"],
]);

interface Setting {
  readonly bold: boolean;
  readonly raised: boolean;
  /** How many lists it is inside. */
  readonly lists: number;
  /** Gives the number of the list's next item. */
  readonly numberOf?: (item: Element) => string | undefined;
}

/** The paragraphs and tables inside an element. */
export function htmlDrafts(
  root: Element,
  outer: Setting = { bold: false, raised: false, lists: 0 },
): Draft[] {
  const drafts: Draft[] = [];
  let runs = new Runs();
  const end = () => {
    const paragraph = runs.paragraph();
    if (isFilled(paragraph)) drafts.push(paragraph);
    runs = new Runs();
  };

  function visit(node: Node, setting: Setting): void {
    if (typeof node === "string") return runs.add(node.replace(/[\n\r\f]/g, " "), setting);
    const { name } = node;
    if (UNSEEN.test(name)) return;
    if (name === "br") return runs.add("\n");
    const isBlock = name === "table" || BLOCK.test(name);
    if (isBlock) end();
    const first = drafts.length;
    if (name === "table") for (const draft of tableOf(node, setting)) drafts.push(draft);
    else if (name === "pre")
      drafts.push({ kind: "paragraph", text: codeIn(node).replace(/^\n+/, "").trimEnd() });
    else {
      const inner = settingIn(node, setting);
      for (const child of node.children) visit(child, inner);
    }
    if (isBlock) {
      end();
      restyle(drafts, first, node, setting);
    }
  }
  for (const child of root.children) visit(child, outer);
  end();
  return drafts;
}

const codeIn = (node: Node): string =>
  typeof node === "string" ? node : node.name === "br" ? "\n" : node.children.map(codeIn).join("");

function settingIn(element: Element, outer: Setting): Setting {
  const { name, attributes } = element;
  const { style = "" } = attributes;
  if (name === "ul" || name === "ol") {
    return { ...outer, lists: outer.lists + 1, numberOf: numbersOf(element) };
  }
  const weight = /font-weight:\s*(\w+)/i.exec(style)?.[1];
  return {
    ...outer,
    bold: weight
      ? /^(?:bold|[6-9]00)/i.test(weight)
      : outer.bold || name === "b" || name === "strong",
    raised: outer.raised || name === "sup" || /vertical-align:\s*super/i.test(style),
  };
}

function numbersOf(list: Element) {
  const { type, start, reversed, style = "" } = list.attributes;
  const named = /list-style(?:-type)?:\s*([\w-]+)/i.exec(style)?.[1] ?? "";
  const step = reversed === undefined ? 1 : -1;
  let count = countOf(start, step > 0 ? 1 : childrenOf(list, "li").length) - step;
  return ({ attributes }: Element) => {
    if (list.name === "ul" || named === "none") return undefined;
    count = countOf(attributes.value, count + step);
    return `${numeralOf(count, LIST_STYLES.get(named) ?? type)}.`;
  };
}

/** Gives an element's own style to the drafts that it added, from `first` on. */
function restyle(drafts: Draft[], first: number, element: Element, setting: Setting): void {
  const { name } = element;
  const number = name === "li" ? setting.numberOf?.(element) : undefined;
  const draft = drafts[first];
  if (!draft || draft.kind === "table") return;
  if (/^h\d$/.test(name)) {
    const text = textOf(drafts.splice(first));
    drafts.push({ kind: "heading", text, level: Number(name[1]) });
  } else if (name === "li" && draft.kind !== "item") {
    const item = listed(draft, number, Math.max(0, setting.lists - 1));
    // Lists inside one another are all numbered "1.", so only their depth tells them apart.
    drafts[first] = item.kind === "item" ? { ...item, level: setting.lists || 1 } : item;
  } else if (indentOf(element) > 0) {
    drafts[first] = { ...draft, indent: (draft.indent ?? 0) + indentOf(element) };
  }
}

/** In pixels, more or less. */
function indentOf({ attributes: { style } }: Element): number {
  if (!style) return 0;
  const lengths = style.matchAll(
    /(?:padding-left|margin-left|text-indent):\s*(-?\d*\.?\d+)(r?em|in)?/gi,
  );
  const sizeOf = (unit?: string) => (unit === "in" ? 96 : unit ? 16 : 1);
  return Array.from(lengths).reduce((sum, [, size, unit]) => sum + Number(size) * sizeOf(unit), 0);
}

function tableOf(table: Element, outer: Setting): Draft[] {
  const head = new Set(childrenOf(childOf(table, "thead")));
  const foot = new Set(childrenOf(childOf(table, "tfoot")));
  const rows = elementsIn(table, "tr").sort((a, b) => Number(foot.has(a)) - Number(foot.has(b)));
  const cells: DraftCell[] = [];
  /** For each column, the first row that no merged cell covers. */
  const freeFrom: number[] = [];
  for (const [row, element] of rows.entries()) {
    let column = 0;
    const setting = settingIn(element, { bold: outer.bold, raised: false, lists: 0 });
    for (const cell of elementsIn(element, "td", "th")) {
      while ((freeFrom[column] ?? 0) > row) column++;
      const rowSpan = Math.min(MAX_SPAN, countOf(cell.attributes.rowspan, 1) || rows.length - row);
      const columnSpan = Math.min(MAX_SPAN, countOf(cell.attributes.colspan, 1) || 1);
      const drafts = htmlDrafts(cell, settingIn(cell, setting));
      const isHeader = cell.name === "th" || head.has(element);
      cells.push({ row, column, rowSpan, columnSpan, drafts, isHeader, indent: indentOf(cell) });
      for (let n = 0; n < columnSpan; n++) freeFrom[column++] = row + rowSpan;
    }
  }
  return tableDrafts(cells, oneLine(textIn(childOf(table, "caption"))));
}
