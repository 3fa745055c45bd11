import type { Disagreement, Evidence, Finding, Result } from "#contracts";
import { hashOf, keyOfQuote, quotesOfFinding } from "#exports";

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

/** From what a thing is and not from its place in a list, so that a link outlasts an overrule. */
const keyOf = (...identity: unknown[]) => hashOf(JSON.stringify(identity)).slice(-8);

/** Quotes are numbered as in the result's answer, and in the exports. */
export function exhibitsOf({ claims, findings, rejected, conflicts = [] }: Result) {
  const numbers = new Map<string, number>();
  const cited = (key: string, quotes: readonly Evidence[]) => ({
    key,
    citations: [...new Map(quotes.map((one) => [keyOfQuote(one), one]))].map(
      ([quote, evidence]) => {
        const number = numbers.get(quote) ?? numbers.size + 1;
        numbers.set(quote, number);
        return { evidence, number, key: `${key}.${keyOf(quote)}` };
      },
    ),
  });
  const ofFindings = <F extends Finding>(list: readonly F[]) =>
    list.map((finding) => ({
      ...cited(
        keyOf(finding.id, finding.claim, finding.evidence.map(keyOfQuote)),
        quotesOfFinding(finding).map(({ evidence }) => evidence),
      ),
      claim: finding.claim,
      finding,
    }));
  return {
    answer: ofFindings(claims ? [] : findings),
    claims: ofFindings(claims ?? []),
    conflicts: conflicts.map((conflict) => ({
      ...cited(keyOf(conflict.claim, keyOfQuote(conflict.evidence), keyOfQuote(conflict.against)), [
        conflict.evidence,
        conflict.against,
      ]),
      claim: conflict.claim,
      conflict,
    })),
    rejected: ofFindings(claims ? [] : rejected),
  };
}

/** What a link's `show` names. Nothing, if the result no longer has it. */
export function shownBy<E extends Exhibit>(show: string | null, exhibits: readonly E[]) {
  const [key, quote] = show?.split(".") ?? [];
  // A conflict may be settled, and its quote live on under a finding.
  for (const exhibit of [...exhibits.filter((one) => one.key === key), ...exhibits]) {
    const citation = exhibit.citations.find((one) => one.key === `${exhibit.key}.${quote}`);
    if (citation || exhibit.key === show) return { exhibit, citation };
  }
  return undefined;
}
