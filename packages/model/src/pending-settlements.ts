import type { Settlement } from "#contracts";
import { allSettled } from "#runtime";

/** A settlement waits only this long for a lease to travel with, since its hold may block others. */
const OWED_MS = 1_000;

/** The settlements that a job has put off, so as not to wait for them. */
export class PendingSettlements {
  readonly #settle: (settlement: Settlement) => Promise<void>;
  readonly #owed: { settlement: Settlement; since: number }[] = [];
  #overdue: NodeJS.Timeout | undefined;
  #settling: Promise<unknown> = Promise.resolve();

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

  async clear(): Promise<void> {
    this.sendOwed();
    await this.#settling;
  }
}
