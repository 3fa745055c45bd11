import { GetStanding, LIMITS, QUOTES_PER_STANDING, type Evidence, type Standing } from "#contracts";
import { clip, currentDate, digest, isOutage } from "#runtime";
import type { Replica } from "../index/replica.ts";
import { supportsOf, withSupports, type Item } from "../item/item.ts";
import { screened } from "../item/screening.ts";
import { compare } from "./ask-critic.ts";

const PATIENCE_MS = 3_000;

export const UNCONFIRMED =
  "The library did not answer, so facts were not checked against their documents.";

type Standings = ReadonlyMap<Evidence, Standing>;

async function standingsOf({ worker }: Replica, tenant: string, quotes: readonly Evidence[]) {
  const standings = new Map<Evidence, Standing>();
  for (let at = 0; at < quotes.length; at += QUOTES_PER_STANDING) {
    const evidence = quotes.slice(at, at + QUOTES_PER_STANDING);
    const reply = await worker.bus.call(GetStanding, tenant, { evidence }, PATIENCE_MS);
    reply.standings.forEach((standing, n) => standings.set(evidence[n] as Evidence, standing));
  }
  return standings;
}

const stands = (standing: Standing | undefined) =>
  standing?.state === "current" || standing?.state === "untracked";

/** The quotes in their documents' present versions, if they still bear the claim out. */
async function carriedOver(
  { worker }: Replica,
  item: Item,
  quotes: Evidence[],
  standings: Standings,
) {
  const now = quotes.flatMap((quote) => {
    const standing = standings.get(quote);
    return stands(standing) ? quote : (standing?.now ?? []);
  });
  if (now.length < quotes.length) return [];
  if (quotes.every((quote) => standings.get(quote)?.state !== "changed")) return [now];
  const text = now.map(({ quote }) => quote).join("\n");
  const [verdict] = await compare(worker.bus, item.tenant, [{ claim: item.content, text }]);
  return verdict === "supported" ? [now] : [];
}

async function recheck(replica: Replica, item: Item, standings: Standings) {
  const before = supportsOf(item);
  const lost = before.flat().find((quote) => !stands(standings.get(quote)));
  if (!lost) return item;
  const carried = await Promise.all(
    before.map((one) => carriedOver(replica, item, one, standings)),
  );
  const supports = [...new Map(carried.flat().map((one) => [digest(one), one])).values()];
  const fate = standings.get(lost)?.state === "removed" ? "was removed" : "has changed";
  const reason = `${clip(lost.source, LIMITS.reasonChars / 2)} ${fate}.`;
  const updatedAt = currentDate().toISOString();
  return replica.items.update(item.tenant, item.id, (stored) => {
    // A run may have found it again meanwhile.
    if (stored?.status !== "active" || digest(supportsOf(stored)) !== digest(before)) return stored;
    // What a person said does not depend on a document.
    if (supports.length > 0 || stored.trust !== "checked") {
      return screened({ ...withSupports(stored, supports), updatedAt });
    }
    return { ...stored, status: "stale", reason, updatedAt };
  });
}

/**
 * Checks items against the library as it is now, and stores what has become of them. This happens
 * whenever they are read, so it needs no event, and no replica to be running when a file changes.
 */
export async function refreshed(replica: Replica, tenant: string, items: readonly Item[]) {
  const quotes = items.flatMap((item) => (item.status === "active" ? supportsOf(item).flat() : []));
  const standings = await standingsOf(replica, tenant, quotes).catch((error: unknown) => {
    if (!isOutage(error)) throw error;
  });
  if (!standings) return { items, confirmed: false };
  const checked = items.map(async (item) =>
    item.status === "active" ? recheck(replica, item, standings) : item,
  );
  return {
    items: (await Promise.all(checked)).filter((item) => item !== undefined),
    confirmed: true,
  };
}
