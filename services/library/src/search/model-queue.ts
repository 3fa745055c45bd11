import { outage } from "#runtime";

/** Every caller retries an outage, so this is how a call says "not yet" without timing out. */
export const notYet = (what: string) => outage(`The library is ${what}. Try again.`);

/**
 * Lets a few calls use the models at once. One that gets no turn in time is turned away before any
 * work is done for it, so a backlog waits with the callers and never piles up here. A retry says
 * how long it has waited, and so keeps its place in line on whichever replica it reaches.
 */
export class ModelQueue {
  readonly #waitMs: number;
  readonly #waiting = new Set<{ since: number; admit(): void }>();
  #free: number;

  constructor(atOnce: number, waitMs: number) {
    this.#free = atOnce;
    this.#waitMs = waitMs;
  }

  async take<T>(waitedMs: number, work: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await this.#wait(Date.now() - waitedMs);
    try {
      return await work();
    } finally {
      const [first] = [...this.#waiting].sort((a, b) => a.since - b.since);
      if (first) first.admit();
      else this.#free++;
    }
  }

  #wait(since: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (then: () => void) => {
        clearTimeout(timer);
        this.#waiting.delete(waiter);
        then();
      };
      const timer = setTimeout(() => leave(() => reject(notYet("busy"))), this.#waitMs);
      const waiter = { since, admit: () => leave(resolve) };
      this.#waiting.add(waiter);
    });
  }
}
