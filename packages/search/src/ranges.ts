/** A stretch of a JavaScript string, in UTF-16 units. Messages count code points instead. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

export const overlap = (a: Range, b: Range) => a.start < b.end && b.start < a.end;

export function codePointLength(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10FFFF}]/gu)?.length ?? 0);
}

/** The UTF-16 index of a code point offset. */
export const indexOfCodePoint = (text: string, offset: number) =>
  Array.from(text).slice(0, offset).join("").length;

/** The range without the white space at its ends. */
export function trimmed(text: string, { start, end }: Range): Range {
  const inner = text.slice(start, end);
  const from = end - inner.trimStart().length;
  return { start: from, end: from + inner.trim().length };
}
