// Who has the model, and who is next.
import type { Completion } from "#contracts";
import { newId } from "#runtime";

export interface Claimant {
  readonly tenant: string;
  readonly inBatch: boolean;
  readonly waitedMs: number;
}

export interface HeldTurn {
  readonly id: string;
  readonly tenant: string;
  /** Aborts when the turn ends. */
  readonly signal: AbortSignal;
  /** Its latest prompt. The next turn starts only once that has stopped. */
  work?: { readonly leaseId: string; readonly done: Promise<Completion> };
}

interface Waiter extends Claimant {
  readonly since: number;
  admit(turn: HeldTurn | undefined): void;
}

/**
 * A caller waits here only briefly and then asks again, saying how long it has waited. So the line
 * is kept by the callers, and any replica that is free can take the next of them.
 */
export class Turns {
  readonly #lapseMs: number;
  readonly #waiting = new Set<Waiter>();
  #current: { turn: HeldTurn; ending: AbortController; lapse: NodeJS.Timeout } | undefined;

  /** A turn whose holder is silent for `lapseMs` ends, since the holder may have died. */
  constructor(lapseMs: number) {
    this.#lapseMs = lapseMs;
  }

  take(claimant: Claimant, patienceMs: number): Promise<HeldTurn | undefined> {
    if (!this.#current) return Promise.resolve(this.#begin(claimant));
    return new Promise((resolve) => {
      const admit = (turn: HeldTurn | undefined) => {
        clearTimeout(timer);
        this.#waiting.delete(waiter);
        resolve(turn);
      };
      const timer = setTimeout(admit, patienceMs, undefined);
      const waiter = { ...claimant, since: Date.now() - claimant.waitedMs, admit };
      this.#waiting.add(waiter);
    });
  }

  /** The turn, if it still holds. Asking keeps it from lapsing. */
  held(tenant: string, id: string): HeldTurn | undefined {
    const { turn, lapse } = this.#current ?? {};
    if (turn?.id !== id || turn.tenant !== tenant || turn.signal.aborted) return undefined;
    lapse?.refresh();
    return turn;
  }

  async end(turn: HeldTurn): Promise<void> {
    if (this.#current?.turn !== turn || turn.signal.aborted) return;
    clearTimeout(this.#current.lapse);
    this.#current.ending.abort();
    await turn.work?.done.catch(() => {});
    this.#current = undefined;
    const [next] = [...this.#waiting].sort(
      (a, b) => Number(a.inBatch) - Number(b.inBatch) || a.since - b.since,
    );
    next?.admit(this.#begin(next));
  }

  #begin({ tenant }: Claimant): HeldTurn {
    const ending = new AbortController();
    const turn = { id: newId(), tenant, signal: ending.signal };
    const lapse = setTimeout(() => void this.end(turn), this.#lapseMs).unref();
    this.#current = { turn, ending, lapse };
    return turn;
  }
}
