import { oneLine } from "#runtime";
import { labelledCells, labelledRow, MAX_PASSAGE_CHARS, type Range, type Row } from "#search";
import type { Block, PrintedLine, TableBlock, TextBlock } from "./blocks.ts";
import { headingOf, type Document } from "./contents.ts";
import { isCaption, Sections } from "./structure/sections.ts";
import { tableOf, type Table, type TableRow } from "./structure/table.ts";

/** The form feed makes page breaks part of the text, and so of the snapshot's hash. */
const PAGE_BREAK = "\n\f\n";
/** A longer title has things to say, and can be quoted as a paragraph is. */
const TITLE_CHARS = 200;
const MAX_INDENT = 8;

type Printing = Pick<Block, "page" | "ocr">;

/** Writes a snapshot's text and its structure, for formats whose text is not the file's own. */
export function compose(blocks: readonly Block[], title = ""): Document {
  const writer = new Writer();
  for (const block of blocks) writer.add(block);
  return writer.document(title);
}

export class Writer {
  readonly sections = new Sections();
  /** The paragraphs just before, where they could be a table's caption. */
  captions: string[] = [];
  readonly #lines: PrintedLine[] = [];
  #text = "";
  #page: number | undefined;
  #inList = false;

  add(block: Block): void {
    if (block.kind === "table") this.#table(block);
    else if (block.text.trim() || block.number) this.#prose(block);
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
    const lines = this.#lines.length > 0 && { lines: this.#lines };
    return { title: headingOf(title), text: this.#text, sections: this.sections.all, ...lines };
  }

  #begin(page: number | undefined, gap = "\n\n"): void {
    if (this.#text) this.#text += page === this.#page ? gap : PAGE_BREAK;
    this.#page = page;
  }

  #prose({ kind, text, number, level, lines = [], page, ocr }: TextBlock): void {
    const { sections } = this;
    if (kind !== "heading" && number) sections.clause(number, level);
    else if (kind === "paragraph") sections.paragraph();

    // Only these marks make a line of its own into a sentence of its own.
    const isListed = kind === "item" && (!number || /^\d{1,3}[.)]$/.test(number));
    this.#begin(page, isListed && this.#inList ? "\n" : "\n\n");
    this.#inList = isListed;
    // An item is known to be part of the one above by its indent.
    const isInner = kind === "item" || (kind === "paragraph" && /^\(?\w+\)$/.test(number ?? ""));
    const depth = isInner ? (level ?? Math.max(1, sections.depth)) - 1 : 0;
    const indent = this.#text ? "  ".repeat(Math.max(0, Math.min(depth, MAX_INDENT))) : "";
    const marker = number ? `${number} ` : kind === "item" ? "- " : "";
    const { start } = this.copy(indent + marker);
    const own = this.copy(text);
    const range = { start, end: own.end };
    for (const line of lines) {
      this.#lines.push({ ...line, start: own.start + line.start, end: own.start + line.end });
    }

    this.passed(kind === "paragraph" ? text : undefined);
    if (kind === "heading") return sections.heading(level ?? 1, marker + text);
    if (kind === "aside") return sections.aside(range, { page, ocr });
    sections.prose(range, { page, ocr });
    for (const { start: at, box } of lines) {
      if (box.page > (this.#page ?? Infinity)) {
        sections.mark(own.start + at, { page: (this.#page = box.page), ocr });
      }
    }
  }

  #table(block: TableBlock): void {
    const table = tableOf(block);
    const printing = { page: block.page, ocr: block.ocr };
    const paragraph = (text: string) => this.add({ kind: "paragraph", text, ...printing });
    const caption = (table.titles.length > 0 ? table.titles : this.captions).join(" ");
    // One column is a list, and has no headers to give.
    const isList = table.columns.length < 2 || table.rows.every(({ isGroup }) => isGroup);
    for (const title of table.titles.map(oneLine)) {
      if (isList || title.length > TITLE_CHARS || /\p{L}{4}\.$/u.test(title)) paragraph(title);
      else {
        this.#begin(block.page);
        this.copy(title);
      }
    }
    if (isList) for (const { values } of table.rows) paragraph(values.join(" ").trim());
    else this.#rows(table, caption, printing);
    for (const note of table.notes) paragraph(note);
    this.passed();
    this.#inList = false;
  }

  #rows(table: Table, caption: string, printing: Printing): void {
    const { columns, labels } = table;
    this.#begin(printing.page);
    const { start } = this.copy(
      table.headerLines.map((line) => `| ${line.join(" | ")} |`).join("\n"),
    );
    const rows: Row[] = [];
    const pages: { start: number; page: number }[] = [];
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
      // A merged label may stand on the page before.
      const page = boxes.findLast(Boolean)?.page;
      if (page && page !== this.#page)
        pages.push({ start: range.start, page: (this.#page = page) });
    }
    const range = { start, end: this.#text.length };
    this.sections.table(range, { caption, columns, labels, rows }, printing);
    for (const { start: at, page } of pages) this.sections.mark(at, { ...printing, page });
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
