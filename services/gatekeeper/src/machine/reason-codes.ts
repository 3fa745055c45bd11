import { jsonBytes, LIMITS, partsOfReason, type Result } from "#contracts";

const coded = <Reasoned extends { reason?: string | undefined }>(one: Reasoned): Reasoned =>
  one.reason ? { ...one, reasonCodes: partsOfReason(one.reason) } : one;

/** The result with codes beside its reasons, unless it would then not fit in a message. */
export function withReasonCodes(result: Result): Result {
  const { findings, rejected, claims, conflicts, gaps, confidence, short } = result;
  const whole = {
    ...result,
    findings: findings.map(coded),
    rejected: rejected.map(coded),
    claims: claims?.map(coded),
    conflicts: conflicts?.map(coded),
    gaps: gaps.map(coded),
    confidence: coded(confidence),
    short: short && coded(short),
  };
  return jsonBytes(whole) <= LIMITS.messageBytes ? whole : result;
}
