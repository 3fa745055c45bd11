/** About two printed pages. */
const SHEET_CHARS = 6_000;

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** Pages or slides, which form feeds divide. Those that end the text open no page. */
export function pagesOf(text: string): Range[] {
  const pages = [];
  let last = text.length;
  while (text[last - 1] === "\f") last--;
  for (let start = 0; start <= last;) {
    const found = text.indexOf("\f", start);
    const end = found < 0 ? text.length : found;
    pages.push({ start, end });
    start = end + 1;
  }
  return pages;
}

/** Joins lines that were broken only to fit a page. The length is kept, and so are all offsets. */
export const unwrapped = (text: string) =>
  text.replace(/\n(?<=[^\n]{50}[^\n.:?!]\n)(?=[\p{L}\d])/gu, " ");

/** Any other text, in parts that end with a line where they can, and never inside the quote. */
export function partsOf(text: string, quote?: Range): Range[] {
  const parts = [];
  let start = 0;
  do {
    let end = Math.min(text.length, start + SHEET_CHARS);
    if (end < text.length) {
      const half = start + SHEET_CHARS / 2;
      const lineEnd = text.slice(half, end).lastIndexOf("\n");
      if (lineEnd >= 0) end = half + lineEnd + 1;
      else if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    }
    if (quote && quote.start < end && end < quote.end) end = quote.end;
    parts.push({ start, end });
    start = end;
  } while (start < text.length);
  return parts;
}
