import { repeat, type FollowingClock } from "#runtime";

const ASK_MS = 500;
/** An operation that has waited this long holds up those that are queued behind it. */
const STUCK_MS = 1_000;

/** Keeps a clock on the store's date, and knows whether the store is answering this process. */
export class Contact {
  /** Grows with each answer, to any operation. It grows twice a second even with no work. */
  answers = 0;
  readonly #readDate: () => Promise<number>;
  readonly #clock: FollowingClock;
  /** Oldest first. */
  readonly #waiting = new Set<{ since: number }>();

  constructor(readDate: () => Promise<number>, clock: FollowingClock) {
    this.#readDate = readDate;
    this.#clock = clock;
  }

  get isStuck(): boolean {
    const [oldest] = this.#waiting;
    return oldest !== undefined && this.#clock.elapsed() - oldest.since > STUCK_MS;
  }

  /** `operation` must have a deadline. */
  async watch<Answer>(operation: Promise<Answer>): Promise<Answer> {
    const wait = { since: this.#clock.elapsed() };
    this.#waiting.add(wait);
    try {
      const answer = await operation;
      this.answers++;
      return answer;
    } finally {
      this.#waiting.delete(wait);
    }
  }

  /** One round trip, which sets the clock. */
  async ask(): Promise<void> {
    const askedAt = this.#clock.elapsed();
    this.#clock.follow(await this.watch(this.#readDate()), askedAt);
  }

  /** Returns the way to stop, which does not wait for a store that is silent. */
  keep(): () => void {
    const stop = repeat(
      ASK_MS,
      () => this.ask(),
      () => {},
      this.#clock,
    );
    return () => void stop();
  }
}
