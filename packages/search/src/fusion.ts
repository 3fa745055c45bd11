import { bestIndexes } from "./best.ts";
import type { WordScores } from "./bm25.ts";
import type { VectorIndex } from "./vectors.ts";

/** One setting for every data set. docs/figures.md has the measurements behind it. */
const TUNING = {
  /** How many rows each way of searching puts forward. */
  candidates: 100,
  /** What having every word of the query adds to a cosine. */
  words: 0.15,
  /** A row with no vector yet is taken to be as near as the row at this rank. */
  assumedRank: 5,
  /** The reranker is slow, so it reads only so many rows, and only those this close to the best. */
  contenders: 8,
  contenderMargin: 0.04,
  /** What one unit of the reranker's logit adds. */
  reranker: 0.01,
};

export interface Scored {
  readonly row: number;
  readonly score: number;
}

const bestFirst = (rows: Scored[]) => rows.sort((a, b) => b.score - a.score || a.row - b.row);

/** Each score is about the share of the query's words that the row has. */
export function byWords({ scores, whole }: WordScores): Scored[] {
  const rows = bestIndexes(scores, TUNING.candidates, 0);
  return rows.map((row) => ({ row, score: (scores[row] ?? 0) / whole }));
}

/**
 * Fuses scores, and not bare ranks. A question in another language matches a few words by chance,
 * and ranks would give those matches half of the vote.
 */
export function byWordsAndMeaning(
  words: WordScores,
  index: VectorIndex,
  query: Int8Array,
  bestByWords = byWords(words),
) {
  const nearest = index.nearest(query, TUNING.candidates);
  const similarity = index.similarityTo(query);
  const assumed = similarity(nearest.slice(0, TUNING.assumedRank).at(-1) ?? 0) ?? 0;
  const rows = new Set([...nearest, ...bestByWords.map(({ row }) => row)]);
  return bestFirst(
    Array.from(rows, (row) => {
      const share = (words.scores[row] ?? 0) / (words.whole || 1);
      return { row, score: (similarity(row) ?? assumed) + TUNING.words * share };
    }),
  );
}

/** The leading rows whose order is in doubt. There are none when one row is well ahead. */
export function contendersOf(ranking: readonly Scored[]): Scored[] {
  const bar = (ranking[0]?.score ?? 0) - TUNING.contenderMargin;
  const close = ranking.slice(0, TUNING.contenders).filter(({ score }) => score > bar);
  return close.length > 1 ? close : [];
}

/** Reorders the leading rows by their logits. None of them falls behind a row that was not read. */
export function reranked(ranking: readonly Scored[], logits: readonly number[]): Scored[] {
  const lowest = Math.min(...logits);
  return bestFirst(
    ranking.map(({ row, score }, at) => ({
      row,
      score: score + TUNING.reranker * ((logits[at] ?? lowest) - lowest),
    })),
  );
}

/** A group's later rows drop halfway to the last score, so that one group does not fill a page. */
export function varied(ranking: readonly Scored[], groupOf: (row: number) => unknown): Scored[] {
  const last = ranking.at(-1)?.score ?? 0;
  const seen = new Set<unknown>();
  return bestFirst(
    ranking.map(({ row, score }) => {
      const isLater = seen.has(groupOf(row));
      seen.add(groupOf(row));
      return { row, score: isLater ? (score + last) / 2 : score };
    }),
  );
}
