import { MEMORY_LIMITS } from "#contracts";
import type { Replica } from "../index/replica.ts";
import type { TenantIndex } from "../index/tenant-index.ts";
import { newestFirst, type Item } from "../item/item.ts";
import { concernOtherThings, plainlyContradict } from "../text/contradiction.ts";
import { bearingOf } from "../text/preferences.ts";
import { compare } from "./ask-critic.ts";
import { refreshed } from "./staleness.ts";

const COMPARED = 5;
const RECENT_PREFERENCES = 50;

/** Tasks, lessons and the like assert nothing that could be contradicted. */
const asserts = ({ type }: Pick<Item, "type">) => type === "fact" || type === "note";

/** Two sentences of one document are not taken to be at odds on a model's word alone. */
const shareSource = (a: Item, b: Item) =>
  a.evidence.some((x) => b.evidence.some((y) => x.snapshot === y.snapshot));

async function flag({ items }: Replica, one: Item, other: Item) {
  const name = ({ tenant, id }: Item, against: string) =>
    items.update(tenant, id, (stored) => {
      if (!stored || stored.conflicts?.includes(against)) return stored;
      const conflicts = [...(stored.conflicts ?? []), against].slice(-MEMORY_LIMITS.conflicts);
      return { ...stored, conflicts };
    });
  await Promise.all([name(one, other.id), name(other, one.id)]);
}

/** A person's later preference replaces their earlier one, whichever was stored first. */
async function resolvePreference(replica: Replica, index: TenantIndex, item: Item) {
  const { items } = replica;
  const ids = index
    .partitionsOf(item.user)
    .flatMap(({ preferences }) => [...preferences])
    .filter(({ id, user }) => user === item.user && id !== item.id)
    .sort(newestFirst)
    .slice(0, RECENT_PREFERENCES)
    .map(({ id }) => id);
  const resolutions = (await items.getAll(item.tenant, ids)).map(async (other) => {
    const [later, earlier] = newestFirst(item, other) < 0 ? [item, other] : [other, item];
    const bearing = bearingOf(later.content, earlier.content);
    if (bearing === "contradicts") await flag(replica, later, earlier);
    if (bearing !== "replaces") return;
    const superseded = {
      status: "superseded",
      reason: "A later preference replaced it.",
      supersededBy: later.id,
      updatedAt: later.createdAt,
    } as const;
    await items.update(item.tenant, earlier.id, (old) =>
      old?.status === "active" && old.createdAt === earlier.createdAt
        ? { ...old, ...superseded }
        : old,
    );
  });
  await Promise.all(resolutions);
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
  const contrary = [...plain, ...open.filter((_, at) => verdicts[at] === "contradicted")];
  await Promise.all(contrary.map((other) => flag(replica, item, other)));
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
