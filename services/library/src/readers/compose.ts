import { oneLine } from "#runtime";
import type { Block, TableBlock, TextBlock } from "./blocks.ts";
import { headingOf, Outline, type Document, type PagedSection } from "./contents.ts";
import { sheetText } from "./tables.ts";

/** The form feed makes page breaks part of the text, and so of the snapshot's hash. */
const PAGE_BREAK = "\n\f\n";

/** Writes a snapshot's text and its structure, for formats whose text is not the file's own. */
export function compose(blocks: readonly Block[], title = ""): Document {
  const outline = new Outline();
  const sections: PagedSection[] = [];
  let text = "";
  let page: number | undefined;
  for (const block of blocks) {
    const own = (block.kind === "table" ? tableText(block) : lineOf(block)).toWellFormed();
    if (!own.trim()) continue;
    if (text) text += block.page === page ? "\n\n" : PAGE_BREAK;
    page = block.page;
    const start = text.length;
    text += own;
    if (block.kind === "heading") outline.open(block.level ?? 1, own);
    if (block.kind === "heading" || block.kind === "aside") continue;
    const [last, { heading }] = [sections.at(-1), outline];
    const goesOn = last?.end === start - 2 && last.heading === heading && last.page === page;
    const from = goesOn ? (sections.pop()?.start ?? start) : start;
    sections.push({ start: from, end: text.length, heading, ...(page && { page }) });
  }
  return { title: headingOf(title), text, sections };
}

function lineOf({ kind, number, level = 1, text }: TextBlock): string {
  const marked = number ? `${number} ${text}` : text;
  return kind === "item" ? `${"  ".repeat(level - 1)}${number ? "" : "- "}${marked}` : marked;
}

function tableText({ caption, cells }: TableBlock): string {
  const rows: string[][] = [];
  for (const { row, column, text } of cells) (rows[row] ??= [])[column] = text;
  const grid = Array.from(rows, (row = []) => Array.from(row, (cell = "") => cell));
  return [oneLine(caption ?? ""), sheetText(grid)].filter(Boolean).join("\n\n");
}
