import { MEMORY_LIMITS, type Evidence } from "#contracts";
import { CONFIDENCE, itemOf, supportsOf, withSupports, type Item } from "./item.ts";
import { screened } from "./screening.ts";

const snapshotsOf = (quotes: readonly Evidence[]) =>
  quotes
    .map(({ snapshot }) => snapshot)
    .sort()
    .join();

function withEvidence(stored: Item, { evidence }: Item): Item {
  const supports = supportsOf(stored);
  if (supports.some((known) => snapshotsOf(known) === snapshotsOf(evidence))) return stored;
  return withSupports(stored, [evidence, ...supports].slice(0, 1 + MEMORY_LIMITS.alsoIn));
}

export const isTakenBack = ({ status }: Item) => status === "retracted" || status === "superseded";

/** After the critic passed a finding. It can add evidence and never confidence, and undoes no person's word. */
export function afterFinding(stored: Item | undefined, found: Item): Item {
  if (!stored) return screened(found);
  if (stored.status === "stale")
    return screened({ ...found, id: stored.id, createdAt: stored.createdAt });
  return stored.status === "active" ? screened(withEvidence(stored, found)) : stored;
}

/** After a person ruled on a finding, which outranks whatever was stored before. */
export function afterRuling(stored: Item | undefined, ruled: Item): Item {
  const { status, reason, by, updatedAt } = ruled;
  const base =
    stored?.status === "active"
      ? withEvidence(stored, ruled)
      : { ...ruled, id: stored?.id ?? ruled.id };
  // A correction has taken it out of recall already, and its history must stay joined.
  if (stored?.status === "superseded" && status !== "active") return stored;
  // A run's rulings all come again with its next one.
  if (stored && isTakenBack(stored) && Date.parse(stored.updatedAt) > Date.parse(updatedAt))
    return stored;
  const confidence = status === "active" ? CONFIDENCE.reviewed : 0;
  return screened({ ...base, status, reason, by, confidence, updatedAt });
}

/** After a person said something. Saying it again can change its topic or expiry, or bring it back. */
export function afterStatement(stored: Item | undefined, said: Item): Item {
  if (!stored) return screened(said);
  // Questions are asked again and messages come twice, long after what they said was corrected.
  // Only a change of mind about a preference can be told from that.
  const isWishAgain =
    said.type === "preference" && stored.status === "superseded" && said.runId !== stored.runId;
  if (said.runId !== undefined && !isWishAgain) return stored;
  if (stored.status !== "active" && stored.status !== "quarantined") {
    return screened({ ...said, id: stored.id, releasedBy: stored.releasedBy });
  }
  const { topic = stored.topic, expiresAt = stored.expiresAt, updatedAt } = said;
  if (topic === stored.topic && expiresAt === stored.expiresAt) return stored;
  const vector = topic === stored.topic ? stored.vector : undefined;
  return screened(itemOf({ ...stored, topic, expiresAt, vector, updatedAt }, updatedAt));
}
