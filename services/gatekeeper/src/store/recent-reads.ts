import { LRUCache } from "lru-cache";

/** How old a read may be, counted from when it was sent. */
export const RECENT_MS = 100;

/** Lets the leases of one moment share a read of something that seldom changes. */
export class RecentReads<Value> {
  readonly #reads = new LRUCache<string, { at: number; value: Promise<Value> }>({ max: 10_000 });

  get(key: string, now: number, read: () => Promise<Value>): Promise<Value> {
    const last = this.#reads.get(key);
    // The clock can be set back.
    if (last && Math.abs(now - last.at) < RECENT_MS) return last.value;
    const value = read();
    this.#reads.set(key, { at: now, value });
    return value;
  }

  forget(key: string): void {
    this.#reads.delete(key);
  }
}
