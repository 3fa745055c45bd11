import type { Evidence, Result, Standing } from "#contracts";
import { keyOfQuote } from "./quotes.ts";

/** As many as `api.documents.standing` takes. */
const QUOTES_AT_ONCE = 50;

/** A result with what its batch and the library know of it. */
export type ShownResult = Result & {
  /** In a grid of questions by documents. */
  readonly document?: string | undefined;
  /** The sources that no longer say what its findings quote. */
  readonly changedSources?: readonly string[] | undefined;
};

export async function withChangedSources<R extends Result>(
  results: readonly R[],
  ask: (evidence: Evidence[]) => Promise<{ standings: Standing[] }>,
): Promise<(R & ShownResult)[]> {
  // A person's own answer rests only on the quotes that they kept.
  const quotesOf = ({ findings, approval, short }: Result) =>
    findings
      .filter(({ id = "" }) => !approval || !short || short.findings.includes(id))
      .flatMap(({ evidence }) => evidence);
  const quotes = [
    ...new Map(results.flatMap(quotesOf).map((one) => [keyOfQuote(one), one])).values(),
  ];
  const gone = new Set<string>();
  for (let at = 0; at < quotes.length; at += QUOTES_AT_ONCE) {
    const some = quotes.slice(at, at + QUOTES_AT_ONCE);
    const { standings } = await ask(some);
    for (const [index, quote] of some.entries())
      if (["changed", "removed"].includes(standings[index]?.state ?? ""))
        gone.add(keyOfQuote(quote));
  }
  return results.map((result) => {
    const sources = quotesOf(result).flatMap((one) =>
      gone.has(keyOfQuote(one)) ? one.source : [],
    );
    return sources.length > 0 ? { ...result, changedSources: [...new Set(sources)] } : result;
  });
}
