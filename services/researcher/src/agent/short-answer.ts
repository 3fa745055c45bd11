import { LIMITS, type Assignment, type ShortDraft } from "#contracts";
import { oneLine } from "#runtime";
import { fold } from "#search";
import type { Notes } from "../state/notebook.ts";
import { answerTypeOf } from "../tools/answer-type.ts";

/** The model's short answer, on the quotes of its findings. Nothing, if it has not decided. */
export function shortDraftOf(assignment: Assignment, notes: Notes): ShortDraft | undefined {
  const { choices, established, passedQuotes } = assignment;
  const { short, claims, answered, conclusions = [] } = notes;
  if (answered === undefined) return undefined;
  const asked = { type: answerTypeOf(assignment), choices };
  const quotes = [...claims, ...established].flatMap(({ evidence }) => evidence);
  const distinct = new Map(
    [...passedQuotes, ...quotes].map((one) => [one.snapshot + one.start, one]),
  );
  const evidence = [...distinct.values()].slice(0, LIMITS.quotesPerFinding);
  if (!answered && evidence.length === 0) return { ...asked, value: null, evidence };
  if (!answered || !short) return undefined;
  // A value that was worked out stands in a conclusion, and in no quote.
  const isWorkedOut =
    conclusions.length > 0 &&
    !["yesno", "choice"].includes(asked.type) &&
    !evidence.some(({ quote }) => fold(quote).includes(fold(short.value)));
  if (isWorkedOut) return undefined;
  const [value, statement] = [short.value, short.statement].map((text) =>
    oneLine(text).toWellFormed(),
  );
  return { ...asked, value: value ?? null, statement, evidence, nearest: evidence };
}
