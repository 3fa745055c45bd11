import type { Evidence, Passage, Span } from "#contracts";
import { codePointLength, type Range } from "./ranges.ts";
import { settingAt } from "./structure.ts";

export type PageSpan = Span & Pick<Passage, "page" | "structure">;

/** `text` is the stored text at `passage`. References come from there, and never from a model. */
export function evidenceAt(passage: PageSpan, text: string, range: Range): Evidence {
  const quote = text.slice(range.start, range.end);
  const start = passage.start + codePointLength(text.slice(0, range.start));
  const { source, snapshot } = passage;
  const end = start + codePointLength(quote);
  return { source, snapshot, quote, start, end, ...settingAt(passage, range.start) };
}
