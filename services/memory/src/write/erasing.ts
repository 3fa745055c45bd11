// Erasing a user, which begins here and goes on in the other services.
import {
  ERASURE_TIMEOUT_MS,
  EraseInRuns,
  type BodyOf,
  type EraseUser,
  type ReplyOf,
} from "#contracts";
import { isOutage, messageOf } from "#runtime";
import type { Replica } from "../index/replica.ts";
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
  { user }: BodyOf<typeof EraseUser>,
): Promise<ReplyOf<typeof EraseUser>> {
  async function eraseItems() {
    // Or the findings of the user's last run would be stored afterwards.
    await intake.drained();
    return eraseItemsOf(replica, tenant, user);
  }
  // First, so that no run recalls them meanwhile, and again for the runs that this ends.
  const erased = await eraseItems();
  try {
    await replica.worker.bus.call(EraseInRuns, tenant, { user }, ERASURE_TIMEOUT_MS);
  } catch (error) {
    if (!isOutage(error)) throw error;
    return { user, erased, unfinished: messageOf(error) };
  }
  return { user, erased: erased + (await eraseItems()) };
}
