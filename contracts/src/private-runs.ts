// A model that has read a private memory can repeat it in anything that the critic has not passed.
import type { Finding, Result } from "./result.ts";

export const WITHHELD = "Withheld, since a private memory may have shaped it.";

function withheld(finding: Finding): Finding {
  const { id, verdict, checks, reviewed } = finding;
  if (reviewed?.criticVerdict === "supported") return finding;
  return { id, verdict, checks, claim: WITHHELD, reason: WITHHELD, evidence: [] };
}

export const withheldFindings = (rejected: readonly Finding[]) => rejected.map(withheld);

/** The passed findings and their answer, without the model's other words. */
export function withoutPrivateWords(result: Result): Result {
  const { short, rejected, gaps, sections } = result;
  const unread = gaps.filter(({ source }) => source && !source.includes("://"));
  return {
    ...result,
    rejected: withheldFindings(rejected),
    gaps: unread.length < gaps.length ? [{ reason: WITHHELD }, ...unread] : unread,
    short: short && {
      ...short,
      reason: short.reason && WITHHELD,
      suggestion: undefined,
      nearest: undefined,
    },
    sections: sections?.map((section) => ({
      ...section,
      missing: section.missing.map((one) => ({ ...one, reason: WITHHELD })),
    })),
  };
}
