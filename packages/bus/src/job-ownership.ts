import { LRUCache } from "lru-cache";
import { JobOwner, type RunAddress } from "#contracts";
import type { Bus } from "./bus.ts";

const REMEMBERED_TAKEOVERS = 10_000;

export interface Delivery {
  readonly run: RunAddress;
  readonly messageKey: string;
  /** One for the first. */
  readonly count: number;
  /** Set by the work, for when a later delivery has taken the job over. */
  letGo?: () => void;
}

/**
 * Keeps a message with one worker at a time, since two would each pay for its calls. A server that
 * was paused, restarted or replaced has missed heartbeats, and redelivers jobs that are still in hand.
 */
export class JobOwnership {
  readonly stop: () => void;
  readonly #bus: Bus;
  readonly #ackWaitMs: number;
  readonly #held = new Map<string, Delivery>();
  readonly #askedAbout = new Map<string, { count: number; answer(taken: boolean): void }>();
  /** A worker that wakes from a pause hears of a takeover before it reads its own, earlier delivery. */
  readonly #lastDeclared: LRUCache<string, number>;
  readonly #lastGivenUp = new LRUCache<string, number>({ max: REMEMBERED_TAKEOVERS });

  constructor(bus: Bus, ackWaitMs: number) {
    this.#bus = bus;
    this.#ackWaitMs = ackWaitMs;
    this.#lastDeclared = new LRUCache({ max: REMEMBERED_TAKEOVERS, ttl: ackWaitMs });
    this.stop = bus.listen(JobOwner, "all", ({ messageKey, heldAs, givenUpAs }) => {
      const [own, asked] = [this.#held.get(messageKey), this.#askedAbout.get(messageKey)];
      if (givenUpAs !== undefined) {
        this.#lastGivenUp.set(messageKey, givenUpAs);
        return asked?.count === givenUpAs + 1 && asked.answer(false);
      }
      if (heldAs === undefined) return own && this.#declare(own);
      this.#lastDeclared.set(messageKey, heldAs);
      asked?.answer(true);
      if (own && own.count < heldAs) own.letGo?.();
    });
  }

  /** Does the work, unless a worker has the message already. Its acknowledgement serves for both. */
  async unlessTaken<T>(delivery: Delivery, work: () => Promise<T>): Promise<T | undefined> {
    const { messageKey, count } = delivery;
    if (this.#held.has(messageKey) || this.#askedAbout.has(messageKey)) return undefined;
    if (count < (this.#lastDeclared.get(messageKey) ?? 0)) return undefined;
    let declaring: NodeJS.Timeout | undefined;
    // A server that was killed can have forgotten a first delivery, and make it again.
    if (count > 1 || this.#bus.hasReconnectedWithin(this.#ackWaitMs / 3)) {
      if (await this.#isTakenElsewhere(delivery)) return undefined;
      this.#declare(delivery);
      // The last holder may be cut off for now, and still mean to go on.
      declaring = setInterval(() => this.#declare(delivery), this.#ackWaitMs / 4);
    }
    this.#held.set(messageKey, delivery);
    try {
      return await work();
    } finally {
      clearInterval(declaring);
      this.#held.delete(messageKey);
    }
  }

  /** Saves the next worker its wait for an answer. */
  giveUp({ run, messageKey, count }: Delivery): void {
    if (!this.#bus.closed) this.#bus.emit(JobOwner, run, { messageKey, givenUpAs: count });
  }

  #declare({ run, messageKey, count }: Delivery): void {
    if (!this.#bus.closed) this.#bus.emit(JobOwner, run, { messageKey, heldAs: count });
  }

  async #isTakenElsewhere({ run, messageKey, count }: Delivery): Promise<boolean> {
    if (this.#lastGivenUp.get(messageKey) === count - 1) return false;
    let silence: NodeJS.Timeout | undefined;
    try {
      return await new Promise((resolve) => {
        this.#askedAbout.set(messageKey, { count, answer: resolve });
        silence = setTimeout(resolve, this.#ackWaitMs / 10, false);
        this.#bus.emit(JobOwner, run, { messageKey });
      });
    } finally {
      clearTimeout(silence);
      this.#askedAbout.delete(messageKey);
    }
  }
}
