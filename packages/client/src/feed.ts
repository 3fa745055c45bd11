import type { Bus } from "#bus";
import { Finished, ReadFeed, type FeedEntry } from "#contracts";
import { isOutage, sleep } from "#runtime";
import type { FeedOptions } from "./api.ts";
import type { Caller } from "./caller.ts";
import { wholeResult } from "./whole-result.ts";

/** The bus can lose an event, so the feed is also read this often with no sign of change. */
const POLL_MS = 5_000;

export async function* feedOf(
  bus: Bus,
  caller: Caller,
  tenant: string,
  { cursor, follow = false, signal }: FeedOptions,
): AsyncGenerator<FeedEntry, void> {
  let news = new AbortController();
  const wake = () => news.abort();
  const stopListening = follow ? bus.listen(Finished, { tenant }, wake) : undefined;
  // An abort must release everything, although the caller may never ask for another run.
  function leave() {
    stopListening?.();
    wake();
  }
  signal?.addEventListener("abort", leave);
  try {
    for (;;) {
      signal?.throwIfAborted();
      news = new AbortController();
      try {
        const page = await caller.call(ReadFeed, { cursor });
        for (const run of page.runs) {
          yield { ...run, result: await wholeResult(caller, run.result) };
          ({ cursor } = run);
        }
        ({ cursor } = page);
        if (page.next) continue;
      } catch (error) {
        if (!follow || !isOutage(error)) throw error;
      }
      if (!follow) return;
      await sleep(POLL_MS, news.signal).catch(() => {});
    }
  } finally {
    leave();
    signal?.removeEventListener("abort", leave);
  }
}
