import { setImmediate as yieldTurn } from "node:timers/promises";
import { MOST_TIMES, type Postings } from "./bm25.ts";
import { Lexicon } from "./lexicon.ts";
import type { Segment } from "./segment.ts";

const TERMS_PER_TURN = 100_000;

type Visit = (number: number, row: number, times: number) => void;

/**
 * One index that scores exactly as the segments do together. Each stem is looked up once and its
 * postings lie side by side, which over thousands of files is several times quicker.
 */
export async function merged(segments: readonly Segment<unknown>[]): Promise<Postings> {
  const { lexicon, renumbered } = sharedLexiconOf(segments);
  async function eachPosting(visit: Visit) {
    let [first, terms] = [0, 0];
    for (const segment of segments) {
      const [numbers, from] = [renumbered.get(segment.lexicon), first];
      segment.all((number, index, times) =>
        visit(numbers?.[number] ?? number, from + index, times),
      );
      first += segment.lengths.length;
      if ((terms += segment.totalLength) < TERMS_PER_TURN) continue;
      terms = 0;
      // Heartbeats and leases share this thread.
      await yieldTurn();
    }
  }

  /** A stem's postings end where the next one's start. */
  const starts = new Uint32Array(lexicon.stems.length + 1);
  await eachPosting((number) => (starts[number + 1] = (starts[number + 1] ?? 0) + 1));
  starts.forEach((count, number) => (starts[number] = count + (starts[number - 1] ?? 0)));
  const total = starts.at(-1) ?? 0;
  const [rows, times, next] = [new Uint32Array(total), new Uint16Array(total), starts.slice()];
  await eachPosting((number, row, count) => {
    const at = next[number] ?? 0;
    next[number] = at + 1;
    rows[at] = row;
    times[at] = Math.min(count, MOST_TIMES);
  });

  function listOf(stem: string) {
    // The lexicon may have gained stems since.
    const number = lexicon.numberOf(stem) ?? Infinity;
    const [start, end] = [starts[number] ?? total, starts[number + 1] ?? total];
    return { rows: rows.subarray(start, end), times: times.subarray(start, end) };
  }
  return {
    lengths: new Uint32Array(segments.flatMap(({ lengths }) => lengths)),
    totalLength: segments.reduce((sum, { totalLength }) => sum + totalLength, 0),
    listOf,
    each(stem, visit) {
      const list = listOf(stem);
      for (let at = 0; at < list.rows.length; at++) visit(list.rows[at] ?? 0, list.times[at] ?? 0);
    },
  };
}

/** Nearly always they have just one, and nothing is renumbered. */
function sharedLexiconOf(segments: readonly Segment<unknown>[]) {
  const own = new Set(segments.filter((one) => one.totalLength > 0).map((one) => one.lexicon));
  const renumbered = new Map<Lexicon, number[]>();
  if (own.size === 1) return { lexicon: [...own][0] as Lexicon, renumbered };
  const lexicon = new Lexicon();
  for (const one of own)
    renumbered.set(
      one,
      one.stems.map((stem) => lexicon.enter(stem)),
    );
  return { lexicon, renumbered };
}
