import type { FileReport, Structure } from "#contracts";
import { clip, oneLine } from "#runtime";
import type { Section } from "#search";
import type { PrintedLine } from "./blocks.ts";

const MAX_HEADING_CHARS = 200;

/** Prose under one heading, or one table. Its structure's offsets count from the document's start. */
export interface PagedSection extends Section, Partial<Structure> {
  /** The page on which it starts, counted from 1, in formats that have pages. */
  readonly page?: number;
  readonly aside?: true;
}

/** One citable text. A JSON Lines file holds one for each row. */
export interface Document {
  readonly rowId?: string;
  readonly title: string;
  readonly text: string;
  readonly sections: readonly PagedSection[];
  /** In the order of the text. */
  readonly lines?: readonly PrintedLine[];
}

export type ReadStatus = Pick<FileReport, "status" | "reason">;
export type Contents<Item = Document> = ReadStatus & { readonly documents: readonly Item[] };

export const unread = (reason: string): Contents<never> => ({
  status: "unread",
  reason,
  documents: [],
});

export const wholeOf = (text: string): Section[] => [{ start: 0, end: text.length, heading: "" }];

export const single = (document: Document, problem?: string): Contents => ({
  status: problem ? "partial" : "read",
  ...(problem && { reason: problem }),
  documents: [document],
});

export const headingOf = (text: string) => clip(oneLine(text).toWellFormed(), MAX_HEADING_CHARS);

/** The headings that are open at a point of a document, outermost first. */
export class Outline {
  #titles: string[] = [];

  open(level: number, title: string): void {
    this.#titles = this.#titles.slice(0, level - 1);
    this.#titles[level - 1] = title;
  }

  get heading(): string {
    return headingOf(this.#titles.filter(Boolean).join(" > "));
  }
}

/** Builds a text and its sections, for formats whose text is not the file's own. */
export class Composer {
  readonly #outline = new Outline();
  readonly #sections: Section[] = [];
  #text = "";

  heading(level: number, title: string): void {
    this.#outline.open(level, title);
    this.#append(title);
  }

  body(text: string): void {
    const start = this.#append(text);
    this.#sections.push({ start, end: this.#text.length, heading: this.#outline.heading });
  }

  document(title = ""): Document {
    return { title: headingOf(title), text: this.#text, sections: this.#sections };
  }

  #append(block: string): number {
    if (this.#text && block) this.#text += "\n\n";
    const start = this.#text.length;
    this.#text += block.toWellFormed();
    return start;
  }
}
