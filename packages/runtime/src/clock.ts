// Time and chance as ports, so that a simulation can supply its own.
import { randomInt } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { newId } from "./text.ts";

export interface Clock {
  /** The date, in milliseconds. It may jump. */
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

/** A clock that takes its date from an authority, once it has heard from one. */
export interface FollowingClock extends Clock {
  /** `date` has just come, in answer to a question that was sent at `askedAt`, by `elapsed`. */
  follow(date: number, askedAt: number): void;
  /** How far the machine's own date is ahead of the authority's. */
  skewMs(): number;
}

export function followingClock(machine: Clock): FollowingClock {
  /** The date at which `elapsed` was zero. */
  let origin: number | undefined;
  const now = () => (origin === undefined ? machine.now() : Math.floor(origin + machine.elapsed()));
  return {
    ...machine,
    now,
    follow(date, askedAt) {
      const heardAt = machine.elapsed();
      // The date was read at some time between the two. Moving no further than that demands means
      // that a slow answer, or a busy process, cannot put a good clock wrong.
      origin ??= machine.now() - heardAt;
      origin = Math.min(Math.max(origin, date - heardAt), date + 1 - askedAt);
    },
    skewMs: () => machine.now() - now(),
  };
}

/**
 * A process that has opened the store has MongoDB's date. Any time that is stored, or compared with
 * a stored one, must come from here, since machines' own clocks can be minutes apart.
 */
export const systemClock = followingClock({
  now: () => Date.now(),
  elapsed: () => performance.now(),
  sleep,
  soon: (task) => void setImmediate(task),
});

export const currentDate = () => new Date(systemClock.now());

export const systemRandom: Random = { id: newId, below: (limit) => randomInt(limit) };
