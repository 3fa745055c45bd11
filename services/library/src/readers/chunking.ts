import { LIMITS } from "#contracts";
import { sha256 } from "#runtime";
import { codePointLength, passagesOf } from "#search";
import type { ChunkedText, StoredPassage } from "../snapshots/snapshots.ts";
import { unread, type Contents, type Document } from "./contents.ts";

/** The text between two passages is stored whole, in one MongoDB document. */
const MAX_GAP_CHARS = 1_000_000;

export type ChunkedDocument = Pick<Document, "rowId" | "title"> & ChunkedText;

export function chunkContents({ documents, ...outcome }: Contents): Contents<ChunkedDocument> {
  if (documents.reduce((sum, { text }) => sum + text.length, 0) > LIMITS.textChars) {
    return unread(
      `Its text is over the limit of ${LIMITS.textChars / 1e6} million characters. ` +
        "Split it into several files.",
    );
  }
  const cuts = documents.map(cut);
  const gaps = cuts.flatMap(({ passages, tail }) => [tail, ...passages.map(({ lead }) => lead)]);
  if (gaps.some(({ length }) => length > MAX_GAP_CHARS)) {
    return unread("It has over a million characters of blanks or headings in a row. Remove them.");
  }
  return { ...outcome, documents: cuts };
}

function cut({ text, sections, ...named }: Document): ChunkedDocument {
  const passages: StoredPassage[] = [];
  let index = 0;
  for (const section of sections) {
    const page = section.page && { page: section.page };
    for (const range of passagesOf(text, section)) {
      const [lead, own] = [text.slice(index, range.start), text.slice(range.start, range.end)];
      const start = (passages.at(-1)?.end ?? 0) + codePointLength(lead);
      const end = start + codePointLength(own);
      passages.push({ start, end, heading: range.heading, lead, text: own, ...page });
      index = range.end;
    }
  }
  return { ...named, snapshot: `sha256:${sha256(text)}`, passages, tail: text.slice(index) };
}
