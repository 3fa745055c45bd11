import type { BodyOf, ListMemories, Memory } from "#contracts";
import { CotejoError, inOneMessage, invalid } from "#runtime";
import { refreshed } from "../consistency/staleness.ts";
import type { Replica } from "../index/replica.ts";
import {
  isExpired,
  isVisibleTo,
  memoryOf,
  topicKeyOf,
  withSupports,
  type Item,
} from "../item/item.ts";
import { SEES_ALL, type Sight } from "./limits.ts";

export interface Reader {
  readonly user?: string | undefined;
  readonly sight?: Sight | undefined;
}

export interface Address extends Reader {
  readonly tenant: string;
  readonly id: string;
}

export const noSuchMemory = (id: string) =>
  new CotejoError("not_found", `There is no memory ${id}. A private one needs its user.`);

/** Another user's item is no different from one that does not exist. */
export async function visibleItem(
  { items }: Replica,
  { tenant, id, user, sight = SEES_ALL }: Address,
): Promise<Item> {
  const item = await items.get(tenant, id);
  if (!item || !isVisibleTo(item, user) || sight.sees(item).length === 0) throw noSuchMemory(id);
  return item;
}

/** The version that has replaced an item, however many corrections later. */
export async function latestOf({ items }: Replica, item: Item): Promise<Item> {
  const seen = new Set([item.id]);
  for (let latest = item; ; seen.add(latest.id)) {
    const next = latest.supersededBy && (await items.get(item.tenant, latest.supersededBy));
    if (!next || next.user !== item.user || seen.has(next.id)) return latest;
    latest = next;
  }
}

/** The versions that an item has replaced, newest first. */
export async function historyOf({ items }: Replica, { tenant, id, user }: Item): Promise<Item[]> {
  const history: Item[] = [];
  const seen = new Set([id]);
  for (let ids = [id]; ids.length > 0;) {
    const found = await items.find({ tenant, supersededBy: { $in: ids } });
    const earlier = found.filter((item) => item.user === user && !seen.has(item.id));
    history.push(...earlier);
    ids = earlier.map((item) => item.id);
    for (const known of ids) seen.add(known);
  }
  return history;
}

/** Items as a reader may see them. An operator sees those of every user. */
export async function shown(
  { items }: Replica,
  some: readonly Item[],
  reader: Reader | "operator",
) {
  const { sees } = (reader !== "operator" && reader.sight) || SEES_ALL;
  const memories = some.flatMap(sees).map(async (item) => {
    const contrary = await items.getAll(item.tenant, item.conflicts ?? []);
    const open = contrary
      .flatMap(sees)
      .filter(
        (other) =>
          other.status === "active" && (reader === "operator" || isVisibleTo(other, reader.user)),
      );
    return memoryOf(item, (id) => open.some((other) => other.id === id));
  });
  return Promise.all(memories);
}

/** One item as it is stored now, for the reply to a change. */
export async function shownNow(replica: Replica, item: Item, reader: Reader): Promise<Memory> {
  const now = (await replica.items.get(item.tenant, item.id)) ?? item;
  const [memory] = await shown(replica, [now], reader);
  // The change was the caller's, so only evidence from elsewhere is kept from it.
  return memory ?? memoryOf(withSupports(now, []), () => false);
}

export async function showMemory(replica: Replica, address: Address) {
  const stored = await visibleItem(replica, address);
  const [item = stored] = (await refreshed(replica, address.tenant, [stored])).items;
  const history = (await historyOf(replica, item)).filter((one) => !isExpired(one));
  const [memory, ...earlier] = inOneMessage(await shown(replica, [item, ...history], address));
  if (memory?.id !== item.id) throw noSuchMemory(address.id);
  return { ...memory, history: earlier };
}

export async function listMemories(
  replica: Replica,
  tenant: string,
  { types, topic, status, limit, cursor }: Omit<BodyOf<typeof ListMemories>, "user">,
  reader: Parameters<typeof shown>[2],
) {
  const [, createdAt, id] = /^(\S+) (\S+)$/.exec(cursor ?? "") ?? [];
  if (cursor !== undefined && !id)
    throw invalid("The cursor is not the `next` of an earlier reply.");
  // A fact of format 1 has neither type nor status, and an active one may turn out to be stale.
  const statuses = [status, null, ...(status === "stale" ? ["active"] : [])];
  const page = await replica.items.find(
    {
      tenant,
      ...(reader !== "operator" && { user: { $in: [null, reader.user ?? null] } }),
      ...(types && { type: { $in: [...types, ...(types.includes("fact") ? [null] : [])] } }),
      ...(topic && { topicKey: topicKeyOf(topic) }),
      ...(status !== "any" && { status: { $in: statuses } }),
      ...(id && {
        createdAt: { $lte: createdAt },
        $or: [{ createdAt: { $lt: createdAt } }, { id: { $lt: id } }],
      }),
    },
    { sort: { createdAt: -1, id: -1 }, limit },
  );
  const { items } = await refreshed(
    replica,
    tenant,
    page.filter((item) => !isExpired(item)),
  );
  const all = await shown(
    replica,
    items.filter((item) => status === "any" || item.status === status),
    reader,
  );
  const memories = inOneMessage(all);
  const last = memories.length < all.length ? memories.at(-1) : page[limit - 1];
  return { memories, next: last && `${last.createdAt} ${last.id}` };
}
