// The feed of a tenant's finished runs. Their times cannot order it, since a write can land after a
// later one has been read. So a run is given its place only when a reader first comes to it, which
// also costs a tenant that has no reader nothing.
import { fittingInMessage, ReadFeed, type Access, type FeedEntry } from "#contracts";
import { invalid, type Stop } from "#runtime";
import { keyOf, Versioned } from "#store";
import { unlessGone, type Gatekeeper } from "../dispatch/runs.ts";
import type { Run } from "../kinds/table.ts";
import { mayRead, resultFor } from "../machine/access.ts";
import { forMessage, summaryOf } from "../machine/result.ts";
import type { FeedEnd } from "../store/port.ts";

const EMPTY: FeedEnd = { last: 0, placing: [] };

function entryOf(run: Run, access: Access | undefined): FeedEntry[] {
  if (!run.result || !mayRead(run.request, access)) return [];
  const result = resultFor(run, forMessage(run, run.result), access);
  return [{ ...summaryOf(run), cursor: String(run.feedPlace), result }];
}

export function serveFeed(gatekeeper: Gatekeeper): Stop {
  const { bus, store, runs } = gatekeeper;
  const ends = new Versioned(store.feeds.rows, gatekeeper);

  /** Changes the end if it is still `seen`, and gives it as it is journaled. */
  const move = (tenant: string, seen: FeedEnd | undefined, next = EMPTY) =>
    ends.update(keyOf(tenant), (end = EMPTY) => {
      const now = end.last === seen?.last ? next : end;
      return [now, now];
    });

  /** Tells the latest runs of their places. Any reader finishes this for one that died. */
  async function place(tenant: string, end: FeedEnd): Promise<FeedEnd> {
    const { last, placing } = end;
    if (placing.length === 0) return end;
    const told = placing.map(({ id: runId, finishedAt }, index) => {
      const feedPlace = last - placing.length + 1 + index;
      const command = { type: "placeInFeed", finishedAt, feedPlace } as const;
      return runs.send({ tenant, runId }, command).catch(unlessGone);
    });
    await Promise.all(told);
    const placed = { last, placing: [] };
    await move(tenant, end, placed);
    return placed;
  }

  /** The last place up to which every run can be read. It is past `after` if any run waits. */
  async function lastPlace(tenant: string, after: number, limit: number): Promise<number> {
    const end = await place(tenant, await move(tenant, undefined));
    if (after > end.last)
      throw invalid("The cursor is past the feed's end, as after a restore. Read from the start.");
    const placing = after < end.last ? [] : await store.feeds.unplaced(tenant, limit);
    if (placing.length === 0) return end.last;
    const longer = { last: end.last + placing.length, placing };
    return (await place(tenant, await move(tenant, end, longer))).last;
  }

  return bus.serve(ReadFeed, async ({ cursor = "0", limit }, tenant, access) => {
    const after = Number(cursor);
    const last = await lastPlace(tenant, after, limit);
    if (last === after) return { runs: [], cursor };
    const found = await store.feeds.placed(tenant, { after, last, limit });
    const entries = found.flatMap((run) => entryOf(run, access));
    const page = fittingInMessage(entries);
    // Past the runs that were deleted, and those that the caller may not read.
    const readTo = found.length < limit ? last : found.at(-1)?.feedPlace;
    const next = (page.length < entries.length && page.at(-1)?.cursor) || String(readTo);
    return { runs: page, cursor: next, next };
  });
}
