// Finds the cell that a question names, by the words of its row and of its column.
import { fold } from "../language.ts";
import { candidatesIn, type Candidate, type TableSource } from "./candidates.ts";
import {
  ASKS_FOR_WORDS,
  EXPLAINED,
  isOfAnotherTime,
  isTooWide,
  namesColumn,
  namesRow,
  saysOpposite,
  suits,
} from "./doubts.ts";
import { Asked } from "./labels.ts";

/** How far ahead of any other value a cell must be, in words of the question. */
const LEAD = 0.2;
const MAX_ROWS = 3;
const MAX_RIVALS = 200;

export type Choice<Source extends TableSource> = Pick<
  Candidate<Source>,
  "source" | "row" | "explained"
> & {
  /** Absent if the cell is in doubt. */
  readonly column?: number | undefined;
};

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
  const named = sources
    .flatMap((source) => candidatesIn(asked, source))
    .filter((one) => namesRow(asked, one))
    .sort((a, b) => b.score - a.score);
  const least = (named[0]?.score ?? 0) - LEAD;
  const leaders = named.filter(({ score }) => score > least).slice(0, MAX_RIVALS);
  const close = leaders.filter(
    (one) => !saysOpposite(asked, one) && !leaders.some((other) => fitsBetter(other, one)),
  );
  if (!close[0] || isOfAnotherTime(asked, close[0], sources)) return [];

  function choose(all: readonly Candidate<Source>[]): Choice<Source>[] {
    const exact = all.filter((one) => !isTooWide(asked, one, sources));
    const [first, ...rivals] = exact.length > 0 ? exact : all;
    if (!first) return [];
    const isAlone = exact.length > 0 && rivals.every((rival) => valueOf(rival) === valueOf(first));
    if (isAlone && namesColumn(asked, first) && suits(question, asked, first)) return [first];
    const rows = [...new Map([first, ...rivals].map((one) => [one.row, one])).values()];
    const isClear = rows.length <= MAX_ROWS && first.explained >= EXPLAINED.unnamed;
    if (!isClear || ASKS_FOR_WORDS.test(fold(question))) return [];
    return rows.map((one) => ({ ...one, column: undefined }));
  }
  return [...new Set(close.map(({ source }) => documentOf(source)))]
    .flatMap((document) => choose(close.filter(({ source }) => documentOf(source) === document)))
    .slice(0, MAX_ROWS);
}

const valueOf = ({ row, column }: Candidate) => row.values[column];

const extraOf = ({ groups, labels, headers }: Candidate) =>
  new Set([...groups, ...labels, ...headers].flatMap(({ extra }) => extra.map(({ text }) => text)));

/** Whether, of two cells of a table, the first fits as well in every word and better in one. */
function fitsBetter(a: Candidate, b: Candidate): boolean {
  const isSame =
    a.source.table.caption === b.source.table.caption && a.source.context === b.source.context;
  if (!isSame || a.headers.length === 0 || a.hits.some((hit, q) => hit < (b.hits[q] ?? 0)))
    return false;
  const [fewer, more] = [extraOf(a), extraOf(b)];
  const isCloser = fewer.size < more.size || a.hits.some((hit, q) => hit > (b.hits[q] ?? 0) + LEAD);
  return isCloser && [...fewer].every((word) => more.has(word));
}
