import { sleep, systemClock, type Clock } from "./clock.ts";
import { isOutage } from "./errors.ts";

/** Finishes what is in hand, and releases what was held. */
export type Stop = () => Promise<void>;

export const stopAll = async (stops: readonly Stop[]) => {
  await Promise.all(stops.map((stop) => stop()));
};

/** Returns the way to stop listening. On Node 20, `AbortSignal.any` is slow and has none. */
export function whenAborted(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  else signal.addEventListener("abort", listener, { once: true });
  return () => signal.removeEventListener("abort", listener);
}

/** Resolves when the signal aborts. */
export const aborted = (signal: AbortSignal) =>
  new Promise<void>((resolve) => void whenAborted(signal, () => resolve()));

/** Doubles from `baseMs` for attempt 0. Jitter keeps replicas from retrying in step. */
export function backoffMs(attempt: number, baseMs: number, capMs: number, random = Math.random()) {
  return Math.round(Math.min(capMs, baseMs * 2 ** attempt) * (0.5 + random / 2));
}

/** Repeats an idempotent action for as long as it meets outages. */
export async function retryOnOutage<T>(
  action: () => Promise<T>,
  { signal, forMs = Infinity }: { signal?: AbortSignal | undefined; forMs?: number },
): Promise<T> {
  const giveUpAt = performance.now() + forMs;
  for (let attempt = 0; ; attempt++) {
    signal?.throwIfAborted();
    try {
      return await action();
    } catch (error) {
      if (!isOutage(error) || performance.now() >= giveUpAt) throw error;
      await sleep(backoffMs(attempt, 100, 1_000), signal);
    }
  }
}

/** Runs a task now, and again `pauseMs` after each time that it ends. */
export function repeat(
  pauseMs: number,
  task: () => Promise<void>,
  onError: (e: unknown) => void,
  clock: Clock = systemClock,
) {
  const stopping = new AbortController();
  const loop = (async () => {
    while (!stopping.signal.aborted) {
      await task().catch(onError);
      await clock.sleep(pauseMs, stopping.signal).catch(() => {});
    }
  })();
  return async () => {
    stopping.abort();
    await loop;
  };
}

/** Like `Promise.all`, but a failure waits for the others, so that nothing is left running. */
export async function allSettled<T extends readonly unknown[] | []>(pending: T) {
  await Promise.allSettled(pending);
  return Promise.all(pending);
}

/** Stops waiting for something that has no deadline of its own. It may still happen afterwards. */
export function within<T>(ms: number, pending: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer in ${ms} ms`)), ms);
    void pending.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Whether the promise resolves in time. If it rejects in time, so does this. */
export async function inTime(ms: number, pending: Promise<unknown>): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, ms, false)));
  return Promise.race([pending.then(() => true), late]).finally(() => clearTimeout(timer));
}
