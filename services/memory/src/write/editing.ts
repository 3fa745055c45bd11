import {
  MemoriesErased,
  MEMORY_LIMITS,
  type AddMemory,
  type BodyOf,
  type Memory,
  type ReviewMemory,
} from "#contracts";
import { clip, CotejoError, currentDate, invalid } from "#runtime";
import { reconcile } from "../consistency/conflicts.ts";
import type { Replica } from "../index/replica.ts";
import { isExpired, itemOf, wordingOf, type NewItem, type Item } from "../item/item.ts";
import { afterStatement } from "../item/merging.ts";
import {
  historyOf,
  latestOf,
  noSuchMemory,
  shown,
  shownNow,
  visibleItem,
  type Address,
  type Reader,
} from "../recall/lookup.ts";
import { isPreference } from "../text/preferences.ts";

const typeOf = (content: string) => (isPreference(content) ? "preference" : "note");

function statementOf(draft: Omit<NewItem, "trust">): Item {
  // Every run's prompt holds the preferences, so each must be short.
  if (draft.type === "preference" && draft.content.length > MEMORY_LIMITS.preferenceChars) {
    throw invalid(`A preference can have at most ${MEMORY_LIMITS.preferenceChars} characters.`);
  }
  return itemOf({ ...draft, trust: "stated" }, currentDate().toISOString());
}

async function state(replica: Replica, said: Item): Promise<Item> {
  const item = await replica.items.update(said.tenant, said.id, (old) => afterStatement(old, said));
  await reconcile(replica, said.tenant, [item]);
  return item;
}

export async function addMemory(
  replica: Replica,
  tenant: string,
  { sight, ...request }: BodyOf<typeof AddMemory> & Reader,
) {
  if (isExpired(request)) throw invalid(`The expiry, ${request.expiresAt}, has passed already.`);
  const { user, content, type = typeOf(content) } = request;
  const item = await state(replica, statementOf({ ...request, tenant, type, by: user }));
  return shownNow(replica, item, { user, sight });
}

type Version = Address & { readonly unlessCorrected?: boolean | undefined };

const alreadyCorrected = ({ by = "Somebody", content, id }: Item) =>
  new CotejoError(
    "conflict",
    `${by} has corrected this memory since, so nothing was changed. It is now ${id}: "${clip(content, 300)}"`,
  );

/** The old version leaves recall first. After a crash, the same call again completes the change. */
export async function correctMemory(replica: Replica, address: Version, content: string) {
  const { items } = replica;
  const old = await latestOf(replica, await visibleItem(replica, address));
  const { tenant, topic, user, expiresAt } = old;
  // A type that was read from the old words is read again from the new. One that was chosen stays.
  const type = old.type === typeOf(old.content) ? typeOf(content) : old.type;
  const said = statementOf({ tenant, type, topic, user, expiresAt, content, by: address.user });
  // An old id still serves the person who made the later version, since they have seen it.
  const isUnseen = old.id !== address.id && (address.unlessCorrected || old.by !== address.user);
  if (isUnseen && old.content !== said.content) throw alreadyCorrected(old);
  const corrected = await items.takingBack(tenant, user, async () => {
    if (wordingOf(old) === wordingOf(said)) {
      // Only its case or spacing changes, so it stays the same item.
      const mend = (stored = old) => ({ ...afterStatement(stored, said), content: said.content });
      return items.update(tenant, old.id, (stored) => stored && mend(stored));
    }
    await items.update(tenant, old.id, (stored) => {
      if (!stored) throw noSuchMemory(old.id);
      if (![old.supersededBy, said.id].includes(stored.supersededBy)) {
        throw new CotejoError(
          "conflict",
          `Memory ${old.id} has just been corrected by someone else.`,
        );
      }
      const { id: supersededBy, updatedAt } = said;
      return {
        ...stored,
        status: "superseded",
        reason: "A person corrected it.",
        supersededBy,
        updatedAt,
      };
    });
    return state(replica, said);
  });
  if (!corrected) throw noSuchMemory(old.id);
  return shownNow(replica, corrected, address);
}

/** Other replicas would catch up at their next recall, which may be long in coming. */
export async function announceErasure({ worker: { bus }, indexes }: Replica, tenant: string) {
  bus.emit(MemoriesErased, { tenant, runId: "memory" }, {});
  if (indexes.has(tenant)) await indexes.of(tenant);
}

export async function forgetMemory(replica: Replica, address: Version) {
  const { items } = replica;
  const item = await visibleItem(replica, address);
  const [memory] = await shown(replica, [item], address);
  const latest = await latestOf(replica, item);
  if (address.unlessCorrected && latest.id !== item.id) throw alreadyCorrected(latest);
  const others = [latest, ...(await historyOf(replica, latest))].filter(({ id }) => id !== item.id);
  await items.takingBack(item.tenant, item.user, async () => {
    await items.remove(item.tenant, others);
    // Last, so that after a crash the same call finds it and completes the erasure.
    await items.remove(item.tenant, [item]);
  });
  await announceErasure(replica, item.tenant);
  return { ...(memory as Memory), erased: others.length + 1 };
}

export async function reviewMemory(
  replica: Replica,
  tenant: string,
  { id, decision, by }: BodyOf<typeof ReviewMemory>,
) {
  const updatedAt = currentDate().toISOString();
  const outcome: Partial<Item> =
    decision === "release"
      ? { status: "active", reason: undefined, releasedBy: by }
      : { status: "retracted", reason: `${by} discarded it from quarantine.` };
  const item = await replica.items.update(tenant, id, (stored) => {
    if (!stored) throw new CotejoError("not_found", `There is no memory ${id}.`);
    if (stored.status === "quarantined") return { ...stored, ...outcome, updatedAt };
    const isRepeat =
      decision === "release" ? stored.releasedBy === by : stored.reason === outcome.reason;
    if (isRepeat) return stored;
    throw new CotejoError("conflict", `Memory ${id} is ${stored.status}, and not in quarantine.`);
  });
  await reconcile(replica, tenant, [item]);
  return shownNow(replica, item, { user: item.user });
}
