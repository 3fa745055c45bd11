import type { Claim, Disagreement, Evidence } from "#contracts";
import { oneLine } from "#runtime";
import { overlap } from "#search";

const cites = ({ evidence }: Claim, side: Evidence) =>
  evidence.some((own) => own.snapshot === side.snapshot && overlap(own, side));

/** The contradicting sentences that no claim quotes yet, as claims. */
export const opposingClaimsOf = (
  conflicts: readonly Disagreement[],
  claims: readonly Claim[],
): Claim[] =>
  conflicts
    .filter(({ against }) => !claims.some((claim) => cites(claim, against)))
    .map(({ against: { date: _date, ...quoted } }) => ({
      claim: oneLine(quoted.quote),
      evidence: [quoted],
    }));

/** Claims that a dated conflict involves come first, the latest leading. The rest keep their order. */
export function newestFirst<C extends Claim>(
  claims: readonly C[],
  conflicts: readonly Disagreement[],
): C[] {
  const sides = conflicts.flatMap(({ evidence, against }) => [evidence, against]);
  const dateOf = (claim: C) => sides.find((side) => cites(claim, side))?.date ?? "";
  return claims.toSorted((a, b) => dateOf(b).localeCompare(dateOf(a)));
}
