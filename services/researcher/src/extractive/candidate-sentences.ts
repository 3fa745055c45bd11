import { LIMITS, type Claim, type Passage } from "#contracts";
import { oneLine } from "#runtime";
import { fold, leadInsOf, sentencesOf, type Range } from "#search";
import { evidenceAt } from "../sources/evidence.ts";

const MAX_FINDINGS = 3;
/** A sentence that starts like this cannot be understood without the one before. */
const REFERS_BACK =
  /^(he|she|it|they|his|her|its|their|this|these|that|those|such|ella|ellos|ellas|su|sus|esto|este|esta|estos|estas|eso|ese|esa|dich[oa]s?)\b/;

/** One whole sentence of a passage, or two in a row. */
export interface Candidate extends Range {
  readonly passage: Passage;
  /** In a `linked` pair, the second sentence cannot be understood without the first. */
  readonly kind: "single" | "pair" | "linked";
}

export interface Scored extends Candidate {
  readonly score: number;
  /** What to quote in its place: the first of these that repeats nothing. */
  readonly wider?: readonly Candidate[];
}

export const textOf = ({ passage, start, end }: Range & { passage: Passage }) =>
  passage.text.slice(start, end);

export function candidatesIn(passage: Passage): Candidate[] {
  const sentences = sentencesOf(passage.text);
  return sentences.flatMap((sentence, index): Candidate[] => {
    const alone = { ...sentence, passage, kind: "single" } as const;
    const next = sentences[index + 1];
    const between = next && passage.text.slice(sentence.end, next.start);
    const isQuestion = textOf(alone).endsWith("?");
    // In a list of questions and answers, the question matches best and the answer follows it.
    if (!next || (!isQuestion && /\n\s*\n|\S/.test(between ?? "")))
      return isQuestion ? [] : [alone];
    if (next.end - sentence.start > LIMITS.quoteChars) return [alone];
    const linked = isQuestion || REFERS_BACK.test(fold(textOf({ ...next, passage })));
    const both = { ...alone, end: next.end, kind: linked ? "linked" : "pair" } as const;
    return isQuestion ? [both] : [both, alone];
  });
}

/** The best few that score at least `least` and do not repeat each other. */
export function claimsFrom(candidates: readonly Scored[], least: number): Claim[] {
  const chosen: Candidate[] = [];
  for (const candidate of candidates.toSorted((a, b) => b.score - a.score)) {
    if (chosen.length === MAX_FINDINGS || candidate.score < least) break;
    const fresh = [...(candidate.wider ?? []), candidate].find(
      (one) => !chosen.some((other) => repeats(one, other)),
    );
    if (fresh) chosen.push(fresh);
  }
  return chosen.map(({ passage, ...range }) => {
    const evidence = [...leadInsOf(passage.text, range.start), range]
      .slice(-LIMITS.quotesPerFinding)
      .map((part) => evidenceAt(passage, passage.text, part));
    return { claim: oneLine(evidence.map(({ quote }) => quote).join(" ")), evidence };
  });
}

function repeats(a: Candidate, b: Candidate): boolean {
  if (a.passage === b.passage) return a.start < b.end && b.start < a.end;
  return a.passage.snapshot === b.passage.snapshot && textOf(a) === textOf(b);
}
