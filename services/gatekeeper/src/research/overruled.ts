// A claim that a person has rejected does not come back from the same words of its source.
import type { Claim, Evidence, Finding, Result } from "#contracts";
import { digest } from "#runtime";
import { figuresIn, overlap, sameFigure, termsOf, wordsOf, type Figure } from "#search";

export type Ruled = Finding & { reviewed: NonNullable<Finding["reviewed"]> };

const NEGATION = /^(?:not|no|never|cannot|t|without|nunca|sin|ningun[oa]?)$/;

/** A verdict on what was derived says nothing of the quotes under it. */
export const rulingsIn = ({ findings, rejected }: Result) =>
  [...findings, ...rejected].filter((one): one is Ruled => one.reviewed !== undefined && !one.from);

export const rulingKeyOf = ({ claim, evidence, verdict, reviewed }: Ruled) =>
  digest([claim, evidence, verdict, reviewed.at]);

export const ruledLike = (
  finding: Finding,
  {
    verdict,
    reason,
    reviewed: { by, at },
  }: Pick<Ruled, "verdict" | "reason"> & { reviewed: Omit<Ruled["reviewed"], "criticVerdict"> },
): Ruled => ({
  ...finding,
  verdict,
  reason,
  reviewed: { by, at, criticVerdict: finding.reviewed?.criticVerdict ?? finding.verdict },
});

const spelled = (text: string) => ` ${wordsOf(text).join(" ")} `;

const fileOf = ({ source }: Evidence) => source.slice(source.lastIndexOf("/") + 1);

/** What a ruling is looked up by. Its document may since have been edited, moved or renamed. */
export const documentMarksOf = (claims: readonly Claim[]) => [
  ...new Set(
    claims.flatMap(({ evidence }) => evidence.flatMap((e) => [e.snapshot, digest(fileOf(e))])),
  ),
];

function isSameText(a: Evidence, b: Evidence): boolean {
  if (a.snapshot === b.snapshot && overlap(a, b)) return true;
  const [one, other] = [spelled(a.quote), spelled(b.quote)];
  const isSameFile = a.snapshot === b.snapshot || fileOf(a) === fileOf(b);
  return isSameFile && (one.includes(other) || other.includes(one));
}

export const isSameFinding = (a: Claim, b: Claim) =>
  a.claim === b.claim &&
  String(a.evidence.map(({ quote }) => spelled(quote))) ===
    String(b.evidence.map(({ quote }) => spelled(quote)));

/** Words may change freely. Only a correction, or another of the quote's facts, is a new claim. */
function saysTheSame(ruled: Claim, { claim }: Claim): boolean {
  const both = [ruled.claim, claim] as const;
  const quoted = ruled.evidence.map(({ quote }) => quote).join(" ");
  const denies = (text: string) => wordsOf(text).some((word) => NEGATION.test(word));
  // "Not less than" may only reword the quote, so a correction goes back to the quote's own sense.
  if (denies(ruled.claim) !== denies(claim) && denies(claim) === denies(quoted)) return false;
  const has = (text: string, figure: Figure) =>
    figuresIn(text).some((own) => sameFigure(own, figure));
  const isCorrected =
    figuresIn(claim).some((figure) => has(quoted, figure) && !has(ruled.claim, figure)) &&
    figuresIn(ruled.claim).some((figure) => !has(claim, figure));
  if (isCorrected) return false;
  const terms = new Set(termsOf(quoted));
  const [was = [], now = []] = both.map((text) =>
    [...new Set(termsOf(text))].filter((term) => terms.has(term)),
  );
  const shared = now.filter((term) => was.includes(term)).length;
  return shared === now.length || shared > Math.min(was.length, now.length) / 2;
}

/** The rejection that binds a finding, unless a person has passed that claim since. */
export function rejectionOf(
  finding: Finding,
  rulings: readonly Ruled[],
  since = "",
): Ruled | undefined {
  const [latest] = rulings
    .filter(({ evidence }) => evidence.some((a) => finding.evidence.some((b) => isSameText(a, b))))
    .filter((ruled, _, all) =>
      ruled.verdict === "supported"
        ? ruled.claim === finding.claim
        : saysTheSame(ruled, finding) &&
          !all.some(
            ({ claim, reviewed }) => claim === ruled.claim && reviewed.at > ruled.reviewed.at,
          ),
    )
    .sort((a, b) => b.reviewed.at.localeCompare(a.reviewed.at));
  return latest && latest.verdict !== "supported" && latest.reviewed.at > since
    ? latest
    : undefined;
}

export const withRejections = (findings: readonly Finding[], rulings: readonly Ruled[]) =>
  findings.map((finding) => {
    const rejection = finding.verdict === "supported" && rejectionOf(finding, rulings);
    return rejection ? ruledLike(finding, rejection) : finding;
  });
