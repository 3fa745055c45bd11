import { queryTermsOf, scoreWords, VectorIndex } from "#search";
import type { Sense } from "./meaning.ts";
import type { Entry, Partition } from "./partition.ts";

/** `related` was chosen on XQuAD, with the default model, in English, Spanish and across them. */
const TUNING = {
  /** How many entries each way of searching puts forward. */
  candidates: 100,
  /** From 0, as near as an unrelated text, to 1: how near an entry with none of the words must be. */
  related: 0.35,
  /** What having every word of the query adds to that. */
  words: 0.5,
  /** Up to this many eligible entries are each compared with the query. */
  scanned: 4_000,
};

export interface Ranked {
  readonly entry: Entry;
  readonly score: number;
}

/** Ids settle ties, so that the order in which items were stored changes nothing. */
const bestFirst = (a: Ranked, b: Ranked) => b.score - a.score || (a.entry.id < b.entry.id ? -1 : 1);

function best(each: (offer: (entry: Entry, score: number) => void) => void): Ranked[] {
  const kept: Ranked[] = [];
  let bar = 0;
  each((entry, score) => {
    if (score < bar || kept.push({ entry, score }) < 2 * TUNING.candidates) return;
    kept.sort(bestFirst).length = TUNING.candidates;
    bar = kept.at(-1)?.score ?? bar;
  });
  return kept.sort(bestFirst).slice(0, TUNING.candidates);
}

/** The rows that may be nearest, of those that are eligible. */
function nearRows(
  { entries }: Partition,
  vectors: VectorIndex,
  query: Int8Array,
  isEligible: (entry: Entry) => boolean,
) {
  const eligible = entries.filter(isEligible);
  if (eligible.length <= TUNING.scanned) return eligible;
  const needed = Math.ceil((TUNING.candidates * entries.length) / eligible.length);
  return vectors
    .nearest(query, needed)
    .flatMap((row) => entries[row] ?? [])
    .filter(isEligible);
}

function meanSimilarity({ query, unrelated }: Sense): number {
  const index = new VectorIndex(unrelated.length);
  unrelated.forEach((vector, row) => index.set(row, vector));
  const similarity = index.similarityTo(query);
  return unrelated.reduce((sum, _, row) => sum + (similarity(row) ?? 0), 0) / unrelated.length;
}

/** The best of the eligible entries. What is not eligible never takes the place of one that is. */
export function rankEntries(
  partitions: readonly Partition[],
  isEligible: (entry: Entry) => boolean,
  query: string,
  sense?: Sense,
): Ranked[] {
  const { scores, whole } = scoreWords(partitions, queryTermsOf(query));
  let rows = 0;
  const parts = partitions.map((partition) => {
    const own = scores.subarray(rows, (rows += partition.entries.length));
    return { partition, shareOf: (row: number) => (own[row] ?? 0) / (whole || 1) };
  });
  const byWords = best((offer) => {
    for (const { partition, shareOf } of parts) {
      partition.entries.forEach((entry, row) => {
        const share = shareOf(row);
        if (share > 0 && isEligible(entry)) offer(entry, share);
      });
    }
  });
  if (!sense) return byWords;

  const unrelated = meanSimilarity(sense);
  return best((offer) => {
    for (const { partition, shareOf } of parts) {
      const vectors = partition.vectors(sense.model);
      const similarity = vectors.similarityTo(sense.query);
      const worded = byWords
        .map(({ entry }) => entry)
        .filter((one) => partition.entries[one.row] === one);
      for (const entry of new Set([
        ...worded,
        ...nearRows(partition, vectors, sense.query, isEligible),
      ])) {
        const [cosine, share] = [similarity(entry.row), shareOf(entry.row)];
        // An entry with no vector yet is taken to be as near as its words suggest.
        const nearness =
          cosine === undefined ? share / 2 : (cosine - unrelated) / (1 - unrelated || 1);
        if (share > 0 || nearness >= TUNING.related)
          offer(entry, Math.max(0, nearness) + TUNING.words * share);
      }
    }
  });
}
