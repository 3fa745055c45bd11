// What the two search benchmarks share.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { toBytes } from "#search";

export const PASSAGES_PER_FILE = 20;
const VOCABULARY = 100_000;
const QUERIES = 200;

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");
export function heldBytes() {
  collectGarbage();
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

let seed = 1;
export const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
/** Zipf's law, with no word treated as a stop word, so the commonest are in nearly every passage. */
const word = () => `w${Math.floor(VOCABULARY ** random()).toString(36)}o`;
export const words = (count) => Array.from({ length: count }, word).join(" ");

export async function timed(work) {
  const startedAt = performance.now();
  const value = await work();
  return [performance.now() - startedAt, value];
}
export const rounded = (value) => Number(value.toFixed(1));

/** A search embeds its query, scores words and meaning, fuses them and makes ten hits. No reranker. */
export async function searchFigures(searchIndex, model, madeUp, checked = 20) {
  const times = [];
  let agreed = 0;
  for (let n = 0; n < QUERIES; n++) {
    const { text } = searchIndex.entryAt(Math.floor(random() * searchIndex.passages));
    const query = text.split(" ").slice(2, 12).join(" ");
    // A made-up word is several tokens, so the model gets ten real words in their place.
    const spoken = madeUp
      ? `How long must the supplier keep invoices under agreement ${n}?`
      : query;
    const [ms, vector] = await timed(async () => {
      const embedding = model.run([[spoken]]);
      searchIndex.hitsOf((await searchIndex.rank(query, embedding)).ranking.slice(0, 10));
      return toBytes((await embedding)[0]);
    });
    times.push(ms);
    if (n >= checked) continue;
    const similarity = searchIndex.vectors.similarityTo(vector);
    const tenth = Float64Array.from(searchIndex.entries.keys(), similarity).sort().at(-10);
    agreed += searchIndex.vectors
      .nearest(vector, 10)
      .filter((row) => similarity(row) >= tenth).length;
  }
  times.sort((a, b) => a - b);
  return {
    searchMedianMs: rounded(times[QUERIES / 2]),
    searchP95Ms: rounded(times[QUERIES * 0.95]),
    recallAt10AgainstPlainScan: agreed / checked / 10,
  };
}
