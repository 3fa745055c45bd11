import { MEMORY_LIMITS } from "#contracts";
import { concernOtherThings, plainlyContradict } from "./contradiction.ts";
import { compare } from "./critic.ts";
import type { Item } from "./item.ts";
import { aspectsOf } from "./remarks.ts";
import type { Replica } from "./replica.ts";
import { refreshed } from "./staleness.ts";
import type { TenantIndex } from "./tenant-index.ts";

const COMPARED = 5;
const RECENT_PREFERENCES = 50;

/** Tasks, lessons and the like assert nothing that could be contradicted. */
const asserts = ({ type }: Pick<Item, "type">) => type === "fact" || type === "note";

/** Two sentences of one document are not taken to be at odds on a model's word alone. */
const shareSource = (a: Item, b: Item) =>
  a.evidence.some((x) => b.evidence.some((y) => x.snapshot === y.snapshot));

export function cannotBothHold(one: string, other: string): boolean {
  const aspects = aspectsOf(one);
  return (aspects !== "" && aspects === aspectsOf(other)) || plainlyContradict(one, other);
}

/** A person's newer preference replaces their older one. */
async function resolvePreference({ items }: Replica, index: TenantIndex, item: Item) {
  const ids = index
    .partitionsOf(item.user)
    .flatMap(({ preferences }) => [...preferences])
    .filter(
      ({ id, user, createdAt }) =>
        user === item.user && id !== item.id && createdAt <= item.createdAt,
    )
    .map(({ id }) => id);
  const older = await items.getAll(item.tenant, ids.slice(-RECENT_PREFERENCES));
  const replaced = older.filter(
    (old) =>
      (old.createdAt < item.createdAt || old.id < item.id) &&
      cannotBothHold(old.content, item.content),
  );
  const superseded = {
    status: "superseded",
    reason: "A later preference replaced it.",
    supersededBy: item.id,
    updatedAt: item.createdAt,
  } as const;
  await Promise.all(
    replaced.map(({ id }) =>
      items.update(item.tenant, id, (old) =>
        old?.status === "active" ? { ...old, ...superseded } : old,
      ),
    ),
  );
}

async function flagContradictions(
  replica: Replica,
  index: TenantIndex,
  item: Item,
  askCritic: boolean,
) {
  const { items, worker } = replica;
  const { tenant } = item;
  const entry = index.get(item.id);
  const ids = entry
    ? index
        .alike(entry, COMPARED)
        .filter(asserts)
        .map(({ id }) => id)
    : [];
  if (ids.length === 0) return;
  // An older fact whose document has since changed is retired, which resolves the matter.
  const alike = (await refreshed(replica, tenant, await items.getAll(tenant, ids))).items.filter(
    ({ status }) => status === "active",
  );
  const plain = alike.filter((other) => plainlyContradict(item.content, other.content));
  const open = alike.filter(
    (other) =>
      askCritic &&
      !plain.includes(other) &&
      !shareSource(item, other) &&
      !concernOtherThings(item.content, other.content),
  );
  const pairs = open.map((other) => ({ claim: other.content, text: item.content }));
  const verdicts = await compare(worker.bus, tenant, pairs);
  const flag = (id: string, against: string) =>
    items.update(tenant, id, (stored) => {
      if (!stored || stored.conflicts?.includes(against)) return stored;
      const conflicts = [...(stored.conflicts ?? []), against].slice(-MEMORY_LIMITS.conflicts);
      return { ...stored, conflicts };
    });
  const contrary = [...plain, ...open.filter((_, at) => verdicts[at] === "contradicted")];
  await Promise.all(contrary.flatMap(({ id }) => [flag(item.id, id), flag(id, item.id)]));
}

/**
 * Resolves or flags whatever new items contradict. They are stored first, so that of two that
 * arrive together on different replicas, at least one sees the other.
 */
export async function reconcile(
  replica: Replica,
  tenant: string,
  fresh: readonly Item[],
  askCritic = true,
) {
  const active = fresh.filter(({ status }) => status === "active");
  if (active.length === 0) return;
  const index = await replica.indexes.of(tenant);
  await Promise.all(
    active.map(async (item) => {
      if (item.type === "preference") await resolvePreference(replica, index, item);
      else if (asserts(item)) await flagContradictions(replica, index, item, askCritic);
    }),
  );
}
