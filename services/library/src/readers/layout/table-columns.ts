// Finds the columns of a table from the way its phrases line up.
import { phraseOf, type Line, type Phrase } from "./lines.ts";
import { centreOf, overlapOf, runsOf, shareOf, type Word } from "./page.ts";
import { isFigure } from "./wording.ts";

export interface Column {
  left: number;
  right: number;
}

/** A phrase, with the first and the last column that it lies in. */
export interface Entry extends Phrase {
  first: number;
  last: number;
}

export function columnsOf(header: readonly Line[], body: readonly Line[]): Column[] {
  let columns: Column[] = [];
  const rows = body.filter(({ phrases }) => phrases.length > 1);
  // The fullest rows come first, so that a phrase which spans columns is known to.
  for (const { phrases } of rows.toSorted((a, b) => b.phrases.length - a.phrases.length)) {
    for (const phrase of phrases) {
      const [column, another] = columns.filter((own) => overlapOf(own, phrase) > 0);
      if (!column) columns.push({ left: phrase.left, right: phrase.right });
      else if (!another) Object.assign(column, joined(column, phrase));
    }
  }
  // A column may have a header and nothing below it.
  for (const phrase of header.at(-1)?.phrases ?? []) {
    if (!columns.some((own) => overlapOf(own, phrase) > 0)) columns.push(joined(phrase, phrase));
  }
  columns.sort((a, b) => a.left - b.left);

  // Two that no line fills together are one, whose cells are aligned in different ways.
  const lines = [...header, ...rows];
  const fills = (line: Line, column: Column) =>
    line.phrases.find((own) => overlapOf(own, column) > 0);
  for (let at = columns.length - 2; at >= 0; at--) {
    const [a, b] = [columns[at], columns[at + 1]];
    if (!a || !b) continue;
    const areTwo = lines.some((line) => {
      const one = fills(line, a);
      return one && line.phrases.some((other) => other !== one && overlapOf(other, b) > 0);
    });
    if (!areTwo) columns = columns.toSpliced(at, 2, joined(a, b));
  }
  return columns;
}

export const joined = (a: Column, b: Column): Column => ({
  left: Math.min(a.left, b.left),
  right: Math.max(a.right, b.right),
});

export function entriesOf(line: Line, columns: readonly Column[]): Entry[] {
  return line.phrases
    .flatMap((phrase) => splitAlong(phrase, columns))
    .map((phrase) => {
      const met = columns.flatMap((column, at) =>
        overlapOf(column, phrase) > 0.2 * phrase.size ? at : [],
      );
      const first = met[0] ?? nearestOf(phrase, columns);
      return { ...phrase, first, last: met.at(-1) ?? first };
    });
}

export function nearestOf(phrase: Column, columns: readonly Column[]): number {
  const overlaps = columns.map((column) => overlapOf(column, phrase));
  return overlaps.indexOf(Math.max(...overlaps));
}

/** Cells of narrow columns may be no further apart than words. */
function splitAlong(phrase: Phrase, columns: readonly Column[]): Phrase[] {
  const columnOf = (word: Word) => nearestOf(word, columns);
  const pieces = runsOf(phrase.words, (word, before) => columnOf(word) === columnOf(before));
  if (pieces.length === 1) return [phrase];
  const flush = flushPieces(phrase, columns);
  if (flush) return flush;
  const phrases = pieces.map(phraseOf);
  const slack = 0.4 * phrase.size;
  const isAligned = (piece: Phrase) => {
    const column = columns[nearestOf(piece, columns)] ?? piece;
    const offsets = [
      piece.left - column.left,
      piece.right - column.right,
      centreOf(piece) - centreOf(column),
    ];
    return offsets.some((offset) => Math.abs(offset) < slack);
  };
  const gaps = phrases.slice(1).map((piece, at) => piece.left - (phrases[at]?.right ?? 0));
  const isSpaced = !phrase.words[0]?.monospaced && gaps.every((gap) => gap > slack);
  const areFigures = shareOf(phrases.slice(1), ({ text }) => isFigure(text)) === 1;
  return (phrases.every(isAligned) &&
    (areFigures || phrases.length > 2 || gaps.some((gap) => gap > 0.3 * phrase.size))) ||
    isSpaced
    ? phrases
    : [phrase];
}

/** Cuts a phrase whose pieces all end, or all start, exactly where their columns do. */
function flushPieces({ words, size }: Phrase, columns: readonly Column[]): Phrase[] | undefined {
  for (const edge of ["right", "left"] as const) {
    const isFlush = (word: Word | undefined) =>
      word !== undefined &&
      columns.some((column) => Math.abs(column[edge] - word[edge]) < 0.08 * size);
    if (words[0]?.monospaced || !isFlush(words.at(edge === "left" ? 0 : -1))) continue;
    // Only a gap that is wider than the others tells a label from a long one that spills over.
    const space = Math.min(
      ...words.slice(1).map((word, at) => word.left - (words[at]?.right ?? 0)),
    );
    const pieces = runsOf(
      words,
      (word, before) =>
        !isFlush(edge === "left" ? word : before) ||
        (edge === "left" && word.left - before.right < 1.2 * space),
    );
    if (pieces.length > 1) return pieces.map(phraseOf);
  }
  return undefined;
}
