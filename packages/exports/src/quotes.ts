import type { Evidence, Finding, Result, Verdict } from "#contracts";

const UNCONFIRMED: readonly Verdict[] = ["fabricated_quote", "source_unavailable", "not_checked"];

export interface Quoted {
  readonly evidence: Evidence;
  /** Whether the result says that these words are in the source. */
  readonly asserted: boolean;
}

/** What a finding quotes, and then the words that decided its verdict. */
export function quotesOfFinding({ evidence, span, verdict, reviewed }: Finding): Quoted[] {
  const asserted =
    verdict === "supported" || !UNCONFIRMED.includes(reviewed?.criticVerdict ?? verdict);
  return [
    ...evidence.map((one) => ({ evidence: one, asserted: asserted && !one.purged })),
    ...(span && verdict !== "supported" ? [{ evidence: span, asserted: true }] : []),
  ];
}

/** Every quote that a result holds, some of them more than once. */
export function quotesOf({ findings, rejected, claims = [], conflicts = [] }: Result): Quoted[] {
  const judged = [...findings, ...rejected, ...claims];
  const others = [
    ...judged.flatMap(({ span }) => span ?? []),
    ...conflicts.flatMap(({ evidence, against }) => [evidence, against]),
  ];
  return [
    ...judged.flatMap(quotesOfFinding),
    ...others.map((evidence) => ({ evidence, asserted: true })),
  ];
}

export const keyOfQuote = ({ source, snapshot, start, end, quote }: Evidence) =>
  JSON.stringify([source, snapshot, start, end, quote]);

/** The index in a JavaScript string that lies `points` code points after index `from`. */
export function advance(text: string, points: number, from = 0): number {
  const end = Math.min(text.length, from + Math.max(0, points));
  if (!/[\uD800-\uDBFF]/.test(text.slice(from, end))) return end;
  let index = from;
  for (let left = points; left > 0 && index < text.length; left--) {
    index += (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
  }
  return index;
}
