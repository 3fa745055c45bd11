import { LRUCache } from "lru-cache";
import { Refusal } from "./problems.ts";

const MINUTE_MS = 60_000;

/** A bucket for each key, which holds a minute's requests and refills evenly. */
export class RateLimit {
  readonly #perMinute: number;
  readonly #buckets = new LRUCache<string, { left: number; at: number }>({ max: 100_000 });

  constructor(perMinute: number) {
    this.#perMinute = perMinute;
  }

  take(key: string, now: number): void {
    const perMs = this.#perMinute / MINUTE_MS;
    const bucket = this.#buckets.get(key) ?? { left: this.#perMinute, at: now };
    const left = Math.min(this.#perMinute, bucket.left + (now - bucket.at) * perMs);
    if (left >= 1) return void this.#buckets.set(key, { left: left - 1, at: now });
    throw new Refusal("rate_limited", `A token may make ${this.#perMinute} requests a minute.`, {
      "retry-after": String(Math.ceil((1 - left) / perMs / 1_000)),
    });
  }
}

/** How many of something each key may have open at once. */
export class OpenLimit {
  readonly #most: number;
  readonly #what: string;
  readonly #open = new Map<string, number>();

  constructor(most: number, what: string) {
    this.#most = most;
    this.#what = what;
  }

  get total(): number {
    return [...this.#open.values()].reduce((sum, open) => sum + open, 0);
  }

  /** Returns the way to give the place back. */
  enter(key: string): () => void {
    const open = this.#open.get(key) ?? 0;
    if (open >= this.#most) {
      const message = `A token may have ${this.#most} ${this.#what} open at once.`;
      throw new Refusal("rate_limited", message, { "retry-after": "1" });
    }
    this.#open.set(key, open + 1);
    return () => {
      const left = (this.#open.get(key) ?? 1) - 1;
      if (left > 0) this.#open.set(key, left);
      else this.#open.delete(key);
    };
  }
}
