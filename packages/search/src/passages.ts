import type { Structure } from "#contracts";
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
