import { plainText } from "#exports";
import { labelOf, sentencesOf } from "#search";
import type { Citation } from "../claim/case.ts";
import { partAt } from "../claim/source-text.ts";

/**
 * The quotes without the rest of their passages, from which a model would piece together an answer
 * that no sentence gives. They keep their document's name, and the sentence that leads up to them.
 */
export function quotesAlone(citations: readonly Citation[]): Citation[] {
  const rows: Citation[] = [];
  const prose = new Map<string, Citation>();
  for (const citation of citations) {
    const { of, quote } = citation;
    const part = quote && partAt(of, quote.start);
    if (!quote || !part || part.structure?.table) {
      rows.push(citation);
      continue;
    }
    const heading = labelOf({ source: of.source, heading: part.heading });
    const key = of.snapshot + heading;
    const earlier = prose.get(key);
    const paragraph = Math.max(part.start, of.text.lastIndexOf("\n\n", quote.start));
    const [previous] = sentencesOf(of.text, { start: paragraph, end: quote.start }).slice(-1);
    const lead =
      earlier?.of.text ?? (previous && plainText(of.text.slice(previous.start, previous.end)));
    const own = plainText(of.text.slice(quote.start, quote.end));
    const text = lead ? `${lead} ${own}` : own;
    const { source, snapshot } = of;
    prose.set(key, {
      of: { source, snapshot, text, parts: [{ start: 0, end: text.length, offset: 0, heading }] },
      quote: { start: earlier?.quote?.start ?? text.length - own.length, end: text.length },
    });
  }
  return [...prose.values(), ...rows];
}
