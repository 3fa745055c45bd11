import type { ImportedMemory } from "#contracts";
import { currentDate } from "#runtime";
import { reconcile } from "../consistency/conflicts.ts";
import type { Replica } from "../index/replica.ts";
import { firstFormatIdOf, isExpired, itemOf, wordingOf, type Item } from "../item/item.ts";
import { screened } from "../item/screening.ts";

function importedItem(
  tenant: string,
  { id, class: _class, scope: _scope, ...row }: ImportedMemory,
  now: string,
): Item {
  const { content: claim, evidence = [], type = evidence.length > 0 ? "fact" : "note" } = row;
  // Without evidence nothing was checked, whatever the file says.
  const isSound = row.trust !== "checked" || evidence.length > 0;
  const trust = isSound
    ? (row.trust ?? (type === "lesson" ? "unverified" : "stated"))
    : "unverified";
  // Any other id is derived again, or an edited file could put one item in the place of another.
  const isFirstFormat = type === "fact" && !row.user && id === firstFormatIdOf({ claim, evidence });
  return screened(
    itemOf(
      {
        ...row,
        tenant,
        type,
        trust,
        ...(!isSound && { confidence: undefined }),
        ...(isFirstFormat && { id }),
      },
      now,
    ),
  );
}

export async function importMemories(
  replica: Replica,
  tenant: string,
  rows: readonly ImportedMemory[],
) {
  const now = currentDate().toISOString();
  const live = rows.map((row) => importedItem(tenant, row, now)).filter((item) => !isExpired(item));
  const index = await replica.indexes.of(tenant);
  const outcomes = live.map(async (item) => {
    const twins = index.withWording(wordingOf(item));
    if (twins.some(({ user }) => user === item.user)) return [];
    const stored = await replica.items.update(tenant, item.id, (old) => old ?? item);
    return stored === item ? [item] : [];
  });
  const added = (await Promise.all(outcomes)).flat();
  await reconcile(replica, tenant, added, false);
  return {
    added: added.length,
    quarantined: added.filter(({ status }) => status === "quarantined").length,
    known: live.length - added.length,
    expired: rows.length - live.length,
  };
}
