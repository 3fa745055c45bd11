// What a Word file and a PDF lay out alike.
import type { Statement } from "#exports";

/** In characters: the least that a column is taken to hold, and the most that counts. */
const COLUMN = { least: 8, most: 200, longestWord: 24 };
/** About as many characters of a table as fit across a page. */
const LINE_CHARS = 90;

/** Each column's share of the page: room for its longest word, and the rest by how much it says. */
export function columnShares(head: readonly string[], rows: readonly (readonly Statement[])[]) {
  const columns = head.map((heading, column) => {
    const texts = [heading, ...rows.map((row) => row[column]?.text ?? "")];
    const longest = (parts: string[]) => Math.max(...parts.map(({ length }) => length));
    const word = Math.min(COLUMN.longestWord, longest(texts.flatMap((text) => text.split(" "))));
    const floor = Math.max(COLUMN.least, word + 4);
    return { floor, wanted: Math.max(1, Math.min(COLUMN.most, longest(texts)) - floor) };
  });
  const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
  const spare = Math.max(0, LINE_CHARS - sum(columns.map(({ floor }) => floor)));
  const wantedInAll = sum(columns.map(({ wanted }) => wanted));
  const widths = columns.map(({ floor, wanted }) => floor + (spare * wanted) / wantedInAll);
  return widths.map((width) => width / sum(widths));
}

/** Such as "1, 3–6". */
export const inRanges = (numbers: readonly number[]) =>
  numbers
    .toSorted((a, b) => a - b)
    .flatMap((number, at, all) => {
      const [follows, goesOn] = [all[at - 1] === number - 1, all[at + 1] === number + 1];
      if (follows && goesOn) return [];
      return at === 0
        ? `${number}`
        : `${follows && all[at - 2] === number - 2 ? "–" : ", "}${number}`;
    })
    .join("");
