/** Whether a replica takes work. Off duty, it leaves its calls and jobs to the others of its role. */
export class Duty {
  /** How long its jobs in hand then get to end, or to reach a point where nothing is lost. */
  readonly handOverMs: number;
  readonly #listeners = new Set<() => void>();
  #isOn = true;

  constructor(handOverMs = 0) {
    this.handOverMs = handOverMs;
  }

  get isOn(): boolean {
    return this.#isOn;
  }

  set(isOn: boolean): void {
    if (isOn === this.#isOn) return;
    this.#isOn = isOn;
    for (const listener of this.#listeners) listener();
  }

  /** Returns the way to stop listening. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}
