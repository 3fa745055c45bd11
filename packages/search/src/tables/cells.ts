// Finds the cell that a question names, by the words of its row and of its column.
import type { TableRows } from "#contracts";
import { fold } from "../language.ts";
import type { Row } from "../structure.ts";
import { Asked, type Fit } from "./labels.ts";

/** In words of the question. Chosen on the tables of docs/tables.md. */
const TUNING = {
  /** What a word counts for in the caption or a heading, and in a cell that is not a label. */
  context: 0.5,
  otherCell: 0.85,
  /** The cost of a header or a label that was not asked for, and of a group. */
  unasked: 0.7,
  unaskedGroup: 0.2,
  /** What two words add when they stand together, as in the question. */
  pair: 0.25,
  /** How far ahead of any other value a cell must be. */
  lead: 0.2,
  /** The share of the question that a cell must account for, if both its row and column are named. */
  explained: 0.45,
  /** The same, if its column is only the table's one column of values, or its total. */
  explainedUnnamed: 0.7,
};
const MAX_ROWS = 3;
/** A longer cell is prose, and does not name its row. */
const NAMING_CHARS = 80;

const ASKS_FOR_NUMBER =
  /\b(?:how many|how much|cuant[oa]s?|what (?:percentage|share|proportion))\b/;
const ASKS_FOR_WORDS =
  /^\W*(?:who|whom|why|quien(?:es)?|por que|how (?:do|does|did|can|is|are)|como)\b/;

/** Some rows of a table, with the headings and the name of the document that they are in. */
export interface TableSource {
  readonly table: TableRows;
  readonly context: string;
}

export interface Choice<Source> {
  readonly source: Source;
  readonly row: Row;
  /** Absent if the cell is in doubt. */
  readonly column?: number | undefined;
  /** The share of the question that the row, the column and their table account for. */
  readonly explained: number;
}

interface Candidate<Source> extends Choice<Source> {
  readonly column: number;
  readonly score: number;
  /** For each word of the question, how well the cell's labels, headers or context have it. */
  readonly hits: readonly number[];
  readonly labels: readonly Fit[];
  readonly headers: readonly Fit[];
  /** The other cells that the question names. */
  readonly others: readonly Fit[];
}

/**
 * The cell that a question names. If it is in doubt, the few rows that could be meant, and if no
 * row is named, nothing. `documentOf` keeps apart the documents, each of which may have an answer.
 */
export function chooseCells<Source extends TableSource>(
  question: string,
  sources: readonly Source[],
  documentOf: (source: Source) => string = () => "",
): Choice<Source>[] {
  const asked = new Asked(question);
  const all = sources.flatMap((source) => candidatesIn(asked, source));
  const named = all.filter((one) => namesRow(asked, one)).sort((a, b) => b.score - a.score);
  const [best] = named;
  if (!best || isOfAnotherTime(asked, best, sources)) return [];

  const close = named.filter(({ score }) => score > best.score - TUNING.lead);
  const choices = [...new Set(close.map(({ source }) => documentOf(source)))].flatMap(
    (document) => {
      const [first, ...rivals] = close.filter(({ source }) => documentOf(source) === document);
      if (!first) return [];
      const valueOf = ({ row, column }: Candidate<Source>) => row.values[column];
      const isAlone = rivals.every((rival) => valueOf(rival) === valueOf(first));
      if (isAlone && namesColumn(asked, first) && suits(question, first))
        return [choiceOf(first, first.column)];
      const rows = [...new Map([first, ...rivals].map((one) => [one.row, one])).values()];
      const isClear = rows.length <= MAX_ROWS && first.explained >= TUNING.explainedUnnamed;
      return isClear && !ASKS_FOR_WORDS.test(fold(question))
        ? rows.map((one) => choiceOf(one))
        : [];
    },
  );
  return choices.slice(0, MAX_ROWS);
}

const choiceOf = <Source>({ source, row, explained }: Candidate<Source>, column?: number) => ({
  source,
  row,
  column,
  explained,
});

function candidatesIn<Source extends TableSource>(
  asked: Asked,
  source: Source,
): Candidate<Source>[] {
  const { caption = "", columns, labels: count, rows } = source.table;
  const headers = columns.map((path) => path.map((header) => asked.fit(header)));
  const around = [asked.fit(caption), asked.fit(source.context), ...headers.slice(0, count).flat()];
  const bestOf = (fits: readonly Fit[], q: number) =>
    fits.reduce((best, { hits }) => Math.max(best, hits[q] ?? 0), 0);
  const context = asked.words.map((_, q) => bestOf(around, q));
  const sumOf = (fits: readonly Fit[], of: (fit: Fit) => number) =>
    fits.reduce((sum, fit) => sum + of(fit), 0);

  return rows.flatMap((row) => {
    const groups = (row.groups ?? []).map((group) => asked.fit(group));
    const cells = row.values.map((value, column) =>
      column < count || (value.length <= NAMING_CHARS && identifies(asked, value, headers[column]))
        ? asked.fit(value)
        : undefined,
    );
    return columns.flatMap((_, column): Candidate<Source> | [] => {
      const own = headers[column] ?? [];
      // A label is the answer only to a question that asks for it by its header.
      if (column < count && (!own.some(({ share }) => share >= 0.5) || cells[column]?.share))
        return [];
      const isUsed = (at: number) => at !== column && row.values[at];
      const labels = cells.slice(0, count).flatMap((fit, at) => (isUsed(at) && fit) || []);
      const used = [...cells.keys()].filter((at) => at >= count && isUsed(at) && cells[at]);
      const others = used.flatMap((at) => cells[at] ?? []);
      const [direct, aside] = [
        [...groups, ...labels, ...own],
        [...others, ...used.flatMap((at) => headers[at] ?? [])],
      ];

      let [score, explained, whole] = [0, 0, 0];
      const hits = asked.weights.map((weight, q) => {
        const hit = Math.max(bestOf(direct, q), TUNING.otherCell * bestOf(aside, q));
        score += weight * Math.max(hit, TUNING.context * (context[q] ?? 0));
        const isMet = hit > 0 || Boolean(context[q]);
        // A name that the table lacks is mostly that of whoever the whole document is about.
        const kind = asked.words[q]?.kind;
        if (isMet) explained += weight;
        whole += isMet ? weight : weight * (kind === "general" ? 0 : kind === "name" ? 0.4 : 1);
        return Math.max(hit, context[q] ?? 0);
      });
      const unasked = ({ unasked: share }: Fit) => share;
      score +=
        TUNING.pair * sumOf(direct, ({ pairs }) => Math.min(pairs, 3)) -
        TUNING.unasked * sumOf([...labels, ...own], unasked) -
        TUNING.unaskedGroup * sumOf(groups, unasked);
      const found = { source, row, column, score, hits, labels, headers: own, others };
      return { ...found, explained: explained / (whole || 1) };
    });
  });
}

/** Whether a question names a row by this cell. A figure needs its header, as in "order 42". */
function identifies(asked: Asked, value: string, headers: readonly Fit[] = []): boolean {
  if (!value) return false;
  const isFigure = !/\p{L}|\d{4}-\d\d|\d\/\d/u.test(value) && !/^(?:19|20)\d\d$/.test(value);
  if (isFigure && !headers.some(({ share }) => share >= 0.5)) return false;
  const { share, isGeneral, hits } = asked.fit(value);
  return !isGeneral && share >= (/\d/.test(value) ? 1 : 0.5) && hits.some((hit) => hit > 0.9);
}

/** The question's own words that nothing about a cell accounts for. */
const unmetBy = ({ words }: Asked, { hits }: Candidate<unknown>) =>
  words.filter(({ kind }, q) => !hits[q] && kind !== "general");

/** Whether a question says something else just where a label has a word that it lacks. */
const isSwapped = ({ words }: Asked, { hits }: Candidate<unknown>, { swapped, share }: Fit) =>
  swapped.some((q) => {
    const kind = words[q]?.kind;
    return !hits[q] && kind !== "general" && (kind !== "word" || share < 0.6);
  });

function namesRow(asked: Asked, one: Candidate<TableSource>): boolean {
  const { labels, others, source, row } = one;
  if ([...labels, ...others].some((label) => isSwapped(asked, one, label))) return false;
  const isTelling = ({ hits, share }: Fit) =>
    share > 0 &&
    hits.some(
      (hit, q) =>
        hit > 0 &&
        asked.words[q]?.kind !== "general" &&
        (share >= 0.5 || (hit > 0.9 && !one.headers.some((header) => header.hits[q]))),
    );
  if (labels.some(isTelling) || others.length > 0) return true;
  // A question about the whole need not say "total", but then it must name nothing else.
  const isWhole = labels.every(({ isGeneral }) => isGeneral) || source.table.rows.length === 1;
  const inGroup = row.groups?.some((group) => asked.fit(group).share >= 0.5);
  const isSaid = labels.some(({ share }) => share >= 0.5) || inGroup;
  return (
    isWhole && unmetBy(asked, one).filter(({ kind }) => !isSaid || kind !== "word").length === 0
  );
}

function namesColumn(asked: Asked, one: Candidate<TableSource>): boolean {
  const { headers, explained, source } = one;
  if (headers.some((header) => isSwapped(asked, one, header) && header.share < 0.6)) return false;
  const unmet = unmetBy(asked, one);
  // "Under 18" is not the column for those over 65.
  const lacksNumber = ({ words, hits }: Fit) =>
    words.some(
      ({ kind, bracketed, text }) =>
        kind === "number" && !bracketed && !asked.words.some((w, q) => hits[q] && w.text === text),
    );
  if (unmet.some(({ kind }) => kind === "number") && headers.some(lacksNumber)) return false;
  if (headers.some(({ share, isGeneral }) => share >= (isGeneral ? 0.5 : 0.2))) {
    return explained >= TUNING.explained;
  }
  const isOnly = source.table.columns.length - source.table.labels === 1;
  if (isOnly) return explained >= (headers.length > 0 ? TUNING.explainedUnnamed : 0.6);
  return headers.every(({ isGeneral }) => isGeneral) && headers.length > 0 && unmet.length === 0;
}

/** Whether a value is of the kind that a question asks for. */
function suits(question: string, { row, column }: Candidate<unknown>): boolean {
  const [words, value = ""] = [fold(question), row.values[column]];
  if (ASKS_FOR_WORDS.test(words)) return /\p{L}{2}/u.test(value);
  return value !== "" && (!ASKS_FOR_NUMBER.test(words) || /\d/.test(value) || value.length <= 30);
}

/** Whether a question is about a year or a month, and the cell's table only about others. */
function isOfAnotherTime(
  asked: Asked,
  best: Candidate<TableSource>,
  sources: readonly TableSource[],
) {
  const { caption = "", columns } = best.source.table;
  const same = sources.filter(
    ({ table, context }) =>
      table.caption === best.source.table.caption && context === best.source.context,
  );
  const own = [
    caption,
    ...columns.flat(),
    ...best.row.values.slice(0, best.source.table.labels),
    ...(best.row.groups ?? []),
  ];
  const inHeaders = same
    .flatMap(({ table }) => table.columns.flat())
    .map((text) => asked.fit(text));
  return asked.words.some(
    ({ kind }, q) =>
      (kind === "year" || kind === "month") &&
      !best.hits[q] &&
      !inHeaders.some(({ hits }) => hits[q]) &&
      !asked.words.some((other, n) => other.kind === kind && best.hits[n]) &&
      own.some((text) => asked.fit(text).words.some((word) => word.kind === kind)),
  );
}
