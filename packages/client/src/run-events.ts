import type { Bus } from "#bus";
import {
  Alert,
  Draft,
  Finished,
  GetRun,
  GetTrace,
  Paused,
  Progress,
  type EventContract,
  type RunAddress,
} from "#contracts";
import { isOutage } from "#runtime";
import type { RunEvent } from "./api.ts";
import type { Client } from "./client.ts";

/** The bus can lose an event, so the trail is also read this often with no sign of change. */
const IDLE_MS = 5_000;
/** How soon after a step the trail is read. Steps that come meanwhile share the read. */
const STEP_MS = 500;
/** A caller that has stopped reading loses live events past this many, and no stored one. */
const MAX_UNREAD = 10_000;

export interface Following {
  /** The `position` of the last event that the caller has. */
  readonly after?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** A run's stored history, merged with what the bus announces, up to its result. */
export async function* runEvents(
  bus: Bus,
  client: Pick<Client, "call">,
  address: RunAddress,
  { after, signal }: Following,
): AsyncGenerator<RunEvent, void> {
  const id = address.runId;
  const unread: RunEvent[] = [];
  let position = after ?? 0;
  let readAt = 0;
  let ended = false;
  let wake = () => {};

  function hear(event: RunEvent | undefined, readWithinMs: number) {
    if (event && unread.length < MAX_UNREAD) unread.push(event);
    readAt = Math.min(readAt, Date.now() + readWithinMs);
    wake();
  }

  async function* newEntries(): AsyncGenerator<RunEvent, void> {
    for (;;) {
      const { entries } = await client.call(GetTrace, { id, skip: position });
      if (entries.length === 0) return;
      for (const data of entries) {
        ended ||= data.type === "finished";
        yield { type: "trace", position: ++position, data };
      }
    }
  }

  const on = <C extends EventContract>(event: C, listener: Parameters<typeof bus.listen<C>>[2]) =>
    bus.listen(event, address, listener);
  const listeners = [
    on(Draft, (data) => hear({ type: "draft", data }, IDLE_MS)),
    on(Progress, (data) => hear({ type: "progress", data }, STEP_MS)),
    on(Alert, (data) => hear({ type: "alert", data }, STEP_MS)),
    on(Paused, (data) => hear({ type: "paused", data }, 0)),
    on(Finished, () => {
      ended = true;
      hear(undefined, 0);
    }),
  ];
  const leave = () => wake();
  signal?.addEventListener("abort", leave);

  try {
    let { result, ...summary } = await client.call(GetRun, { id });
    if (after === undefined) yield { type: "accepted", position, data: summary };
    for (;;) {
      signal?.throwIfAborted();
      const event = unread.shift();
      if (event) yield event;
      if (event && Date.now() < readAt + STEP_MS) continue;
      if (Date.now() < readAt) {
        const timer = setTimeout(() => wake(), readAt - Date.now());
        await new Promise<void>((resolve) => (wake = resolve));
        clearTimeout(timer);
        continue;
      }
      readAt = Date.now() + IDLE_MS;
      try {
        if (ended) result ??= (await client.call(GetRun, { id })).result;
        // The result is read before the trail, so that no entry that led to it is left out.
        const wasEnded: boolean = ended;
        yield* newEntries();
        if (ended && !wasEnded) readAt = 0;
      } catch (error) {
        if (isOutage(error)) continue;
        throw error;
      }
      if (!result) continue;
      yield* unread.splice(0);
      yield { type: "finished", data: result };
      return;
    }
  } finally {
    for (const stop of listeners) stop();
    signal?.removeEventListener("abort", leave);
  }
}
