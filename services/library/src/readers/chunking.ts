import { LIMITS, type Structure, type TableRows } from "#contracts";
import { sha256 } from "#runtime";
import { codePointLength, MAX_PASSAGE_CHARS, passagesOf, type Range, type Row } from "#search";
import type { ChunkedText, StoredLine, StoredPassage } from "../snapshots/snapshots.ts";
import type { PrintedLine } from "./blocks.ts";
import { unread, type Contents, type Document, type PagedSection } from "./contents.ts";

/** The text between two passages is stored whole, in one MongoDB document. */
const MAX_GAP_CHARS = 1_000_000;
const ROWS_PER_PASSAGE = 30;
const WIDE_HEADER_CHARS = 2_000;

export type ChunkedDocument = Pick<Document, "rowId" | "title"> & ChunkedText;

export function chunkContents({ documents, ...outcome }: Contents): Contents<ChunkedDocument> {
  if (documents.reduce((sum, { text }) => sum + text.length, 0) > LIMITS.textChars) {
    return unread(
      `Its text is over the limit of ${LIMITS.textChars / 1e6} million characters. ` +
        "Split it into several files.",
    );
  }
  const cuts = documents.map(cut);
  const gaps = cuts.flatMap(({ passages, tail }) => [tail, ...passages.map(({ lead }) => lead)]);
  if (gaps.some(({ length }) => length > MAX_GAP_CHARS)) {
    return unread("It has over a million characters of blanks or headings in a row. Remove them.");
  }
  return { ...outcome, documents: cuts };
}

function cut({ text: written, sections, lines = [], ...named }: Document): ChunkedDocument {
  const text = written + endingOf(sections);
  const passages: StoredPassage[] = [];
  let [index, line] = [0, 0];
  for (const section of sections) {
    for (const { range, structure } of piecesOf(text, section)) {
      const [lead, own] = [text.slice(index, range.start), text.slice(range.start, range.end)];
      const from = passages.at(-1)?.end ?? 0;
      const start = from + codePointLength(lead);
      const page = structure?.marks[0]?.page ?? section.page;
      const firstLine = line;
      while ((lines[line]?.start ?? Infinity) < range.end) line++;
      const printed = storedLines(text, { index, offset: from }, lines.slice(firstLine, line));
      passages.push({
        start,
        end: start + codePointLength(own),
        heading: section.heading,
        lead,
        text: own,
        ...(page && { page }),
        ...(structure && { structure }),
        ...(printed.length > 0 && { lines: printed }),
        ...(section.aside && { aside: true }),
      });
      index = range.end;
      // A line that runs on into the next passage belongs to both.
      if (line > firstLine && (lines[line - 1]?.end ?? 0) > index) line--;
    }
  }
  return { ...named, snapshot: `sha256:${sha256(text)}`, passages, tail: text.slice(index) };
}

/**
 * A snapshot has one structure. A document, its PDF and its scan may have the same words, so the
 * last two end in form feeds, which give each a hash of its own.
 */
function endingOf(sections: readonly PagedSection[]): string {
  if (sections.some(({ marks }) => marks?.some(({ ocr }) => ocr))) return "\n\f\n\f";
  return sections.some(({ page }) => page) ? "\n\f" : "";
}

/** The passages of a section, each with its part of the structure. */
function* piecesOf(text: string, section: PagedSection) {
  const { marks = [], table } = section;
  let mark = 0;
  for (const { rows, ...range } of table ? runsOf(text, section, table) : proseOf(text, section)) {
    while ((marks[mark + 1]?.start ?? Infinity) <= range.start) mark++;
    let after = mark;
    while ((marks[after]?.start ?? Infinity) < range.end) after++;
    const own = marks
      .slice(mark, after)
      .map((one) => ({ ...one, start: Math.max(0, one.start - range.start) }));
    const isPlain = !rows && own.every(({ page, section: above, ocr }) => !page && !above && !ocr);
    const structure: Structure = {
      marks: own,
      ...(table && rows && { table: rowsOf(table, rows, range.start) }),
    };
    yield { range, structure: isPlain ? undefined : structure };
  }
}

type Piece = Range & { rows?: Row[] };

const proseOf = (text: string, range: Range): Piece[] =>
  Array.from(passagesOf(text, { ...range, heading: "" }), ({ start, end }) => ({ start, end }));

/** Runs of whole rows. A row that no passage could hold is read as prose. */
function runsOf(text: string, section: Range, { rows }: TableRows): Piece[] {
  const runs: Piece[] = [];
  for (const row of rows) {
    const open = runs.at(-1);
    const fitsFrom = (start: number) => row.end - start <= MAX_PASSAGE_CHARS;
    if (open?.rows && open.rows.length < ROWS_PER_PASSAGE && fitsFrom(open.start)) {
      open.rows.push(row);
      runs[runs.length - 1] = { ...open, end: row.end };
    } else if (fitsFrom(row.start)) {
      const start = !open && fitsFrom(section.start) ? section.start : row.start;
      runs.push({ start, end: row.end, rows: [row] });
    } else for (const piece of proseOf(text, row)) runs.push(piece);
  }
  return runs;
}

/** Of a very wide table, a passage keeps only the columns that its rows fill. */
function rowsOf(table: TableRows, rows: readonly Row[], offset: number): TableRows {
  const isWide = JSON.stringify(table.columns).length > WIDE_HEADER_CHARS;
  const kept = [...table.columns.keys()].filter(
    (column) => !isWide || column < table.labels || rows.some(({ values }) => values[column]),
  );
  return {
    ...table,
    columns: kept.map((column) => table.columns[column] ?? []),
    rows: rows.map(({ start, end, values, ...row }) => ({
      ...row,
      start: start - offset,
      end: end - offset,
      values: kept.map((column) => values[column] ?? ""),
    })),
  };
}

/** `from` is one place of the text, as an index and as an offset in code points. */
function storedLines(
  text: string,
  from: { index: number; offset: number },
  lines: readonly PrintedLine[],
): StoredLine[] {
  const offsetOf = (index: number) =>
    from.offset +
    codePointLength(text.slice(from.index, index)) -
    codePointLength(text.slice(index, from.index));
  const rounded = (share: number) => Math.round(share * 1e4) / 1e4;
  return lines.map(({ start, end, box: { page, x, y, width, height } }) => [
    offsetOf(start),
    offsetOf(end),
    page,
    rounded(x),
    rounded(y),
    rounded(width),
    rounded(height),
  ]);
}
