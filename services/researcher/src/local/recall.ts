// The few lines that the model reads. Every token costs time, so they are chosen one by one.
import type { Claim, Hit } from "#contracts";
import { clip } from "#runtime";
import { labelOf, languageOf, matchesIn, queryTermsOf } from "#search";
import type { Sources } from "../sources/sources.ts";
import { lineOf, linesIn, type Line } from "./lines.ts";

/** Chosen on the data of docs/figures.md, for the default reranker. */
const TUNING = {
  /** How many lines the reranker reads: those of the best passages, and those with the words. */
  reranked: 48,
  wordShare: 0.1,
  /** The logits that a line gains for each unit of its passage's score. */
  passage: 15,
  /** The model reads lines within this many logits of the best, up to these limits. */
  margin: 7,
  lines: 6,
  chars: 850,
};

export interface RankedLine extends Line {
  readonly score: number;
}

/** Best first. `cells` are what the table rules found, which the reranker reads poorly. */
export async function bestLines(
  question: string,
  hits: readonly Hit[],
  cells: readonly Claim[],
  scorer: Pick<Sources, "score">,
): Promise<RankedLine[]> {
  const terms = queryTermsOf(question);
  const all = hits.flatMap((hit) => {
    const language = languageOf(hit.text);
    return linesIn(hit).map((line) => {
      const matches = matchesIn(terms, line.text, language).filter(Boolean).length;
      const guess = hit.score + (TUNING.wordShare * matches) / (terms.length || 1);
      return { line, hit, guess };
    });
  });
  const likely = all.sort((a, b) => b.guess - a.guess).slice(0, TUNING.reranked);
  const texts = likely.map(({ line }) => `${line.heading}\n${line.text}`);
  const scores = await scorer.score("relevance", question, texts);
  const ranked = likely
    .map(({ line, hit, guess }, at) => ({
      ...line,
      score: scores ? (scores[at]?.logit ?? 0) + TUNING.passage * hit.score : guess,
    }))
    .sort((a, b) => b.score - a.score);

  const score = ranked[0]?.score ?? 0;
  const leading = cells.flatMap(({ evidence: [cell], ...claim }) =>
    cell?.cell ? { ...lineOf({ ...claim, evidence: [cell] }, labelOf(cell)), score } : [],
  );
  const chosen: RankedLine[] = [];
  let room = TUNING.chars;
  for (const line of [...leading.slice(0, 1), ...ranked]) {
    if (chosen.length === TUNING.lines || line.score < score - TUNING.margin) break;
    if (chosen.some((other) => repeats(line, other))) continue;
    if (chosen.length > 0 && line.text.length > room) continue;
    chosen.push({ ...line, text: clip(line.text, 2 * TUNING.chars) });
    room -= line.text.length;
  }
  return chosen;
}

const placeOf = ({ evidence }: Line) => evidence.map((one) => one.snapshot + one.start).join();
const repeats = (a: Line, b: Line) => a.text === b.text || placeOf(a) === placeOf(b);
