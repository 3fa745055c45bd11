import type { Structure } from "#contracts";
import { clip } from "#runtime";
import type { Range } from "./ranges.ts";
import { blocksOf, sentencesOf } from "./sentences.ts";
import { labelledRow } from "./structure.ts";

export const MAX_PASSAGE_CHARS = 1_400;

/** The text under one heading, without the heading's own line. */
export interface Section extends Range {
  readonly heading: string;
}

/** Cuts a section into passages, between paragraphs where it can and else between sentences. */
export function* passagesOf(text: string, section: Section): Generator<Section> {
  let open: Section | undefined;
  for (const block of blocksOf(text, section)) {
    const fits = block.end - block.start <= MAX_PASSAGE_CHARS;
    for (const { start, end } of fits ? [block] : sentencesOf(text, block)) {
      if (open && end - open.start > MAX_PASSAGE_CHARS) {
        yield open;
        open = undefined;
      }
      open = { heading: section.heading, start: open?.start ?? start, end };
    }
  }
  if (open) yield open;
}

interface Headed {
  readonly heading: string;
  readonly text: string;
  readonly structure?: Structure | undefined;
}

/**
 * A text as indexes and models read it. Its heading often names what the text only calls "it", and
 * a table's rows say nothing without their caption and headers.
 */
export function headed({ heading, text, structure }: Headed): string {
  const table = structure?.table;
  const body = table
    ? [table.caption, ...table.rows.map((row) => labelledRow(table, row))]
    : [text];
  return [heading, ...body].filter(Boolean).join("\n");
}

const LABEL_CHARS = 80;

/** A document's name and the innermost heading. "Schedule" alone says little of what follows it. */
export function labelOf({ source, heading = "" }: { source: string; heading?: string }): string {
  const name = /([^/]+)\.\w+$/
    .exec(source)?.[1]
    ?.replace(/\P{L}+/gu, " ")
    .trim();
  const [outermost, ...inner] = heading.split(" > ");
  const parts = new Set([name ?? outermost, inner.at(-1) ?? outermost]);
  return clip([...parts].filter(Boolean).join(", "), LABEL_CHARS);
}
