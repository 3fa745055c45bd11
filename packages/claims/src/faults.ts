// The words of a sentence that made it fail, where that can be told.
import type { CheckedClaim } from "#contracts";
import { codePointLength, figuresIn, fold, sameFigure, wordsOf, type Range } from "#search";
import type { TextClaim } from "./texts.ts";

type Verdict = Omit<CheckedClaim, "id">;

const MAX_FAULTS = 5;
const FAILED = new Set(["partial", "contradicted", "unsupported", "fabricated_quote"]);
/** How the critic's reasons name words of the claim. */
const NAMED =
  /^The claim says (.+?), but |^"(.+?)…?" is not in |(?:but not:|extend this to) "(.+?)…?"/;
const NAME = /(?<=[\p{Ll},] )\p{Lu}[\p{L}-]+(?: \p{Lu}[\p{L}-]+)*/gu;

/** A verdict on a claim of a text, with its place and the words at fault. `points` is the text. */
export function withFaults<V extends Verdict>(
  verdict: V,
  claim: Pick<TextClaim, "claim" | "evidence" | "start" | "end">,
  points: readonly string[],
) {
  const { start, end } = claim;
  const sentence = points.slice(start, end).join("");
  const faults = (FAILED.has(verdict.verdict) ? faultsIn(sentence, verdict, claim) : [])
    .sort((a, b) => a.start - b.start)
    .filter((range, at, all) => all.slice(0, at).every((earlier) => earlier.end <= range.start))
    .slice(0, MAX_FAULTS)
    .map((range) => ({
      words: sentence.slice(range.start, range.end),
      start: start + codePointLength(sentence.slice(0, range.start)),
      end: start + codePointLength(sentence.slice(0, range.end)),
    }));
  return { ...verdict, start, end, ...(faults.length > 0 && { faults }) };
}

/** What the critic named, or else the figures and names that no source has. */
function faultsIn(
  sentence: string,
  { reason }: Verdict,
  { claim, evidence }: Pick<TextClaim, "claim" | "evidence">,
): Range[] {
  const named = placeOf(NAMED.exec(reason)?.slice(1).join("") ?? "", sentence);
  if (named.length > 0) return named;
  // Of a document in the library only the closest sentences are at hand, which proves no absence.
  if (evidence.some(({ text }) => text === undefined)) return [];
  const source = evidence.map(({ text }) => text).join("\n");
  const [figures, words] = [figuresIn(source), fold(source)];
  return [
    ...figuresIn(claim)
      .filter((figure) => !figures.some((other) => sameFigure(figure, other)))
      .map(({ written }) => written),
    ...(claim.match(NAME) ?? []).filter((name) =>
      wordsOf(name).every((word) => !words.includes(word)),
    ),
  ].flatMap((absent) => placeOf(absent, sentence));
}

/** The first place where a sentence has these words, whatever markup is between them. */
function placeOf(words: string, sentence: string): Range[] {
  const parts = words.match(/[\p{L}\p{N}]+/gu);
  if (!parts) return [];
  const pattern = String.raw`(?<![\p{L}\p{N}]|\d[.,])[$€£]?${parts.join(String.raw`[^\p{L}\p{N}]+`)}%?(?!\p{N}|[.,]\d)`;
  const match = new RegExp(pattern, "iu").exec(sentence);
  return match ? [{ start: match.index, end: match.index + match[0].length }] : [];
}
