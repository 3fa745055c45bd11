import { LRUCache } from "lru-cache";
import { batchedByKey, systemClock } from "#runtime";
import type { Store } from "#store";
import type { Position } from "../store/change-log.ts";
import type { ItemStore } from "../store/item-store.ts";
import { TenantIndex } from "./tenant-index.ts";

const CACHED_TENANTS = 200;
/** Heartbeats and leases share this thread, and get a turn between reads. */
const ITEMS_PER_READ = 1_000;

interface Cached {
  readonly index: TenantIndex;
  position: Position | undefined;
}

/** A replica's indexes. MongoDB holds the truth, and each use first catches up with it. */
export class IndexCache {
  readonly #items: ItemStore;
  readonly #cached = new LRUCache<string, Cached>({ max: CACHED_TENANTS });

  constructor(store: Store, items: ItemStore) {
    this.#items = items;
    store.erasing(this.#cached);
  }

  has(tenant: string): boolean {
    return this.#cached.has(tenant);
  }

  /** With every change that was logged before the call. Calls that arrive together share one look. */
  readonly of = batchedByKey<void, TenantIndex>(async (tenant, waiting) => {
    const known = this.#cached.get(tenant);
    const { index } =
      known && (await this.#catchUp(tenant, known)) ? known : await this.#load(tenant);
    index.dropExpired(systemClock.now());
    return waiting.map(() => index);
  });

  async #catchUp(tenant: string, cached: Cached): Promise<boolean> {
    const news = await this.#items.changes.since(tenant, cached.position);
    if (!news) return false;
    for (let at = 0; at < news.ids.length; at += ITEMS_PER_READ) {
      const ids = news.ids.slice(at, at + ITEMS_PER_READ);
      const items = await Promise.all(ids.map((id) => this.#items.get(tenant, id)));
      ids.forEach((id, n) => cached.index.set(id, items[n]));
    }
    cached.position = news.position;
    return true;
  }

  async #load(tenant: string): Promise<Cached> {
    this.#cached.delete(tenant);
    const cached = { index: new TenantIndex(), position: await this.#items.changes.latest(tenant) };
    for (let after = ""; ;) {
      const page = await this.#items.find(
        { _id: { $gt: `${tenant}:${after}`, $lt: `${tenant};` } },
        { sort: { _id: 1 }, limit: ITEMS_PER_READ },
      );
      for (const item of page) cached.index.set(item.id, item);
      const last = page[ITEMS_PER_READ - 1];
      if (!last) break;
      after = last.id;
    }
    this.#cached.set(tenant, cached);
    return cached;
  }
}
