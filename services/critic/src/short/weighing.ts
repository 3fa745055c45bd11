// How the critic's ruling on a statement and the local model's own odds make one decision.
// The numbers were chosen on the data of docs/figures.md, for the default models.
import { asksYesOrNo, type ShortDraft } from "#contracts";
import type { Ruling } from "../claim/case.ts";

/** In log odds of the critic's score. */
const WEIGHTS = {
  yesOrNo: { constant: -0.4, odds: 0.25 },
  value: { constant: 0, odds: 0.1 },
  /** The model gives a true no about as much as "Unknown". */
  no: 3,
  mostOdds: 10,
  reader: 0.2,
  mostFromReader: 2.5,
  /** The reader misses an answer that is in other words, so alone it can only send one to review. */
  leastFromReader: -1.5,
};
/** An answer needs no review from this total, if the critic alone gives it this score. */
const CLEAR = { total: 0.8, score: 0.6, withoutOdds: 0.8 };
/** Under these odds that the documents are silent, a passage came near. */
const SURELY_SILENT = 6;

export type Outcome = "clear" | "weak" | "failed";

export const isNearMiss = ({ odds = Infinity }: ShortDraft) => odds < SURELY_SILENT;

export function weighed(
  draft: ShortDraft,
  { verdict, score, checks }: Pick<Ruling, "verdict" | "score" | "checks">,
): Outcome {
  const { value, odds, reader = 0 } = draft;
  if (verdict === "contradicted") return "failed";
  if (odds === undefined) {
    if (verdict !== "supported") return "failed";
    return score >= CLEAR.withoutOdds || checks.includes("judge") ? "clear" : "weak";
  }
  const weights = asksYesOrNo(draft) ? WEIGHTS.yesOrNo : WEIGHTS.value;
  const fromReader = Math.min(WEIGHTS.reader * reader, WEIGHTS.mostFromReader);
  const total =
    weights.constant +
    Math.log(score / Math.max(1 - score, 0.01)) +
    weights.odds * Math.min(odds + (value === "no" ? WEIGHTS.no : 0), WEIGHTS.mostOdds) +
    Math.max(fromReader, WEIGHTS.leastFromReader);
  if (total < 0) return "failed";
  if (fromReader < WEIGHTS.leastFromReader) return "weak";
  return total >= CLEAR.total && score >= CLEAR.score ? "clear" : "weak";
}
