// Time and chance as ports, so that a simulation can supply its own.
import { randomInt } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { newId } from "./text.ts";

export interface Clock {
  /** The date, in milliseconds. It may differ between machines, and may jump. */
  now(): number;
  /** Milliseconds from an arbitrary start. It never goes back, so it is the one for durations. */
  elapsed(): number;
  /** Rejects with the signal's own reason, which callers tell apart. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** Runs a task once the work in hand has had its turn. */
  soon(task: () => void): void;
}

export interface Random {
  /** A valid name that has not been given before. */
  id(): string;
  /** A whole number from 0 to just under `limit`, which is under 2⁴⁸. */
  below(limit: number): number;
}

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await delay(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

export const systemClock: Clock = {
  now: () => Date.now(),
  elapsed: () => performance.now(),
  sleep,
  soon: (task) => void setImmediate(task),
};

export const systemRandom: Random = { id: newId, below: (limit) => randomInt(limit) };
