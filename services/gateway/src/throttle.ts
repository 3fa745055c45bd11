import { Buckets } from "#runtime";
import { Refusal } from "./problems.ts";

/** How many requests each token may make. */
export class RateLimit {
  readonly #perMinute: number;
  readonly #buckets = new Buckets();

  constructor(perMinute: number) {
    this.#perMinute = perMinute;
  }

  take(key: string, now: number): void {
    const seconds = this.#buckets.take(key, this.#perMinute, now);
    if (seconds === 0) return;
    throw new Refusal("rate_limited", `A token may make ${this.#perMinute} requests a minute.`, {
      "retry-after": String(seconds),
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
