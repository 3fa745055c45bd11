import { bestIndexes } from "./best.ts";
import type { QueryTerm } from "./terms.ts";

const K1 = 1.2;
const B = 0.75;
/** In a library of three passages no word is rare. These imagined others restore the scale. */
const IMAGINED_PASSAGES = 100;
/** Counts are held in 16 bits. Long before that, one more adds nothing to a score. */
export const MOST_TIMES = 0xffff;

/** The items that have a term, each once, and how often each has it. */
interface List {
  readonly rows: Uint32Array;
  readonly times: Uint16Array;
}

/** What BM25 needs to know of some items. */
export interface Postings {
  /** How many terms each item has. */
  readonly lengths: ArrayLike<number>;
  readonly totalLength: number;
  /** Visits each item that has the stem. If it visits one again, the times add up. */
  each(stem: string, visit: (index: number, times: number) => void): void;
  /** The same, from an index that has it ready. */
  listOf?(stem: string): List;
}

export interface WordScores {
  /** For every item of every segment, in order. */
  readonly scores: Float64Array;
  /** What an item of average length would score if it had each term of the query once. */
  readonly whole: number;
  /** For each term of the query: near 0 if it is everywhere, and 1 if it is nowhere. */
  readonly rarity: number[];
}

export function scoreWords(segments: readonly Postings[], terms: readonly QueryTerm[]): WordScores {
  const count = segments.reduce((sum, s) => sum + s.lengths.length, 0);
  const meanLength = segments.reduce((sum, s) => sum + s.totalLength, 0) / count;
  const idf = (found: number) => Math.log((count + IMAGINED_PASSAGES) / (found + 0.5));
  const scores = new Float64Array(count);
  const lengths = lengthsOf(segments, count);
  const listOf = lister(segments, count);

  const weights = terms.map((term) => {
    const list = listOf(term);
    const weight = idf(list.rows.length);
    addTerm(scores, list, weight, lengths, meanLength);
    return weight;
  });
  const whole = weights.reduce((sum, weight) => sum + weight, 0);
  return { scores, whole, rarity: weights.map((weight) => weight / idf(0)) };
}

/** A common word takes this loop through every passage, so it sees only typed arrays. */
function addTerm(
  scores: Float64Array,
  { rows, times }: List,
  weight: number,
  lengths: Uint32Array,
  meanLength: number,
): void {
  const [gain, base, perTerm] = [weight * (K1 + 1), K1 * (1 - B), (K1 * B) / meanLength];
  for (let i = 0; i < rows.length; i++) {
    const at = rows[i] as number;
    const n = times[i] as number;
    (scores[at] as number) += (gain * n) / (n + base + perTerm * (lengths[at] as number));
  }
}

function lengthsOf(segments: readonly Postings[], count: number): Uint32Array {
  const ready = segments[0]?.lengths;
  if (ready instanceof Uint32Array && ready.length === count) return ready;
  const all = new Uint32Array(count);
  let first = 0;
  for (const { lengths } of segments) {
    all.set(lengths, first);
    first += lengths.length;
  }
  return all;
}

/** A term's list joins those of its stems, in every segment. */
function lister(segments: readonly Postings[], count: number): (term: QueryTerm) => List {
  const only = segments.length === 1 ? segments[0] : undefined;
  let scratch: [Uint32Array, Uint32Array] | undefined;
  return (term) => {
    const ready = term.flatMap((stem) => only?.listOf?.(stem) ?? []);
    const [list = ready[0], other] = ready.filter(({ rows }) => rows.length > 0);
    if (list && !other) return list;

    const [found, sums] = (scratch ??= [new Uint32Array(count), new Uint32Array(count)]);
    let [hits, first] = [0, 0];
    const note = (index: number, more: number) => {
      const at = first + index;
      if (!sums[at]) found[hits++] = at;
      sums[at] = (sums[at] ?? 0) + more;
    };
    for (const segment of segments) {
      for (const stem of term) segment.each(stem, note);
      first += segment.lengths.length;
    }
    const times = new Uint16Array(hits);
    for (let i = 0; i < hits; i++) {
      const at = found[i] ?? 0;
      times[i] = Math.min(sums[at] ?? 0, MOST_TIMES);
      sums[at] = 0;
    }
    return { rows: found.subarray(0, hits), times };
  };
}

export interface Ranking<Item> {
  readonly hits: { item: Item; segment: number; score: number }[];
  readonly rarity: number[];
}

export function rank<Item>(
  segments: readonly (Postings & { readonly items: readonly Item[] })[],
  terms: readonly QueryTerm[],
  limit: number,
): Ranking<Item> {
  const { scores, rarity } = scoreWords(segments, terms);
  const hits = bestIndexes(scores, limit, 0).map((at) => {
    let [segment, index] = [0, at];
    const sizeOf = () => segments[segment]?.items.length ?? Infinity;
    for (; index >= sizeOf(); segment++) index -= sizeOf();
    return { item: segments[segment]?.items[index] as Item, segment, score: scores[at] ?? 0 };
  });
  return { hits, rarity };
}
