// Scores each cell of a table by how well its labels and headers fit a question.
import type { TableRows } from "#contracts";
import type { Row } from "../structure.ts";
import type { Asked, Fit } from "./labels.ts";

/** In words of the question. Chosen on the tables of docs/figures.md. */
const WORTH = {
  /** A word in the caption, in a heading, and in a cell that is not a label. */
  caption: 0.6,
  heading: 0.3,
  otherCell: 0.85,
  /** The cost of a header or a label that was not asked for, and of a group. */
  unasked: 0.7,
  unaskedGroup: 0.2,
  /** What two words add when they stand together, as in the question. */
  pair: 0.25,
  /** What it adds that the column is of what the question opens by asking for. */
  focus: 0.3,
};
/** A longer cell is prose, and does not name its row. */
const NAMING_CHARS = 80;

/** Some rows of a table, with the headings and the name of the document that they are in. */
export interface TableSource {
  readonly table: TableRows;
  readonly context: string;
}

export interface Candidate<Source extends TableSource = TableSource> {
  readonly source: Source;
  readonly row: Row;
  readonly column: number;
  readonly score: number;
  /** The share of the question that the row, the column and their table account for. */
  readonly explained: number;
  /** For each word of the question, how well the cell's labels, headers or context have it. */
  readonly hits: readonly number[];
  readonly groups: readonly Fit[];
  readonly labels: readonly Fit[];
  readonly headers: readonly Fit[];
  /** The other cells that the question names. */
  readonly others: readonly Fit[];
}

export const bestOf = (fits: readonly Fit[], q: number) =>
  fits.reduce((best, { hits }) => Math.max(best, hits[q] ?? 0), 0);

const sumOf = (fits: readonly Fit[], of: (fit: Fit) => number) =>
  fits.reduce((sum, fit) => sum + of(fit), 0);

export function candidatesIn<Source extends TableSource>(
  asked: Asked,
  source: Source,
): Candidate<Source>[] {
  const { caption = "", columns, labels: count, rows } = source.table;
  const headers = columns.map((path) => path.map((header) => asked.fit(header)));
  // A band over all the values, such as "Year", tells none of them apart, and need not be asked for.
  const [first = [], ...rest] = headers.slice(count);
  const bands = first.filter(
    (band) => rest.length > 0 && rest.every((path) => path.includes(band)),
  );
  const titles = [asked.fit(caption), ...headers.slice(0, count).flat()];
  const context = asked
    .fit(source.context)
    .hits.map((hit, q) => Math.max(WORTH.caption * bestOf(titles, q), WORTH.heading * hit));

  return rows.flatMap((row) => {
    const groups = (row.groups ?? []).map((group) => asked.fit(group));
    const cells = row.values.map((value, column) =>
      column < count || identifies(asked, value, headers[column]) ? asked.fit(value) : undefined,
    );
    return headers.flatMap((own, column): Candidate<Source> | [] => {
      const isFocus = bestOf(own, asked.focus) > 0;
      // A label is the answer only to a question that asks for it by its header.
      if (column < count && (!isFocus || cells[column]?.share)) return [];
      const used = [...cells.keys()].filter((at) => at !== column && row.values[at] && cells[at]);
      const labels = used.flatMap((at) => (at < count && cells[at]) || []);
      const others = used.flatMap((at) => (at >= count && cells[at]) || []);
      const direct = [...groups, ...labels, ...own];
      const aside = [...others, ...used.flatMap((at) => (at >= count && headers[at]) || [])];
      // A value's own sign says what it is, as a header would.
      if (row.values[column]?.endsWith("%")) aside.push(asked.fit("%"));

      const hits = context.map((around, q) =>
        Math.max(bestOf(direct, q), WORTH.otherCell * bestOf(aside, q), around),
      );
      const score =
        hits.reduce((sum, hit, q) => sum + hit * (asked.weights[q] ?? 0), 0) +
        WORTH.focus * Number(isFocus) +
        WORTH.pair * sumOf(direct, ({ pairs }) => Math.min(pairs, 3)) -
        WORTH.unasked *
          sumOf([...labels, ...own], (fit) => (bands.includes(fit) ? 0 : fit.unasked)) -
        WORTH.unaskedGroup * sumOf(groups, ({ unasked }) => unasked);
      const explained = shareExplained(asked, hits);
      return { source, row, column, score, explained, hits, groups, labels, headers: own, others };
    });
  });
}

function shareExplained({ words, weights }: Asked, hits: readonly number[]): number {
  let [met, unmet] = [0, 0];
  for (const [q, { kind }] of words.entries()) {
    const weight = weights[q] ?? 0;
    if (hits[q]) met += weight;
    // A name that the table lacks is mostly that of whoever the whole document is about.
    else if (kind !== "general") unmet += kind === "name" ? 0.4 * weight : weight;
  }
  return met / (met + unmet || 1);
}

/** Whether a question names a row by this cell. A figure needs its header, as in "order 42". */
function identifies(asked: Asked, value: string, headers: readonly Fit[] = []): boolean {
  if (!value || value.length > NAMING_CHARS) return false;
  const isFigure = !/\p{L}|\d{4}-\d\d|\d\/\d/u.test(value) && !/^(?:19|20)\d\d$/.test(value);
  if (isFigure && !headers.some(({ share }) => share >= 0.5)) return false;
  const { share, isGeneral, hits, words } = asked.fit(value);
  // The 18 of "under 18" is the header's, and does not name a row whose value is 18.
  const isOwn = (hit: number, q: number) => hit > 0.9 && !bestOf(headers, q);
  const hasFigure = words.some(({ text }) => /\d/.test(text));
  return !isGeneral && share >= (hasFigure ? 1 : 0.5) && hits.some(isOwn);
}
