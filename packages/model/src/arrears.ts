import type { Settlement } from "#contracts";
import { allSettled } from "#runtime";

/** A settlement waits only this long for a lease to travel with, since its hold may block others. */
const OWED_MS = 1_000;

/** What a job has put off so as not to wait for it: settlements, and writes of its own state. */
export class Arrears {
  readonly #settle: (settlement: Settlement) => Promise<void>;
  readonly #owed: Settlement[] = [];
  #overdue: NodeJS.Timeout | undefined;
  #settling: Promise<unknown> = Promise.resolve();
  #recording: Promise<void> = Promise.resolve();

  constructor(settle: (settlement: Settlement) => Promise<void>) {
    this.#settle = settle;
  }

  /** Settles with the next request for a lease, which saves a write. */
  owe(settlement: Settlement): void {
    this.#owed.push(settlement);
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
    return this.#owed.splice(0);
  }

  sendOwed(): void {
    this.#settling = allSettled([this.#settling, ...this.#takeOwed().map(this.#settle)]);
    // `clear` reports it.
    this.#settling.catch(() => {});
  }

  /** Writes in order, while the next lease is asked for. No call is made until `recorded`. */
  record(write: () => Promise<void>): void {
    this.#recording = this.#recording.then(write);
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
