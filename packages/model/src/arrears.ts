import { setImmediate as nextTurn } from "node:timers/promises";
import type { Settlement } from "#contracts";
import { allSettled } from "#runtime";

/** A settlement waits only this long for a lease to travel with, since its hold may block others. */
const OWED_MS = 1_000;

/** What a job has put off so as not to wait for it: settlements, and writes of its own state. */
export class Arrears {
  readonly #settle: (settlement: Settlement) => Promise<void>;
  readonly #owed: { settlement: Settlement; since: number }[] = [];
  #latest: (() => Promise<void>) | undefined;
  #overdue: NodeJS.Timeout | undefined;
  #settling: Promise<unknown> = Promise.resolve();
  #recording: Promise<void> = Promise.resolve();

  constructor(settle: (settlement: Settlement) => Promise<void>) {
    this.#settle = settle;
  }

  /** Settles with the next request for a lease, which saves a write. */
  owe(settlement: Settlement): void {
    this.#owed.push({ settlement, since: performance.now() });
    this.#overdue ??= setTimeout(() => this.sendOwed(), OWED_MS);
  }

  /** For a request to deliver. It must not overtake those on their way, whose holds would block it. */
  async handOver(): Promise<Settlement[]> {
    await this.#settling;
    return this.#takeOwed();
  }

  #takeOwed(): Settlement[] {
    clearTimeout(this.#overdue);
    this.#overdue = undefined;
    return this.#owed.splice(0).map(({ settlement, since }) => ({
      ...settlement,
      lateMs: Math.floor(performance.now() - since),
    }));
  }

  sendOwed(): void {
    this.#settling = allSettled([this.#settling, ...this.#takeOwed().map(this.#settle)]);
    // `clear` reports it.
    this.#settling.catch(() => {});
  }

  /**
   * Writes the job's whole state while the next lease is asked for. No call is made until
   * `recorded`. A write that has not begun gives way to a later one.
   */
  record(write: () => Promise<void>): void {
    this.#latest = write;
    this.#recording = this.#recording.then(async () => {
      await nextTurn();
      const latest = this.#latest;
      this.#latest = undefined;
      await latest?.();
    });
    this.#recording.catch(() => {});
  }

  get recorded(): Promise<void> {
    return this.#recording;
  }

  /** A job must end with this. */
  async clear(): Promise<void> {
    this.sendOwed();
    await allSettled([this.#recording, this.#settling]);
  }
}
