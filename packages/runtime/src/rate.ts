import { LRUCache } from "lru-cache";

const MINUTE_MS = 60_000;

/** A bucket for each key, which holds a minute's requests and refills evenly. */
export class Buckets {
  // By size, since `max` would allocate room for every key at the start.
  readonly #buckets = new LRUCache<string, { left: number; at: number }>({
    maxSize: 100_000,
    sizeCalculation: () => 1,
  });

  /** Takes one and returns 0, or else returns the seconds until there is one to take. */
  take(key: string, perMinute: number, now: number): number {
    const perMs = perMinute / MINUTE_MS;
    const bucket = this.#buckets.get(key) ?? { left: perMinute, at: now };
    const left = Math.min(perMinute, bucket.left + (now - bucket.at) * perMs);
    if (left < 1) return Math.ceil((1 - left) / perMs / 1_000);
    this.#buckets.set(key, { left: left - 1, at: now });
    return 0;
  }

  giveBack(key: string): void {
    const bucket = this.#buckets.get(key);
    if (bucket) bucket.left++;
  }
}
