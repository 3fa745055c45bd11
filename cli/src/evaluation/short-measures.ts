import type { Result } from "#contracts";
import { figuresIn, matchesIn, queryTermsOf, sameFigure } from "#search";
import type { KnownAnswer } from "./data-set.ts";

/** The share of a known answer's words that a value must have. */
const ENOUGH_WORDS = 0.5;

export interface Answered extends KnownAnswer {
  readonly result: Pick<Result, "ref" | "status" | "short" | "findings" | "gaps">;
}

/** The same figures, and half of the other words. A part in brackets is optional. */
function agrees(value: string, known: string): boolean {
  if (known === "yes" || known === "no") return value === known;
  const needed = known.replace(/\([^()]*\)/g, " ").trim() || known;
  const given = figuresIn(value);
  if (!figuresIn(needed).every((figure) => given.some((one) => sameFigure(one, figure))))
    return false;
  const matches = matchesIn(queryTermsOf(needed), value);
  if (matches.length === 0) return value.toLowerCase().includes(needed.toLowerCase());
  return matches.filter(Boolean).length >= ENOUGH_WORDS * matches.length;
}

/** A run that failed has not refused. */
const isRefused = ({ result: { short, status } }: Answered) =>
  short ? short.value === null : status === "insufficient_evidence";

export function isRight(row: Answered): boolean {
  const value = row.result.short?.value;
  if (row.answers.length === 0) return isRefused(row);
  return typeof value === "string" && row.answers.some((known) => agrees(value, known));
}

function share<Row>(rows: readonly Row[], holds: (row: Row) => boolean): number | null {
  return rows.length > 0 ? Number((rows.filter(holds).length / rows.length).toFixed(3)) : null;
}

export function shortMeasures(rows: readonly Answered[]) {
  const isUnflagged = ({ result }: Answered) => result.short?.review === false;
  const answerable = rows.filter(({ answers }) => answers.length > 0);
  const unanswerable = rows.filter(({ answers }) => answers.length === 0);
  return {
    questions: rows.length,
    right: share(rows, isRight),
    unflagged: share(rows, isUnflagged),
    rightIfUnflagged: share(rows.filter(isUnflagged), isRight),
    answerableRight: share(answerable, isRight),
    answerableRefused: share(answerable, isRefused),
    unanswerableRefused: share(unanswerable, isRefused),
    failed: rows.filter(({ result }) => result.status === "failed").length,
  };
}
