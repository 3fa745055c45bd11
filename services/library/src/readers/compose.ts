import { oneLine } from "#runtime";
import { labelledCells, labelledRow, MAX_PASSAGE_CHARS, type Range, type Row } from "#search";
import type { Block, PrintedLine } from "./blocks.ts";
import { headingOf, type Document } from "./contents.ts";
import { inPageOrder, type Part } from "./structure/pages.ts";
import { isCaption, Sections } from "./structure/sections.ts";
import type { Table, TableRow } from "./structure/table.ts";

/** The form feed makes page breaks part of the text, and so of the snapshot's hash. */
const PAGE_BREAK = "\n\f\n";
/** A longer title has things to say, and can be quoted as a paragraph is. */
const TITLE_CHARS = 200;
const MAX_INDENT = 8;

type Printing = Pick<Block, "page" | "ocr">;
type TextPart = Exclude<Part, { kind: "table" }>;

/** Writes a snapshot's text and its structure, for formats whose text is not the file's own. */
export function compose(blocks: readonly Block[], title = ""): Document {
  const writer = new Writer();
  writer.add(blocks);
  return writer.document(title);
}

export class Writer {
  readonly sections = new Sections();
  /** The paragraphs just before, where they could be a table's caption. */
  captions: string[] = [];
  readonly #lines: PrintedLine[] = [];
  /** The caption of each table, by its columns, for its rows on later pages. */
  readonly #captionsOf = new WeakMap<Table["columns"], string>();
  #text = "";
  #page = 1;
  /** What the text so far ends in. */
  #last: "item" | "sentence over a page" | undefined;

  add(blocks: readonly Block[]): void {
    for (const part of inPageOrder(blocks)) {
      if (part.kind === "table") this.#table(part.table, part, part.continues);
      else this.#prose(part);
    }
  }

  /** Adds text as it is, with nothing before it. */
  copy(text: string): Range {
    const start = this.#text.length;
    this.#text += text.toWellFormed();
    return { start, end: this.#text.length };
  }

  /** Notes a paragraph that was written, or that something else was. */
  passed(paragraph?: string): void {
    const text = oneLine(paragraph?.slice(0, 1_000) ?? "");
    this.captions = text && isCaption(text) ? [...this.captions.slice(-1), text] : [];
  }

  document(title: string): Document {
    this.#endSentence();
    const lines = this.#lines.length > 0 && { lines: this.#lines };
    return { title: headingOf(title), text: this.#text, sections: this.sections.all, ...lines };
  }

  #begin(page = this.#page, gap = "\n\n"): void {
    if (page > this.#page) this.#endSentence(page);
    if (page > this.#page) this.#text += PAGE_BREAK.repeat(page - this.#page);
    else if (this.#text) this.#text += gap;
    this.#page = Math.max(page, this.#page);
    this.#last = undefined;
  }

  /** A form feed straight after a sentence says that the page turned somewhere inside it. */
  #endSentence(next = Infinity): void {
    const page = Math.min(next, this.#lines.at(-1)?.box.page ?? 0);
    if (this.#last !== "sentence over a page" || page <= this.#page) return;
    this.#text += "\f".repeat(page - this.#page);
    this.#page = page;
  }

  #prose({ kind, text, number, level, lines = [], page, ocr, continues }: TextPart): void {
    if (!text.trim() && !number) return;
    const { sections } = this;
    if (kind !== "heading" && number) sections.clause(number, level);
    else if (kind === "paragraph" && !continues) sections.paragraph();

    // Only these marks make a line of its own into a sentence of its own.
    const isListed = kind === "item" && !continues && (!number || /^\d{1,3}[.)]$/.test(number));
    this.#begin(page, isListed && this.#last === "item" ? "\n" : "\n\n");
    // An item is known to be part of the one above by its indent.
    const isInner = isListed || (kind !== "heading" && /^\(?\w+\)$/.test(number ?? ""));
    const depth = isInner ? (level ?? (number ? sections.depth : 1)) - 1 : 0;
    const indent = this.#text ? "  ".repeat(Math.max(0, Math.min(depth, MAX_INDENT))) : "";
    const marker = number ? `${number} ` : isListed ? "- " : "";
    const { start } = this.copy(indent + marker);
    const own = this.copy(text.replaceAll("\f", " "));
    const range = { start, end: own.end };
    for (const line of lines) {
      this.#lines.push({ ...line, start: own.start + line.start, end: own.start + line.end });
    }

    this.passed(kind === "paragraph" ? text : undefined);
    if (kind === "heading") return sections.heading(level ?? 1, marker + text);
    if (kind === "aside") return sections.aside(range, { page, ocr });
    sections.prose(range, { page, ocr });
    if (isListed) this.#last = "item";
    for (const { start: at, box } of lines.filter((line) => line.box.page > (page ?? Infinity))) {
      sections.mark(own.start + at, { page: box.page, ocr });
      this.#last = "sentence over a page";
    }
  }

  #table(table: Table, { page, ocr }: Printing, continues: boolean): void {
    const paragraph = (text: string) => this.#prose({ kind: "paragraph", text, page, ocr });
    if (!continues) {
      const titles = table.titles.length > 0 ? table.titles : this.captions;
      this.#captionsOf.set(table.columns, titles.join(" "));
    }
    // One column is a list, and has no headers to give.
    const isList = table.columns.length < 2 || table.rows.every(({ isGroup }) => isGroup);
    for (const title of continues ? [] : table.titles.map(oneLine)) {
      if (isList || title.length > TITLE_CHARS || /\p{L}{4}\.$/u.test(title)) paragraph(title);
      else {
        this.#begin(page);
        this.copy(title);
      }
    }
    if (isList) for (const { values } of table.rows) paragraph(values.join(" ").trim());
    else this.#rows(continues ? { ...table, headerLines: [] } : table, { page, ocr });
    for (const note of table.notes) paragraph(note);
    this.passed();
  }

  #rows(table: Table, printing: Printing): void {
    const { columns, labels, headerLines } = table;
    this.#begin(printing.page);
    const { start } = this.copy(headerLines.map((line) => `| ${line.join(" | ")} |`).join("\n"));
    const rows: Row[] = [];
    for (const row of table.rows.flatMap((whole) => partsOf(table, whole))) {
      if (this.#text.length > start) this.copy("\n");
      const { groups, values, boxes, isGroup } = row;
      const headers = isGroup ? { columns: [], labels } : table;
      const range = this.copy(labelledRow(headers, row));
      if (!isGroup) rows.push({ ...range, values, ...(groups.length > 0 && { groups }) });
      if (!boxes.some(Boolean)) continue;

      let end = range.start - 1;
      for (const [column, cell] of labelledCells(headers, row).entries()) {
        const [box, value = ""] = [boxes[column], values[column]];
        if (cell) end += " | ".length + cell.length;
        if (cell && box) this.#lines.push({ start: end - value.length, end, box });
      }
    }
    const [range, caption] = [{ start, end: this.#text.length }, this.#captionsOf.get(columns)];
    this.sections.table(range, { caption, columns, labels, rows }, printing);
  }
}

/** A row that is too long to quote goes on several lines, each of which repeats its labels. */
function partsOf(table: Table, row: TableRow): TableRow[] {
  const sizes = labelledCells(table, row).map((cell) => (cell ? cell.length + " | ".length : 0));
  const sum = (some: number[]) => some.reduce((total, size) => total + size, 0);
  const room = MAX_PASSAGE_CHARS - 1 - sum(sizes.slice(0, table.labels));
  if (sum(sizes.slice(table.labels)) <= room || room < MAX_PASSAGE_CHARS / 2) return [row];

  const starts = [table.labels];
  let used = 0;
  for (let column = table.labels; column < sizes.length; column++) {
    const size = sizes[column] ?? 0;
    if (size > 0 && used > 0 && used + size > room) {
      starts.push(column);
      used = 0;
    }
    used += size;
  }
  return starts.map((from, part) => ({
    ...row,
    values: row.values
      .slice(0, starts[part + 1])
      .map((value, column) => (column < table.labels || column >= from ? value : "")),
  }));
}
