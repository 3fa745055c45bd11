// The trail without a model's words, for a reader who may not have them, or for good.
import type { TrailEntry } from "./run.ts";

/** `instead` stands for each text. `keeps` says which claims may stay. */
export function withoutModelWords(
  entry: TrailEntry,
  instead: string,
  keeps: (finding: { claim: string; verdict: string }) => boolean,
): TrailEntry {
  // A tool's arguments follow its name.
  const named = (call: string) => call.replace(/ .*/s, "");
  switch (entry.type) {
    case "granted":
      return { ...entry, call: named(entry.call) };
    case "refused":
      return { ...entry, call: named(entry.call), reason: instead };
    case "settled":
      return entry.failure ? { ...entry, failure: { ...entry.failure, reason: instead } } : entry;
    case "verdict":
    case "overruled":
      return keeps(entry) ? entry : { ...entry, claim: instead, reason: instead };
    case "paused":
    case "finished":
      return entry.reason ? { ...entry, reason: instead } : entry;
    // No default, so that a new type of entry must be put in one group or the other.
    case "advice":
    case "alert":
    case "approved":
    case "rejected":
    case "requeued":
    case "reused":
    case "step":
      return entry;
  }
}

export const hasPassed = ({ verdict }: { verdict: string }) => verdict === "supported";
