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
