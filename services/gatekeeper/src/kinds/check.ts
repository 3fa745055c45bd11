import type { CheckedClaim, Result, Status } from "#contracts";
import { clip, plural } from "#runtime";
import type { Ending } from "../research/answer.ts";
import type { Run } from "../run/run.ts";

/** Short enough that the largest check, listed twice, still fits in a message. */
const UNCHECKED_CHARS = 100;

const STOPPED: Partial<Record<Ending["cause"], Status>> = {
  budget: "budget_exhausted",
  cancelled: "cancelled",
  dead_letter: "failed",
};

/** A check is complete when every claim has a verdict, whether or not it passed. */
export function outcomeOfCheck(
  { check }: Run,
  ending: Ending,
): Pick<Result, "status" | "answer" | "claims" | "findings" | "rejected" | "gaps" | "confidence"> {
  const reason = "reason" in ending ? ending.reason : undefined;
  const unchecked = ({ id, claim }: { id: string; claim: string }): CheckedClaim => ({
    id,
    claim: clip(claim, UNCHECKED_CHARS),
    verdict: "not_checked",
    reason: clip(reason ?? "The critic gave no verdict.", UNCHECKED_CHARS),
    score: 0,
    checks: [],
    evidence: [],
  });
  const claims = ending.claims ?? check?.request?.claims.map(unchecked) ?? [];
  const count = (wanted: CheckedClaim["verdict"]) =>
    claims.filter(({ verdict }) => verdict === wanted).length;
  const whole = count("not_checked") === 0;
  return {
    claims,
    // Here too, so that a client that only knows research results cannot take a failure for a pass.
    findings: claims.filter(({ verdict }) => verdict === "supported"),
    rejected: claims.filter(({ verdict }) => verdict !== "supported"),
    status: whole ? "complete" : (STOPPED[ending.cause] ?? "partial"),
    answer: `${count("supported")} of ${plural(claims.length, "claim")} passed.`,
    gaps: reason ? [{ reason }] : [],
    confidence: { level: "none", reason: "A check has a score for each claim instead." },
  };
}
