import type { Evidence } from "#contracts";
import { evidenceAt, findQuote, type PageSpan } from "#search";

export { evidenceAt };

/** A quote that is not in its passage keeps the model's words, for the critic to reject. */
export function evidenceFor(passage: PageSpan, text: string, quote: string): Evidence {
  const range = findQuote(text, quote);
  if (range) return evidenceAt(passage, text, range);
  return { ...evidenceAt(passage, text, { start: 0, end: 0 }), quote: quote.toWellFormed() };
}
