import type { Result } from "#contracts";
import { dollars, oneLine, outlineOf, type Reference, type Statement } from "./outline.ts";
import { collectionsOf } from "./short-answer.ts";
import type { Words } from "./words.ts";

/** Excel spills a cell of over 32,767 characters into new rows. The rest is for escapes. */
const CELL_CHARS = 32_000;

const COLUMNS = [
  "ref",
  "question",
  "short",
  "review",
  "status",
  "answer",
  "references",
  "conflicts",
  "rejected",
  "reviewed",
  "gaps",
  "plan",
  "confidence",
  "cost",
  "reused",
  "run",
  "collection",
] as const;
type Row = Record<(typeof COLUMNS)[number], string>;

/**
 * A spreadsheet that expects the other separator ignores the quotes, and starts a cell after each
 * of its own and on each line. So a formula is defused in those places too.
 */
const FORMULA = /((?:^|\n)\s*|[,;]"*)(?=[=+\-@＝＋－＠])/g;

export const cell = (text: string) => `"${text.replace(FORMULA, "$1'").replaceAll('"', '""')}"`;

export const clip = (text: string, chars: number) =>
  text.length > chars ? `${text.slice(0, chars - 1).toWellFormed()}…` : text;

/** Shortens the texts of a cell that would be too long, and never drops a marker or a reference. */
export function fitted(render: (chars: number) => string): string {
  for (let chars = CELL_CHARS; ; chars = Math.ceil(chars / 2)) {
    const text = render(chars);
    if (cell(text).length <= CELL_CHARS || chars === 1) return text;
  }
}

function line({ label, text, markers, note, sides = [] }: Statement, chars: number): string {
  const parts = [
    label && `${clip(label, chars)}:`,
    clip(text, chars),
    markers.map((number) => `[${number}]`).join(""),
    note && `— ${clip(note, chars)}`,
  ];
  return [parts.filter(Boolean).join(" "), ...sides.map((side) => line(side, chars))].join("\n");
}

const lines = (statements: readonly Statement[]) =>
  fitted((chars) => statements.map((one) => line(one, chars)).join("\n"));

const referenceLine = ({ number, source, place, quote }: Reference, chars: number) =>
  `[${number}] ${clip(source, chars)}, ${clip(place, chars)}: “${clip(quote, chars)}”`;

function rowOf(result: Result, words: Words, decimal: string): Row {
  const { short, answer, sections, references } = outlineOf(result, words);
  const notStated = short?.note && !result.short?.review ? [{ text: short.note, markers: [] }] : [];
  const nearest = sections.nearest.map((one) => ({ ...one, label: words.heading.nearest }));
  return {
    ref: oneLine(result.ref ?? ""),
    question: oneLine(result.question),
    short: short?.answer ?? "",
    review: result.short?.review ? (short?.note ?? "") : "",
    status: words.status[result.status],
    answer: lines([...answer, ...sections.claims]),
    references: fitted((chars) => references.map((one) => referenceLine(one, chars)).join("\n")),
    conflicts: lines(sections.conflicts),
    rejected: lines(sections.rejected),
    reviewed: lines(sections.reviewed),
    gaps: lines([...sections.gaps, ...notStated, ...nearest]),
    plan: lines(sections.plan),
    confidence: words.level[result.confidence.level],
    cost: dollars(result.cost.usd).replace(".", decimal),
    reused: result.reused?.from ?? "",
    run: result.id,
    collection: collectionsOf([result]),
  };
}

/** A check has a row for each claim. */
export function rowsOf(result: Result, words: Words, decimal: string): Row[] {
  if (!result.claims) return [rowOf(result, words, decimal)];
  return result.claims.map((claim, index) => ({
    ...rowOf({ ...result, ref: claim.id, question: claim.claim, claims: [claim] }, words, decimal),
    status: words.verdict[claim.verdict],
    // The cost is the whole run's, and the column must add up.
    ...(index > 0 && { cost: "" }),
  }));
}

/** `semicolons` is for a spreadsheet whose numbers have a decimal comma. */
export function toCsv(results: readonly Result[], words: Words, semicolons: boolean): string {
  const rows = results.flatMap((result) => rowsOf(result, words, semicolons ? "," : "."));
  // Without short answers, each column stays where programs have always found it.
  const unused = [
    ...(results.some(({ short }) => short) ? [] : ["short", "review"]),
    ...(collectionsOf(results) ? [] : ["collection"]),
  ];
  const columns = COLUMNS.filter((column) => !unused.includes(column));
  const table = [words.heading, ...rows].map((row) =>
    columns.map((column) => cell(row[column])).join(semicolons ? ";" : ","),
  );
  // Without the byte-order mark, Excel garbles accents.
  return `\uFEFF${table.join("\r\n")}\r\n`;
}
