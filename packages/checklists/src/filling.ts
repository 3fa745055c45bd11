// What is written for one question: its answer, its evidence, and whether a person must read it.
import { citations, partsOfReason, reasonFrom, type Evidence } from "#contracts";
import {
  approvalWords,
  placesOf,
  quoteToRead,
  spelledValue,
  WORDS,
  type Language,
  type ShownResult,
} from "#exports";
import { clip, oneLine } from "#runtime";
import { allowedAs } from "./allowed-values.ts";
import type { Layout } from "./layout.ts";
import type { PlacedQuestion } from "./questions.ts";
import { textAt } from "./table.ts";

const QUOTES = 2;
const QUOTE_CHARS = 700;

const TEXTS = {
  en: {
    answer: "Answer",
    comment: "Comment",
    review: "REVIEW",
    notStated: "Not stated in the documents.",
    nearest: "The nearest passage:",
    notAllowed: "The answer is not one of the values that the cell allows.",
    undecided: "These sentences match the question, and no answer was decided from them.",
    suggestion: (value: string) => `Unchecked suggestion: ${value}.`,
  },
  es: {
    answer: "Respuesta",
    comment: "Comentario",
    review: "REVISAR",
    notStated: "No consta en los documentos.",
    nearest: "El pasaje más cercano:",
    notAllowed: "La respuesta no es uno de los valores que admite la celda.",
    undecided:
      "Estas frases coinciden con la pregunta, y no se ha decidido una respuesta con ellas.",
    suggestion: (value: string) => `Sugerencia sin comprobar: ${value}.`,
  },
};

/** How a completed copy shows what was written here: a mark, a quote with its source, a remark. */
export const MARKED = /^(?:REVIEW|REVISAR):/;
export const QUOTED = /“(.+?)” \((.+?\.\w{1,8})(?:, (?:[^()]|\([^()]*\))*)?\)/g;
export const BETWEEN_QUOTES = "” “";
export const REMARKS = /^\[[^\]]*\d{4}-\d\d-\d\d[^\]]*\]/;

function wordsOf(evidence: Evidence): string {
  const { cell } = evidence;
  const words = `“${clip(oneLine(cell?.value ?? quoteToRead(evidence)), QUOTE_CHARS)}”`;
  const headers = cell && [...cell.rowHeaders, ...cell.columnHeaders].join(", ");
  return headers ? `${oneLine(headers)}: ${words}` : words;
}

/** Quotes from one place, such as a list's item and the line that introduces it, name it once. */
function quoted(evidence: readonly Evidence[], language: Language): string[] {
  const places = evidence.map((one) => {
    // A sentence that leads up to a table is not its title.
    const named = one.cell?.caption?.endsWith(":") ? { ...one, cell: undefined } : one;
    return [one.source, ...placesOf(named, WORDS[language])].join(", ");
  });
  return evidence.map((one, at) =>
    !evidence[at + 1]?.cell && places[at] === places[at + 1]
      ? wordsOf(one)
      : `${wordsOf(one)} (${places[at]})`,
  );
}

/** A reason as it is written beside its question, which it then need not repeat. */
function remarkOf(reason: string, language: Language): string {
  const parts = partsOfReason(reason).map((part) =>
    "code" in part && part.code === "not_stated"
      ? { ...part, code: "not_stated_briefly" as const }
      : part,
  );
  return reasonFrom(parts, language);
}

export interface Entry {
  /** As the cell is to have it. Empty if the documents do not say. */
  readonly answer: string;
  /** For the customer. */
  readonly comment: string;
  /** For whoever sends it. It is left out of the clean copy. */
  readonly remark: string;
  readonly review: boolean;
}

export function entryOf(
  { allowed }: PlacedQuestion,
  result: ShownResult,
  language: Language,
): Entry {
  const texts = TEXTS[language];
  const { short, findings, status, gaps, approval } = result;
  const spoken = (value: string) => spelledValue(value, WORDS[language]);
  const value = short ? short.value : null;
  // Only a person may say "N/A".
  const chosen = approval && allowed?.find((one) => one.toLowerCase() === value?.toLowerCase());
  const answer =
    value === null ? "" : allowed ? (chosen ?? allowedAs(value, allowed) ?? "") : spoken(value);
  const basis = short ? findings.filter(({ id = "" }) => short.findings.includes(id)) : findings;
  const quotes = quoted(citations(basis).quotes.slice(0, QUOTES), language);
  const [nearest] = quoted(short?.nearest?.slice(0, 1) ?? [], language);
  const isCutShort = !["complete", "partial", "insufficient_evidence"].includes(status);
  const doubts = [
    result.changedSources && WORDS[language].changedSince(result.changedSources.join(", ")),
    isCutShort &&
      `${WORDS[language].status[status]}. ${remarkOf(gaps[0]?.reason ?? "", language)}`.trim(),
    value !== null && !answer && texts.notAllowed,
    !short && !approval && findings.length > 0 && texts.undecided,
    short?.review &&
      (short.reason ? remarkOf(short.reason, language) : WORDS[language].short.review),
    short?.suggestion && texts.suggestion(spoken(short.suggestion)),
  ].filter(Boolean);
  const review = doubts.length > 0;
  const isSilent = value === null && quotes.length === 0 && !isCutShort;
  // A condition is quoted from the source, so the quote often has it already.
  const condition = quotes.some((quote) => quote.includes(short?.condition ?? ""))
    ? ""
    : short?.condition;
  const said = [
    value !== null && !answer && `${spoken(value)}.`,
    condition && `(${condition})`,
    approval?.comment,
    ...quotes,
  ];
  const evidence = said.filter(Boolean).join(" ");
  const isForCustomer = value !== null || approval !== undefined;
  const whose =
    approval &&
    (approval.kind !== "accepted" || approval.from) &&
    `[${approvalWords({ ...approval, from: undefined }, WORDS[language])}]`;
  const unanswered = [
    isSilent && (review ? nearest && `${texts.nearest} ${nearest}` : texts.notStated),
    !isForCustomer && evidence,
  ];
  return {
    answer,
    comment: isForCustomer ? evidence : "",
    remark: [review && `${texts.review}:`, ...doubts, whose, ...unanswered]
      .filter(Boolean)
      .join(" "),
    review,
  };
}

/** The columns to write in. Those that a sheet lacks are added at its right. */
export function columnsFor(layout: Layout, language: Language, clean: boolean) {
  const { table, header, ticks } = layout;
  const used = table.rows.flatMap(({ cells }) =>
    [...cells].filter(([, { text }]) => text || table.delimited).map(([column]) => column),
  );
  let free =
    used.reduce(
      (last, column) => Math.max(last, column),
      Math.max(layout.answer ?? 0, layout.comment ?? 0),
    ) + 1;
  function added(purpose: "answer" | "comment") {
    if (!table.mayGrow) return undefined;
    if (header && !textAt(header, free)) table.write(header.number, free, TEXTS[language][purpose]);
    return free++;
  }
  const answer = layout.answer ?? (ticks ? undefined : added("answer"));
  // The customer did not ask for comments, so their copy gets none.
  return { answer, comment: layout.comment ?? (clean ? undefined : added("comment")) };
}

export function write(
  { layout: { table, ticks }, row, typed, allowed }: PlacedQuestion,
  entry: Entry,
  columns: ReturnType<typeof columnsFor>,
  clean: boolean,
): void {
  const marked = entry.review && !clean;
  const comment = [!clean && entry.remark, entry.comment].filter(Boolean).join(" ");
  // Without a column for it, a comment goes under the answer, where the cell takes free text.
  const below = columns.comment === undefined && !allowed && !clean ? comment : "";
  if (ticks)
    table.write(row, entry.answer === "no" ? ticks.no : ticks.yes, entry.answer && "X", marked);
  else if (columns.answer !== undefined)
    table.write(row, columns.answer, [entry.answer, below].filter(Boolean).join("\n"), marked);
  if (columns.comment !== undefined && !typed.comment) table.write(row, columns.comment, comment);
}
