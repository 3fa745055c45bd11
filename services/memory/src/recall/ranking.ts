import { queryTermsOf, scoreWords, VectorIndex } from "#search";
import type { EmbeddedQuery } from "../index/embeddings.ts";
import type { Entry, Partition } from "../index/partition.ts";
import { withoutTilde } from "../text/normalize.ts";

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
  sampled: 500,
};

export interface Ranked {
  readonly entry: Entry;
  readonly score: number;
}

/** Ids settle ties, so that the order in which items were stored changes nothing. */
const bestFirst = (a: Ranked, b: Ranked) => b.score - a.score || (a.entry.id < b.entry.id ? -1 : 1);

/** Keeps the best of what it is offered. */
class Shortlist {
  /** Nothing under this is worth offering any more. */
  bar = 0;
  readonly #kept: Ranked[] = [];

  offer(entry: Entry, score: number): void {
    if (this.#kept.push({ entry, score }) < 2 * TUNING.candidates) return;
    this.bar = this.best().at(-1)?.score ?? this.bar;
  }

  best(): Ranked[] {
    this.#kept.sort(bestFirst).splice(TUNING.candidates);
    return this.#kept;
  }
}

/** The entries that may be nearest, of those that are eligible. */
function nearest(
  { entries }: Partition,
  vectors: VectorIndex,
  query: Int8Array,
  isEligible: (entry: Entry) => boolean,
) {
  // Looking at every entry would cost more than the search, so a sample says how many are eligible.
  const step = Math.ceil(entries.length / TUNING.sampled);
  let eligible = 0;
  for (let row = 0; row < entries.length; row += step) {
    if (isEligible(entries[row] as Entry)) eligible += step;
  }
  if (eligible <= TUNING.scanned) return entries.filter(isEligible);
  const rows = vectors.nearest(query, Math.ceil((TUNING.candidates * entries.length) / eligible));
  return rows.flatMap((row) => entries[row] ?? []).filter(isEligible);
}

function meanSimilarity({ query, unrelated }: EmbeddedQuery): number {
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
  embedded?: EmbeddedQuery,
): Ranked[] {
  const { scores, whole } = scoreWords(partitions, queryTermsOf(withoutTilde(query)));
  let rows = 0;
  const parts = partitions.map((partition) => ({
    partition,
    words: scores.subarray(rows, (rows += partition.entries.length)),
  }));
  const byWords = new Shortlist();
  for (const { partition, words } of parts) {
    for (let row = 0; row < words.length; row++) {
      const share = (words[row] ?? 0) / whole;
      if (!(share > 0 && share >= byWords.bar)) continue;
      const entry = partition.entries[row] as Entry;
      if (isEligible(entry)) byWords.offer(entry, share);
    }
  }
  if (!embedded) return byWords.best();

  const unrelated = meanSimilarity(embedded);
  const fused = new Shortlist();
  for (const { partition, words } of parts) {
    const vectors = partition.vectors(embedded.model);
    const similarity = vectors.similarityTo(embedded.query);
    const worded = byWords
      .best()
      .map(({ entry }) => entry)
      .filter((one) => partition.entries[one.row] === one);
    for (const entry of new Set([
      ...worded,
      ...nearest(partition, vectors, embedded.query, isEligible),
    ])) {
      const [cosine, share] = [similarity(entry.row), (words[entry.row] ?? 0) / (whole || 1)];
      // An entry with no vector yet is taken to be as near as its words suggest.
      const nearness =
        cosine === undefined ? share / 2 : (cosine - unrelated) / (1 - unrelated || 1);
      if (share > 0 || nearness >= TUNING.related)
        fused.offer(entry, Math.max(0, nearness) + TUNING.words * share);
    }
  }
  return fused.best();
}
