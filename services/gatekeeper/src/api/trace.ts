import type { TraceEntry } from "#contracts";
import { toUsd } from "#model";
import type { BaseRun, TrailEntry } from "../run/run.ts";

const dollars = (microUsd = 0) => `$${toUsd(microUsd).toFixed(6)}`;
const short = (leaseId: string) => `lease ${leaseId.slice(0, 6)}`;

function summaryOf(entry: TrailEntry): string {
  switch (entry.type) {
    case "granted":
      return `${short(entry.leaseId)} to the ${entry.role}, up to ${dollars(entry.microUsd)}: ${entry.call}`;
    case "settled": {
      const failure = entry.failure
        ? `; ${entry.failure.kind} failure: ${entry.failure.reason}`
        : "";
      return `${short(entry.leaseId)} ${entry.outcome}, ${dollars(entry.amounts.microUsd)}${failure}`;
    }
    case "refused":
      return `${entry.call}: ${entry.reason}`;
    case "verdict":
      return `${entry.verdict}: ${entry.claim} (${entry.reason})`;
    case "advice":
      return `${entry.question}, with probability ${entry.probability.toFixed(2)}, by ${entry.by}`;
    case "approved":
      if (entry.version) return `${entry.by} ${entry.reason}`;
      return `by ${entry.by}, adding ${dollars(entry.addedMicroUsd)}: ${entry.reason}`;
    case "rejected":
      return `by ${entry.by}: ${entry.reason}`;
    case "overruled":
      return `${entry.was} to ${entry.verdict}, by ${entry.by}: ${entry.claim} (${entry.reason})`;
    case "finished":
      return [entry.status, entry.reason].filter(Boolean).join(": ");
    default:
      return entry.reason;
  }
}

/** The trail as clients see it, without the ledgers' own references. */
export function traceOf({ acceptedAt, limits, trail }: BaseRun): TraceEntry[] {
  const iso = (at: number) => new Date(at).toISOString();
  const added = trail.reduce(
    (sum, entry) => sum + (entry.type === "approved" ? entry.addedMicroUsd : 0),
    0,
  );
  return [
    {
      at: iso(acceptedAt),
      type: "accepted",
      summary: `with a budget of ${dollars((limits.amounts.microUsd ?? 0) - added)}`,
    },
    ...trail.map((entry) => ({
      ...entry,
      ledger: undefined,
      at: iso(entry.at),
      summary: summaryOf(entry),
    })),
  ];
}
