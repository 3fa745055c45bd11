import type { Range } from "./ranges.ts";
import { sentencesOf } from "./sentences.ts";

const ITEM = /^[ \t]*(?:[-*+•]|\d{1,3}[.)]|\(?(?:[a-z]|[ivx]{2,4}|\d\d?)\))[ \t]/;

/**
 * The sentences that introduce the list item at `index`, outermost first. An item under "Staff must
 * never:" means the opposite without it.
 */
export function leadInsOf(text: string, index: number): Range[] {
  const lines = Array.from(text.matchAll(/^.*$/gm), ({ 0: line, index: start }) => ({
    start,
    end: start + line.trimEnd().length,
    indent: line.search(/\S/),
    isItem: ITEM.test(line),
  })).filter(({ start }) => start <= index);

  // An item's own text may be wrapped over several lines.
  let at = lines.length - 1;
  while (at >= 0 && !lines[at]?.isItem && lines[at]?.indent !== -1) at--;
  const item = lines[at];
  if (!item?.isItem) return [];

  const wraps = (n: number): boolean => {
    const above = lines[n - 1];
    return (
      above !== undefined &&
      above.indent !== -1 &&
      (above.isItem ? above.indent >= item.indent : wraps(n - 1))
    );
  };
  const parent = lines
    .slice(0, at)
    .findLast(({ indent, isItem }, n) =>
      isItem ? indent < item.indent : indent !== -1 && indent <= item.indent && !wraps(n),
    );
  if (!parent) return [];
  const introduces = /:[*_]*$/.test(text.slice(parent.start, parent.end));
  const own = introduces ? sentencesOf(text).filter(({ end }) => end === parent.end) : [];
  return [...leadInsOf(text, parent.start), ...own];
}
