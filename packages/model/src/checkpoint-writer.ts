import { setImmediate as nextTurn } from "node:timers/promises";

/** Writes a job's whole state while its next lease is asked for. No call is made until `recorded`. */
export class CheckpointWriter {
  #latest: (() => Promise<void>) | undefined;
  #recording: Promise<void> = Promise.resolve();

  /** A write that has not begun gives way to a later one. */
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
}
