import type { Result } from "#contracts";
import type { Case } from "./data-set.ts";

/** Null where there is nothing to measure, which is not the same as zero. */
export function meanOf<T>(
  items: readonly T[],
  valueOf: (item: T) => number | boolean,
): number | null {
  const sum = items.reduce((total, item) => total + Number(valueOf(item)), 0);
  return items.length > 0 ? Number((sum / items.length).toFixed(4)) : null;
}

const gainAt = (rank: number) => 1 / Math.log2(rank + 2);
const sumOf = (values: readonly number[]) => values.reduce((sum, value) => sum + value, 0);

/** `sources` are those of the hits, best first. A document ranks where its first passage does. */
export function retrievalMeasures(
  searches: readonly { relevant: readonly string[]; sources: readonly string[] }[],
) {
  const judged = searches.map(({ relevant, sources }) => {
    const wanted = new Set(relevant);
    return { wanted: wanted.size, marks: [...new Set(sources)].map((one) => wanted.has(one)) };
  });
  return {
    recallAt5: meanOf(judged, ({ wanted, marks }) => sumOf(marks.slice(0, 5).map(Number)) / wanted),
    ndcgAt10: meanOf(judged, ({ wanted, marks }) => {
      const ideal = Array.from({ length: Math.min(wanted, 10) }, (_, rank) => gainAt(rank));
      const gains = marks.slice(0, 10).map((found, rank) => (found ? gainAt(rank) : 0));
      return sumOf(gains) / sumOf(ideal);
    }),
  };
}

type Answered = Case & { readonly result: Result };

export function answerMeasures(runs: readonly Answered[], texts: ReadonlyMap<string, string>) {
  const quotesOf = ({ result }: Answered) => result.findings.flatMap(({ evidence }) => evidence);
  const hasGold = (run: Answered, quotes = Infinity) =>
    quotesOf(run)
      .slice(0, quotes)
      .some(({ quote }) => run.answers.some((gold) => quote.includes(gold)));
  const refused = ({ result }: Answered) => result.status === "insufficient_evidence";
  const answerable = runs.filter(({ relevant }) => relevant.length > 0);
  const unanswerable = runs.filter(({ relevant }) => relevant.length === 0);
  const withGold = answerable.filter(({ answers }) => answers.length > 0);
  return {
    goldInAQuote: meanOf(withGold, (run) => hasGold(run)),
    goldInFirstQuote: meanOf(withGold, (run) => hasGold(run, 1)),
    unanswerableRefused: meanOf(unanswerable, refused),
    answerableRefused: meanOf(answerable, refused),
    verbatimQuotes: meanOf(runs.flatMap(quotesOf), ({ source, start, end, quote }) => {
      const characters = Array.from(texts.get(source) ?? "");
      return characters.slice(start, end).join("") === quote;
    }),
    rejectedByCritic: sumOf(runs.map(({ result }) => result.rejected.length)),
    failed: runs.filter(({ result }) => result.status === "failed").length,
  };
}
