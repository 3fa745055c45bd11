import type { CheckedClaim, CheckRequest, ClaimToCheck, TextsRequest } from "#contracts";

interface Asked {
  readonly claims: readonly ClaimToCheck[];
  /** Adds to each verdict, in the claims' order, where its claim stands in its text. */
  readonly placed: (verdicts: CheckedClaim[]) => CheckedClaim[];
}

/** Texts are split here, since their claims would each repeat the sources in a message. */
export async function claimsAskedIn(request: CheckRequest | TextsRequest): Promise<Asked> {
  if ("claims" in request) return { claims: request.claims, placed: (verdicts) => verdicts };
  // The Markdown parser would slow every start.
  const { claimsOfText, withFaults } = await import("#claims");
  const all = request.texts.flatMap((one) => {
    const points = Array.from(one.text);
    return claimsOfText(one).map((claim) => ({ claim, points }));
  });
  return {
    claims: all.map(({ claim }) => claim),
    placed: (verdicts) =>
      verdicts.map((verdict, at) => {
        const asked = all[at];
        return asked ? withFaults(verdict, asked.claim, asked.points) : verdict;
      }),
  };
}
