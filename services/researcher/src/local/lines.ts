// A passage as the numbered lines from which the model picks its quote.
import { LIMITS, type Claim, type Passage } from "#contracts";
import { plainText } from "#exports";
import { labelOf, wordsOf, type Range } from "#search";
import { candidatesIn, claimOf } from "../extractive/candidate-sentences.ts";

/** A list up to this long is one line, since any of its items may be part of the answer. */
const WHOLE_LIST_CHARS = 400;
/** A sentence that leans on the one before comes with it, if the two are no longer than this. */
const PAIR_CHARS = 420;
const LIST = /^[*_]*\s*\n(?:\s*(?:[-*+•]|\d{1,3}[.)])[ \t].*(?:\n[ \t]+\S.*)*)+/;

export interface Line extends Claim {
  readonly heading: string;
  readonly text: string;
}

export const lineOf = (claim: Claim, heading: string): Line => ({
  ...claim,
  heading,
  text: plainText(claim.claim),
});

export function linesIn(passage: Passage): Line[] {
  const all = candidatesIn(passage);
  const ranges: Range[] = [];
  for (const one of all) {
    if (one.kind === "pair" || one.end <= (ranges.at(-1)?.end ?? 0)) continue;
    const { start, end } = one;
    const isAlone = all.some((other) => other.kind === "single" && other.start === start);
    if (one.kind === "linked" && isAlone && end - start > PAIR_CHARS) continue;
    const introduces = /:[*_]*$/.test(passage.text.slice(start, end));
    const list = (introduces && LIST.exec(passage.text.slice(end))?.[0].trimEnd().length) || 0;
    // A longer list's items each bring its introduction along.
    if (list <= WHOLE_LIST_CHARS) ranges.push({ start, end: end + list });
  }
  return ranges
    .filter(({ start, end }) => end - start <= LIMITS.quoteChars)
    .map((range) => lineOf(claimOf({ passage, ...range }), labelOf(passage)))
    .filter(({ text }) => wordsOf(text).length > 1);
}
