import type { Evidence, Passage, Span } from "#contracts";
import { codePointLength, findQuote, settingAt, type Range } from "#search";

type PageSpan = Span & Pick<Passage, "page" | "structure">;

/** `text` is the stored text at `passage`. References come from there, and never from a model. */
export function evidenceAt(passage: PageSpan, text: string, range: Range): Evidence {
  const quote = text.slice(range.start, range.end);
  const start = passage.start + codePointLength(text.slice(0, range.start));
  const { source, snapshot } = passage;
  const end = start + codePointLength(quote);
  return { source, snapshot, quote, start, end, ...settingAt(passage, range.start) };
}

/** A quote that is not in its passage keeps the model's words, for the critic to reject. */
export function evidenceFor(passage: PageSpan, text: string, quote: string): Evidence {
  const range = findQuote(text, quote);
  if (range) return evidenceAt(passage, text, range);
  return { ...evidenceAt(passage, text, { start: 0, end: 0 }), quote: quote.toWellFormed() };
}
