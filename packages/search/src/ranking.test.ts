import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { bestIndexes } from "./best.ts";
import {
  byWordsAndMeaning,
  contendersOf,
  merged,
  queryTermsOf,
  rank,
  reranked,
  Lexicon,
  scoreWords,
  Segment,
  toBytes,
  varied,
  VectorIndex,
} from "./index.ts";

const SEEDED = { seed: 7 };
const text = fc
  .array(fc.constantFrom("fee", "fees", "rent", "deposit", "notice", "the"), { minLength: 1 })
  .map((words) => words.join(" "));

/** A search in between packs what it has so far. */
function segmentOf(texts, lexicon) {
  const segment = new Segment(lexicon);
  for (const [index, one] of texts.entries()) {
    segment.add(one, one);
    if (index % 3 === 1) segment.pack();
  }
  return segment;
}
const rowsOf = (ranking) => ranking.map(({ row }) => row);
const rankingOf = (...scores) => scores.map((score, row) => ({ row, score }));

describe("BM25", () => {
  it("prefers a rare word to a common one, and a short text to a long one", () => {
    const texts = [
      "rent due",
      "rent late",
      "rent deposit and other sums owed",
      "deposit due",
      "keys",
    ];
    const { hits } = rank([segmentOf(texts)], queryTermsOf("late rent"), 9);
    expect(hits.map(({ item }) => item)).toEqual([texts[1], texts[0], texts[2]]);
  });

  it("ranks the same however the texts are divided among files", () => {
    fc.assert(
      fc.property(fc.array(fc.array(text)), text, (files, query) => {
        const hitsIn = (segments) =>
          rank(segments, queryTermsOf(query), 5).hits.map(({ item, score }) => [item, score]);
        expect(hitsIn(files.map((texts) => segmentOf(texts)))).toEqual(
          hitsIn([segmentOf(files.flat())]),
        );
      }),
      SEEDED,
    );
  });
});

it("scores the same once the files' indexes are merged", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.array(text)), text, fc.boolean(), async (files, query, share) => {
      const lexicon = share ? new Lexicon() : undefined;
      const segments = files.map((texts) => segmentOf(texts, lexicon));
      const [all, terms] = [await merged(segments), queryTermsOf(query)];
      // Another file may bring new stems afterwards.
      segmentOf([query], lexicon);
      expect(scoreWords([all], terms)).toEqual(scoreWords(segments, terms));
    }),
    SEEDED,
  );
});

it("picks the best scores as a full sort would", () => {
  const scores = fc.array(fc.nat(9), { maxLength: 200, size: "max" });
  fc.assert(
    fc.property(scores, fc.integer({ min: 1, max: 12 }), (all, limit) => {
      const sorted = [...all.keys()].filter((i) => all[i] > 0).sort((a, b) => all[b] - all[a]);
      expect(bestIndexes(all, limit, 0)).toEqual(sorted.slice(0, limit));
    }),
    SEEDED,
  );
});

it.each([300, 9_000])("finds the nearest of %i vectors, among those that are known", (rows) => {
  const vectorOf = (row) =>
    toBytes(new Float32Array(32).map((_, i) => Math.sin((row + 1) * (i + 1) ** 2)));
  const index = new VectorIndex(rows);
  const known = Array.from({ length: rows / 2 }, (_, n) => 2 * n);
  for (const row of known) index.set(row, vectorOf(row));
  const similarity = index.similarityTo(vectorOf(42));
  const nearest = index.nearest(vectorOf(42), 5);
  const best = known.map(similarity).sort((a, b) => b - a);
  expect(nearest).toContain(42);
  nearest.forEach((row, at) => expect(similarity(row)).toBeCloseTo(best[at], 4));
  expect(similarity(43)).toBeUndefined();
});

describe("fusion", () => {
  const segment = segmentOf(["holiday allowance", "parking spaces", "vacation days"]);
  const fused = (query, vectors) => {
    const index = new VectorIndex(3);
    vectors.forEach((vector, row) => index.set(row, Int8Array.from(vector)));
    const words = scoreWords([segment], queryTermsOf(query));
    return rowsOf(byWordsAndMeaning(words, index, Int8Array.of(100, 0)));
  };

  it("finds by meaning what shares no word, and lets words settle a near tie", () => {
    const vectors = [
      [100, 10],
      [0, 100],
      [100, 20],
    ];
    expect(fused("vacaciones anuales", vectors)).toEqual([0, 2, 1]);
    expect(fused("vacation days", vectors)).toEqual([2, 0, 1]);
  });

  it("does not hold a missing vector against a passage that has the words", () => {
    expect(fused("vacation days", [[100, 10]])).toEqual([2, 0]);
  });

  it("reranks only close leaders, which stay ahead of the rest", () => {
    expect(contendersOf(rankingOf(1, 0.8, 0.79))).toEqual([]);
    const ranking = rankingOf(1, 0.995, 0.9);
    expect(rowsOf(contendersOf(ranking))).toEqual([0, 1]);
    expect(rowsOf(reranked(ranking, [-50, -40]))).toEqual([1, 0, 2]);
  });

  it("makes room for other documents", () => {
    const documents = ["a", "a", "b", "c"];
    const ranking = varied(rankingOf(1, 0.9, 0.8, 0.2), (row) => documents[row]);
    expect(rowsOf(ranking)).toEqual([0, 2, 1, 3]);
  });
});
