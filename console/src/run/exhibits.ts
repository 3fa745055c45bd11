import type { Disagreement, Evidence, Finding, Result } from "#contracts";
import { keyOfQuote, quotesOfFinding } from "#exports";

export interface Citation {
  readonly evidence: Evidence;
  readonly number: number;
  /** What selects it in the page's address. */
  readonly key: string;
}

/** Something in a result that can be opened beside its source. */
export interface Exhibit {
  readonly key: string;
  readonly claim: string;
  readonly citations: readonly Citation[];
  readonly finding?: Finding;
  readonly conflict?: Disagreement;
}

/** Quotes are numbered as in the result's answer, and in the exports. */
export function exhibitsOf({ claims, findings, rejected, conflicts = [] }: Result) {
  const numbers = new Map<string, number>();
  const cited = (key: string, quotes: readonly Evidence[]) => ({
    key,
    citations: [...new Map(quotes.map((one) => [keyOfQuote(one), one]))].map(
      ([quote, evidence], index) => {
        const number = numbers.get(quote) ?? numbers.size + 1;
        numbers.set(quote, number);
        return { evidence, number, key: `${key}.${index}` };
      },
    ),
  });
  const ofFindings = <F extends Finding>(prefix: string, list: readonly F[]) =>
    list.map((finding, index) => ({
      ...cited(
        `${prefix}${index}`,
        quotesOfFinding(finding).map(({ evidence }) => evidence),
      ),
      claim: finding.claim,
      finding,
    }));
  return {
    answer: ofFindings("a", claims ? [] : findings),
    claims: ofFindings("k", claims ?? []),
    conflicts: conflicts.map((conflict, index) => ({
      ...cited(`c${index}`, [conflict.evidence, conflict.against]),
      claim: conflict.claim,
      conflict,
    })),
    rejected: ofFindings("r", claims ? [] : rejected),
  };
}
