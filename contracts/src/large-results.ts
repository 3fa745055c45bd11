// A result that is larger than a message is sent abridged, and is read whole in pages.
import { z } from "zod";
import { defineCall } from "./define.ts";
import type { Evidence } from "./evidence.ts";
import { LIMITS } from "./limits.ts";
import type { CheckedClaim } from "./result.ts";
import { Name } from "./subjects.ts";

export const GetResult = defineCall(
  "api.result",
  "A finished run's whole result, however large, as pages of JSON text.",
  z.object({ id: Name, cursor: z.string().max(64).optional().describe("The last page's `next`") }),
  z.object({
    json: z.string().describe("Join the pages in order, and parse the whole"),
    next: z.string().optional().describe("Absent from the last page"),
  }),
);

export const jsonBytes = (value: unknown) => new TextEncoder().encode(JSON.stringify(value)).length;

/** The first items of a page, as many as a message has room for, and at least one. */
export function fittingInMessage<Item>(items: readonly Item[]): Item[] {
  let bytes = 0;
  return items.filter((item, n) => (bytes += jsonBytes(item)) <= LIMITS.messageBytes || n === 0);
}

/** The lengths to which texts are cut, in turn. */
const CUTS = [LIMITS.quoteChars, 600, 300, 150, 60, 20];
const LEAST_WITH_STRUCTURE = 300;

const firstPoints = (text: string, count: number) =>
  Array.from(text.slice(0, 2 * count)).slice(0, count);

function clipped(text: string, chars: number): string {
  return text.length > chars ? `${text.slice(0, chars - 1).toWellFormed()}…` : text;
}

/** The start of a quote, which still stands at its offsets. */
function shortened({ section, cell, ...evidence }: Evidence, chars: number): Evidence {
  const points = firstPoints(evidence.quote, chars);
  return {
    ...evidence,
    // A cell needs its whole row, and headings can be as long as the shortest quotes.
    ...(cell && evidence.quote.length <= chars && chars >= LEAST_WITH_STRUCTURE && { cell }),
    ...(section && chars >= LEAST_WITH_STRUCTURE && { section }),
    source: clipped(evidence.source, 2 * chars),
    quote: points.join(""),
    end: evidence.start + points.length,
  };
}

/** A check's verdicts within a size. None is ever dropped: only the texts beside it get shorter. */
export function verdictsWithin(claims: readonly CheckedClaim[], bytes: number): CheckedClaim[] {
  const cutTo = (chars: number) =>
    claims.map((one) => ({
      ...one,
      claim: clipped(one.claim, chars),
      reason: clipped(one.reason, Math.min(chars, LIMITS.reasonChars)),
      evidence: one.evidence.map((evidence) => shortened(evidence, chars)),
      ...(one.span && { span: shortened(one.span, chars) }),
      ...(one.faults && { faults: one.faults.filter(({ words }) => words.length <= chars) }),
    }));
  for (const chars of CUTS) {
    const cut = cutTo(chars);
    if (jsonBytes(cut) <= bytes) return cut;
  }
  return cutTo(60).map(({ span: _span, ...one }) => ({ ...one, evidence: [] }));
}
