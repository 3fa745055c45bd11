import type { Bus } from "#bus";
import {
  Alert,
  Draft,
  Finished,
  GetRun,
  GetTrace,
  Paused,
  Progress,
  type Result,
  type RunAddress,
} from "#contracts";
import { isOutage } from "#runtime";
import type { RunEvent } from "./api.ts";
import type { Caller } from "./caller.ts";

/** The bus can lose an event, so the trail is also read this often with no sign of change. */
const IDLE_MS = 5_000;
/** How soon after a step the trail is read. Steps that come meanwhile share the read. */
const STEP_MS = 2_000;
/** A caller that has stopped reading loses live events past this many, and no stored one. */
const MAX_UNREAD = 10_000;

/** A wait that can be brought forward, even before it begins. */
class Alarm {
  #at = 0;
  #timer: NodeJS.Timeout | undefined;
  #ring: (() => void) | undefined;

  ringWithin(ms: number): void {
    if (Date.now() + ms >= this.#at) return;
    this.#at = Date.now() + ms;
    clearTimeout(this.#timer);
    if (this.#ring) this.#timer = setTimeout(this.#ring, ms);
  }

  /** Waits for it, and then sets it again for `nextMs` later. */
  async wait(nextMs: number): Promise<void> {
    await new Promise<void>((resolve) => {
      this.#timer = setTimeout((this.#ring = resolve), Math.max(0, this.#at - Date.now()));
    });
    this.#ring = undefined;
    this.#at = Date.now() + nextMs;
  }
}

/**
 * A run's stored history, merged with what the bus announces, up to its result. `after` is the
 * `position` of the last event that the caller has.
 */
export async function* runEvents(
  bus: Bus,
  client: Caller,
  address: RunAddress,
  { after, signal }: { after: number | undefined; signal: AbortSignal | undefined },
): AsyncGenerator<RunEvent, void> {
  const id = address.runId;
  const unread: RunEvent[] = [];
  const nextRead = new Alarm();
  let position = after ?? 0;
  let hasEnded = false;
  let hasLeft = false;
  let failure: { error: unknown } | undefined;
  let wake = () => {};

  function push(event: RunEvent) {
    unread.push(event);
    wake();
  }

  function hear(event: RunEvent, readWithinMs: number) {
    if (unread.length < MAX_UNREAD) push(event);
    nextRead.ringWithin(readWithinMs);
  }

  function end() {
    hasEnded = true;
    nextRead.ringWithin(0);
  }

  async function readTrail(): Promise<void> {
    const { entries } = await client.call(GetTrace, { id, skip: position });
    for (const data of entries) push({ type: "trace", position: ++position, data });
    if (entries.some(({ type }) => type === "finished")) end();
    if (entries.length > 0) await readTrail();
  }

  /** Runs beside the live events, which therefore never wait for the database. */
  async function readStored(result: Result | undefined): Promise<void> {
    for (await nextRead.wait(IDLE_MS); !hasLeft; await nextRead.wait(IDLE_MS)) {
      try {
        // The result is read before the trail, so that no entry that led to it is left out.
        if (hasEnded) result ??= (await client.call(GetRun, { id })).result;
        await readTrail();
        if (result) return push({ type: "finished", data: result });
      } catch (error) {
        if (!isOutage(error)) throw error;
      }
    }
  }

  const listeners = [
    bus.listen(Draft, address, (data) => hear({ type: "draft", data }, IDLE_MS)),
    bus.listen(Progress, address, (data) => hear({ type: "progress", data }, STEP_MS)),
    bus.listen(Alert, address, (data) => hear({ type: "alert", data }, STEP_MS)),
    bus.listen(Paused, address, (data) => hear({ type: "paused", data }, 0)),
    bus.listen(Finished, address, end),
  ];
  // An abort must release everything, although the caller may never ask for another event.
  function leave() {
    hasLeft = true;
    for (const stop of listeners) stop();
    nextRead.ringWithin(0);
    wake();
  }
  signal?.addEventListener("abort", leave);

  try {
    const { result, ...summary } = await client.call(GetRun, { id });
    if (after === undefined) unread.unshift({ type: "accepted", position, data: summary });
    readStored(result).catch((error: unknown) => {
      failure = { error };
      wake();
    });
    for (;;) {
      signal?.throwIfAborted();
      const event = unread.shift();
      if (event) yield event;
      else if (failure) throw failure.error;
      else await new Promise<void>((resolve) => (wake = resolve));
      if (event?.type === "finished") return;
    }
  } finally {
    leave();
    signal?.removeEventListener("abort", leave);
  }
}
