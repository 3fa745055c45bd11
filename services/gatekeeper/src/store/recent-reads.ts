import { LRUCache } from "lru-cache";
import type { Clock } from "#runtime";

/** How old a read may be, counted from when it was sent. */
export const RECENT_MS = 100;

/** Lets the requests of one moment share a read of something that seldom changes. */
export class RecentReads<Value> {
  readonly #reads = new LRUCache<string, { at: number; value: Promise<Value> }>({ max: 10_000 });
  readonly #clock: Clock;
  readonly #maxAgeMs: number;

  constructor(clock: Clock, maxAgeMs = RECENT_MS) {
    this.#clock = clock;
    this.#maxAgeMs = maxAgeMs;
  }

  get(key: string, read: () => Promise<Value>): Promise<Value> {
    const [last, at] = [this.#reads.get(key), this.#clock.elapsed()];
    if (last && at - last.at < this.#maxAgeMs) return last.value;
    const value = read();
    this.#reads.set(key, { at, value });
    value.catch(() => this.delete(key));
    return value;
  }

  keys(): Iterable<string> {
    return this.#reads.keys();
  }

  delete(key: string): void {
    this.#reads.delete(key);
  }

  clear(): void {
    this.#reads.clear();
  }
}
