import { LIMITS, type Format } from "#contracts";
import { whenAborted } from "#runtime";
import { ReaderProcesses } from "../readers/processes.ts";

/** A reading that has taken this long is taken for a long one, and others may start beside it. */
const LONG_MS = 2_000;
const MOST = { fresh: 2, large: 4, ofTenant: 4, inAll: 6 };

export interface Turn {
  readonly tenant: string;
  readonly format: Format;
  readonly size: number;
}

type Running = Turn & { readonly isLong: boolean };

/** A small PDF may be a scan of many pages, so it must not stand in the way of other small files. */
const laneOf = ({ format, size }: Turn) =>
  size > LIMITS.chunkBytes ? "large" : format === "pdf" || format === "image" ? "pdf" : "small";

/**
 * Who reads next: of those who may start, the first of the tenant that has the fewest running. A
 * tenant reads one large file at a time, and starts nothing in a lane where it has a long reading.
 */
export function nextOf<T extends Turn>(waiting: readonly T[], running: readonly Running[]) {
  const count = (test: (one: Running) => boolean) => running.filter(test).length;
  if (running.length >= MOST.inAll || count(({ isLong }) => !isLong) >= MOST.fresh)
    return undefined;
  let next: T | undefined;
  let fewest = MOST.ofTenant;
  for (const turn of waiting) {
    const lane = laneOf(turn);
    const own = running.filter(({ tenant }) => tenant === turn.tenant);
    const isBlocked =
      own.some((one) => laneOf(one) === lane && (one.isLong || lane === "large")) ||
      (lane === "large" && count((one) => laneOf(one) === lane) >= MOST.large);
    if (!isBlocked && own.length < fewest) [next, fewest] = [turn, own.length];
  }
  return next;
}

/** Shares a replica's reader processes between tenants, and between long and short readings. */
export class ReaderPool {
  #waiting: (Turn & { start(): void })[] = [];
  readonly #running = new Set<Running>();
  /** The last one's process is the likeliest to be alive still. */
  readonly #idle: ReaderProcesses[] = [];

  /** An abort ends the wait at once. A reader that has begun keeps its place until it ends. */
  run<T>(turn: Turn, signal: AbortSignal, work: (reader: ReaderProcesses) => Promise<T>) {
    return new Promise<T>((resolve, reject) => {
      const waiter = {
        ...turn,
        start: () => void this.#start(turn, work).then(resolve, reject).finally(stopListening),
      };
      this.#waiting.push(waiter);
      const stopListening = whenAborted(signal, () => {
        this.#waiting = this.#waiting.filter((other) => other !== waiter);
        reject(signal.reason);
      });
      this.#admit();
    });
  }

  close(): void {
    for (const reader of this.#idle) reader.close();
  }

  #admit(): void {
    for (let next; (next = nextOf(this.#waiting, [...this.#running]));) {
      this.#waiting.splice(this.#waiting.indexOf(next), 1);
      next.start();
    }
  }

  async #start<T>(turn: Turn, work: (reader: ReaderProcesses) => Promise<T>): Promise<T> {
    const running = { ...turn, isLong: false };
    this.#running.add(running);
    const timer = setTimeout(() => {
      running.isLong = true;
      this.#admit();
    }, LONG_MS);
    const reader = this.#idle.pop() ?? new ReaderProcesses();
    try {
      return await work(reader);
    } finally {
      clearTimeout(timer);
      this.#idle.push(reader);
      this.#running.delete(running);
      this.#admit();
    }
  }
}
