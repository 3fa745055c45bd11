import { findQuote, type Range } from "#search";

/** A word that a line's end has split, as in "reten-\ntion". Some readers leave a space there. */
const SPLIT_WORD = /(?<=\p{L})[-‐\u00AD]\s+(?=\p{L})/gu;

/**
 * Where a quote stands in a text, allowing for white space, ligatures, dashes, quotation marks and
 * words split at a line's end. The range is of the source's own text.
 */
export function locateQuote(text: string, quote: string): Range | undefined {
  if (!quote.trim()) return undefined;
  const words = quote.trim();
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    const range = { start: at, end: at + words.length };
    if (isWhole(text, range)) return range;
  }
  const range = findQuote(text, quote) ?? findUnhyphenated(text, quote);
  return range && isWhole(text, range) ? range : undefined;
}

const INSIDE_A_WORD = /(?<=\p{Script=Latin})\p{Script=Latin}|(?<=\d)[.,]?\d|(?<=\d[.,])\d/uy;

/** "Legal to park" is no quote of "illegal to park", nor is "fee is 50" of "fee is 500". */
const isWhole = (text: string, { start, end }: Range) =>
  [start, end].every((index) => {
    INSIDE_A_WORD.lastIndex = index;
    return !INSIDE_A_WORD.test(text);
  });

/** A split "well-\nknown" keeps its hyphen and "reten-\ntion" loses it, so no hyphen is compared. */
function findUnhyphenated(text: string, quote: string): Range | undefined {
  const hyphens = new RegExp(String.raw`${SPLIT_WORD.source}|(?<=\p{L})[-‐](?=\p{L})`, "gu");
  // A soft hyphen is invisible to the search, and keeps every offset as it was.
  const hidden = (words: string) => words.replace(hyphens, ({ length }) => "\u00AD".repeat(length));
  return findQuote(hidden(text), hidden(quote));
}
