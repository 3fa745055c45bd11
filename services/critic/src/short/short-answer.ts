// Checks a short answer as a statement about the question's own subject. A quote can be true, and
// resemble the question, and still be about something else.
import { asksYesOrNo, yesOrNo, type CheckedShort, type ShortDraft } from "#contracts";
import { plainText } from "#exports";
import { figuresIn, fold, languageOf, matchesIn, queryTermsOf, sameFigure } from "#search";
import type { Case, Citation, Ruling } from "../claim/case.ts";
import { conditionIn } from "./condition.ts";
import { negated } from "./negation.ts";
import { quotesAlone } from "./quotes-alone.ts";
import { byThreshold, inFigures } from "./threshold.ts";
import { isNearMiss, weighed } from "./weighing.ts";

/** The shares of the question's words that a statement must keep, to pass and to be clear, and of the value's. */
const KEPT = { question: 0.3, clear: 0.5, value: 0.5 };

const DOUBTS = {
  nearMiss: "A passage comes near, and may answer it.",
  weak: "It passed with a weak score.",
  failed: "The critic did not find that the quote answers this question.",
  strays: "It was not stated in the question's own terms.",
  close: "Working days were compared with calendar time.",
};

export interface ShortCase {
  readonly draft: ShortDraft;
  readonly question: string;
  /** Absent if a quote is not in its source. */
  readonly citations: readonly Citation[] | undefined;
  readonly decide: (one: Case) => Promise<Ruling>;
}

export async function checkShort(one: ShortCase): Promise<CheckedShort> {
  const { draft, citations } = one;
  const { type, evidence, nearest } = draft;
  const refused = (doubts: string[], suggestion?: string): CheckedShort => ({
    type,
    value: null,
    evidence: [],
    nearest,
    doubts,
    suggestion,
  });
  if (draft.value === null) return refused(isNearMiss(draft) ? [DOUBTS.nearMiss] : []);
  const question = draft.translation ?? one.question;
  const reading = readingOf(draft, draft.value);
  const value = asChoice(draft, reading.value);
  if (!value)
    return refused(["It is not one of the answers that the question allows."], draft.value);
  if (!citations) return refused(["Its quote is not in the source."], value);
  // A statement that has lost the question's subject would pass on any true quote.
  const kept = keptOf(question, draft.statement ?? "");
  if (kept < KEPT.question) return refused([DOUBTS.strays], value);
  if (reading.fault) return refused([reading.fault], value);

  const decide = (claim: string) => one.decide({ claim, citations: quotesAlone(citations) });
  const ruling = await decide(reading.claim);
  if (ruling.verdict === "not_checked") return refused([ruling.reason], value);
  const outcome = weighed(draft, ruling);
  // Models see more easily that a quote contradicts a yes, than that it entails the no.
  const isRefuted = async () =>
    reading.isDenial && (await decide(draft.statement ?? "")).verdict === "contradicted";
  if (outcome === "failed" && !(await isRefuted())) return refused([DOUBTS.failed], value);
  const doubts = [
    (outcome !== "clear" || kept < KEPT.clear) && DOUBTS.weak,
    reading.isClose && DOUBTS.close,
  ];
  const condition = conditionIn(citations, question);
  return { type, value, evidence, nearest, condition, doubts: doubts.flatMap((d) => d || []) };
}

interface Reading {
  readonly value: string;
  /** What must be true for the value to be the answer. */
  readonly claim: string;
  readonly isDenial?: boolean;
  readonly fault?: string | undefined;
  readonly isClose?: boolean;
}

function shareOf(words: string, text: string): number {
  const matches = matchesIn(queryTermsOf(words), text);
  return matches.length === 0 ? 1 : matches.filter(Boolean).length / matches.length;
}

/** Words cannot be compared across languages. */
function keptOf(question: string, statement: string): number {
  const [asked = ""] = question.split(/(?<=\?)\s/);
  return statement && languageOf(asked) !== languageOf(statement) ? 1 : shareOf(asked, statement);
}

function readingOf(draft: ShortDraft, given: string): Reading {
  const { statement = "", choices } = draft;
  const quotes = draft.evidence.map(({ quote, cell }) => cell?.value ?? plainText(quote)).join(" ");
  if (asksYesOrNo(draft)) {
    const decided = byThreshold(statement, quotes);
    if (decided) return { ...decided, claim: decided.statement };
    const value = yesOrNo(given) ?? "";
    return value === "no"
      ? { value, claim: negated(statement), isDenial: true }
      : { value, claim: statement };
  }
  const known = figuresIn(inFigures(quotes));
  const hasNewFigure = figuresIn(inFigures(given)).some(
    (own) => !known.some((q) => sameFigure(own, q)),
  );
  // Agent mode may word a value in the question's language, and has a judge to read it.
  const hasNewWords =
    draft.odds !== undefined && shareOf(inFigures(given), inFigures(quotes)) < KEPT.value;
  const invents = !choices && (hasNewFigure || hasNewWords);
  const claim = shareOf(given, statement) < KEPT.value ? `${statement} (${given})` : statement;
  return {
    value: given,
    claim,
    fault: invents ? "The value is not in the quote." : undefined,
  };
}

/** In the caller's own spelling. Nothing, if it is none of the choices. */
function asChoice(draft: ShortDraft, value: string): string | undefined {
  const { type, choices } = draft;
  if (!choices || type === "yesno") return value || undefined;
  if (asksYesOrNo(draft)) return choices.find((choice) => yesOrNo(choice) === value);
  if (type !== "list") return choices.find((choice) => fold(choice) === fold(value));
  return choices.filter((choice) => fold(value).includes(fold(choice))).join(", ") || undefined;
}
