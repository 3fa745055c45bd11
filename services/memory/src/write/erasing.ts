// Erasing a user, which begins here and goes on in the other services, and a purged document's facts.
import {
  EraseInRuns,
  EraseUploads,
  ERASURE_TIMEOUT_MS,
  type BodyOf,
  type EraseUser,
  type Evidence,
  type ReplyOf,
} from "#contracts";
import { isOutage, messageOf } from "#runtime";
import type { Replica } from "../index/replica.ts";
import { supportsOf, withSupports, type Item } from "../item/item.ts";
import { announceErasure } from "./editing.ts";
import type { Intake } from "./intake.ts";

const ERASED_AT_ONCE = 1_000;

/** Shared items stay, but no longer say that this user wrote them. */
async function eraseItemsOf(replica: Replica, tenant: string, user: string): Promise<number> {
  const { items } = replica;
  let erased = 0;
  await items.takingBack(tenant, user, async () => {
    for (;;) {
      const some = await items.find({ tenant, user }, { limit: ERASED_AT_ONCE });
      if (some.length === 0) break;
      await items.remove(tenant, some);
      erased += some.length;
    }
    const signed = await items.find({ tenant, by: user });
    await Promise.all(
      signed.map(({ id }) =>
        items.update(tenant, id, (item) => item && { ...item, by: undefined }),
      ),
    );
  });
  await announceErasure(replica, tenant);
  return erased;
}

export async function eraseUser(
  replica: Replica,
  intake: Intake,
  tenant: string,
  { user, withRuns }: BodyOf<typeof EraseUser>,
): Promise<ReplyOf<typeof EraseUser>> {
  async function eraseItems() {
    // Or the findings of the user's last run would be stored afterwards.
    await intake.drained();
    return eraseItemsOf(replica, tenant, user);
  }
  // First, so that no run recalls them meanwhile, and again for the runs that this ends.
  const erased = await eraseItems();
  try {
    const { bus } = replica.worker;
    const inRuns = await bus.call(EraseInRuns, tenant, { user, withRuns }, ERASURE_TIMEOUT_MS);
    const uploads =
      withRuns && (await bus.call(EraseUploads, tenant, { user }, ERASURE_TIMEOUT_MS));
    return { user, erased: erased + (await eraseItems()), ...inRuns, ...uploads };
  } catch (error) {
    if (!isOutage(error)) throw error;
    return { user, erased, unfinished: messageOf(error) };
  }
}

/** A fact that another document also bears out keeps that evidence. */
export async function purgeQuotes(replica: Replica, tenant: string, snapshots: readonly string[]) {
  const { items } = replica;
  const purged = new Set(snapshots);
  const isPurged = (quotes: readonly Evidence[]) =>
    quotes.some(({ snapshot }) => purged.has(snapshot));
  const left = (item: Item) => supportsOf(item).filter((quotes) => !isPurged(quotes));
  const quoting = { snapshot: { $in: snapshots } };
  const found = await items.find({
    tenant,
    $or: [
      { evidence: { $elemMatch: quoting } },
      { alsoIn: { $elemMatch: { $elemMatch: quoting } } },
    ],
  });
  const staying = found.filter((item) => left(item).length > 0);
  await Promise.all(
    staying.map(({ id }) =>
      items.update(tenant, id, (item) => item && withSupports(item, left(item))),
    ),
  );
  await items.remove(
    tenant,
    found.filter((item) => left(item).length === 0),
  );
  await announceErasure(replica, tenant);
  return { memories: found.length };
}
