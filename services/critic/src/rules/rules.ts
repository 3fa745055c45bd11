import { reasonFrom } from "#contracts";
import { clip } from "#runtime";
import type { Decision, Place } from "../claim/case.ts";
import { denialOf, isInstruction } from "../text/denials.ts";
import type { Inquiry } from "../text/inquiry.ts";
import { placeOf, type Candidate } from "../text/statements.ts";
import { coverage } from "../text/windows.ts";
import { changedFigure } from "./numbers.ts";
import { negates, repeatedIn } from "./wording.ts";

/** How much of a claim an unquoted sentence must have, for its figures to be about the same thing. */
const SAME_SUBJECT = 0.6;
export const SHOWN_CHARS = 160;

const SPEAKS_OF_FALSEHOOD = /\b(?:myths?|misconceptions?|false|untrue|mitos?|bulos?|fals[oa]s?)\b/i;
const isNegative = (text: string) => /\b(?:not|no|never|nunca)\b|n['’]t\b/i.test(text);

export const contradicted = (reason: string, spans: Place[]): Decision => ({
  verdict: "contradicted",
  score: 0,
  reason,
  spans,
  uncertain: false,
});

export const matched = (reason: string, spans: Place[]): Decision => ({
  verdict: "supported",
  score: 1,
  reason,
  spans,
  uncertain: false,
  plain: true,
});

function repeatsOf({ claim, statement, candidates }: Inquiry) {
  const found = repeatedIn(claim, candidates);
  return found.length > 0 || statement === claim ? found : repeatedIn(statement, candidates);
}

/** Passes a claim that repeats whole sentences. */
export function byWording(inquiry: Inquiry): Decision | undefined {
  const [found] = repeatsOf(inquiry);
  return found && matched("The source says this, word for word.", [found.place]);
}

/** A statement that its own source denies supports nothing. Cues can mislead, so a judge may look. */
export function byDenial(inquiry: Inquiry, passed: Decision): Decision | undefined {
  const restingOn = passed.plain ? repeatsOf(inquiry) : paraphrased(inquiry, passed);
  for (const { first, last } of restingOn) {
    const denial = denialOf(first, last);
    if (!denial) continue;
    const reason = `The source has these words, but presents them as untrue: "${clip(denial.words, SHOWN_CHARS)}"`;
    const places = [first, ...(denial.range ? [{ ...first, ...denial.range }] : [])];
    return { ...contradicted(reason, places.map(placeOf)), uncertain: true };
  }
  return undefined;
}

/** The statement on which a pass rests most. */
export const decidingStatement = ({ candidates }: Inquiry, { spans: [span] }: Decision) =>
  candidates.find(({ of, start }) => of.index === span?.source && start === span.start);

/** A claim that denies a myth agrees with the source. */
function paraphrased(inquiry: Inquiry, passed: Decision): { first: Candidate; last: Candidate }[] {
  const [{ statement }, first] = [inquiry, decidingStatement(inquiry, passed)];
  if (!first || SPEAKS_OF_FALSEHOOD.test(statement)) return [];
  return isNegative(statement) === isNegative(first.text) ? [{ first, last: first }] : [];
}

/** Rejects a figure, unit or date that is nowhere in the source, and has taken another's place. */
export function byFigures(inquiry: Inquiry): Decision | undefined {
  const { statement, sources, candidates } = inquiry;
  const [best] = (repeatsOf(inquiry).length === 0 && inquiry.window?.chosen) || [];
  if (!best) return undefined;
  const evidence = (statements: readonly { text: string }[]) =>
    statements.flatMap(({ text }) => (isInstruction(text) ? [] : text)).join("\n");
  const quoted = sources.every(({ quote }) => quote);
  // A row's figures may be in the thousands of its caption, which the check of cells knows.
  if (best.caption !== undefined && !quoted) return undefined;
  const isAbout =
    quoted ||
    candidates.length === 1 ||
    coverage(statement.replace(/\d+/g, " "), [best]) >= SAME_SUBJECT;
  const changed =
    isAbout &&
    changedFigure(statement, evidence(quoted ? candidates : [best]), () =>
      sources
        .map(({ heading = "", statements }) => `${heading}\n${evidence(statements)}`)
        .join("\n"),
    );
  if (!changed) return undefined;
  const code = quoted ? "figure_differs_from_quote" : "figure_differs";
  const reason = reasonFrom([
    { code, params: { claimed: changed.claimed, found: changed.quoted } },
  ]);
  // A figure may follow from several sources in a way that no rule tries.
  return { ...contradicted(reason, [placeOf(best)]), ...(sources.length === 1 && { plain: true }) };
}

/** Rejects a sentence of the source with a "not" added or dropped. */
export function byNegation({ statement, window }: Inquiry): Decision | undefined {
  const [best] = window?.chosen ?? [];
  if (!best || !negates(statement, best.text) || denialOf(best)) return undefined;
  return contradicted(`The source says the opposite: "${clip(best.text, SHOWN_CHARS)}"`, [
    placeOf(best),
  ]);
}
