import { clip } from "#runtime";
import type { Assessment, Place } from "../claim/case.ts";
import { denialOf, isInstruction } from "../text/denials.ts";
import { placeOf, type Candidate } from "../text/statements.ts";
import { coverage, type Window } from "../text/windows.ts";
import { changedFigure } from "./numbers.ts";
import { negates, repeatedIn } from "./wording.ts";

/** How much of a claim an unquoted sentence must have, for its figures to be about the same thing. */
const SAME_SUBJECT = 0.6;
export const SHOWN_CHARS = 160;

const contradicted = (reason: string, checks: string[], spans: Place[]): Assessment => ({
  verdict: "contradicted",
  score: 0,
  reason,
  checks,
  spans,
  uncertain: false,
});

/** A statement that its own source denies supports nothing. Cues can mislead, so a judge may look. */
export function byDenial(
  first: Candidate,
  last: Candidate,
  checks: string[],
): Assessment | undefined {
  const denial = denialOf(first, last);
  if (!denial) return undefined;
  const reason = `The source has these words, but presents them as untrue: "${clip(denial.words, SHOWN_CHARS)}"`;
  const places = [first, ...(denial.range ? [{ ...first, ...denial.range }] : [])];
  return { ...contradicted(reason, [...checks, "denial"], places.map(placeOf)), uncertain: true };
}

/** Passes a claim that repeats whole sentences, unless the source denies them. */
export function byWording(claim: string, candidates: readonly Candidate[]): Assessment | undefined {
  const checks = ["numbers", "verbatim"];
  const rulings = repeatedIn(claim, candidates).map(
    ({ first, last, place }): Assessment =>
      byDenial(first, last, checks) ?? {
        verdict: "supported",
        score: 1,
        reason: "The source says this, word for word.",
        checks,
        spans: [place],
        uncertain: false,
      },
  );
  return rulings.find(({ verdict }) => verdict !== "supported") ?? rulings[0];
}

/** Rejects a changed figure, unit or date, and a sentence with a "not" added or dropped. */
export function byDifference(
  claim: string,
  candidates: readonly Candidate[],
  { chosen: [best] }: Window,
): Assessment | undefined {
  const evidence = (statements: readonly { text: string }[]) =>
    statements.flatMap(({ text }) => (isInstruction(text) ? [] : text)).join("\n");
  const sources = [...new Set(candidates.map(({ of }) => of))];
  const quoted = sources.every(({ quote }) => quote);
  const isAbout =
    quoted ||
    candidates.length === 1 ||
    coverage(claim.replace(/\d+/g, " "), [best]) >= SAME_SUBJECT;
  const cited = quoted ? candidates : [best];
  const changed =
    isAbout &&
    changedFigure(claim, evidence(cited), () =>
      sources
        .map(({ heading = "", statements }) => `${heading}\n${evidence(statements)}`)
        .join("\n"),
    );
  if (changed) {
    const reason = `The claim says ${changed.claimed}, but the ${quoted ? "quote" : "source"} says ${changed.quoted}.`;
    return contradicted(reason, ["numbers"], [placeOf(best)]);
  }
  if (!negates(claim, best.text) || denialOf(best)) return undefined;
  const reason = `The source says the opposite: "${clip(best.text, SHOWN_CHARS)}"`;
  return contradicted(reason, ["numbers", "negation"], [placeOf(best)]);
}
