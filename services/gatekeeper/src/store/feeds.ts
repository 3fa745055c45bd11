// The feeds of finished runs, in MongoDB.
import type { Collection, Store } from "#store";
import type { Run } from "../kinds/table.ts";
import type { FeedEnd, GatekeeperStore } from "./port.ts";

const FINISHED = { finishedAt: { $gt: 0 } };

/** On the runs. With the parent in it, a search for unplaced runs reads no step. */
export const FEED_INDEX = {
  key: { tenant: 1, "parent.id": 1, feedPlace: 1, finishedAt: 1 },
  partialFilterExpression: FINISHED,
};

export const openFeedEnds = (store: Store) =>
  store.collection<FeedEnd & { version: number }>({ name: "gatekeeper_feeds" });

export function feedsOf(
  runs: Collection<Run & { version: number }>,
  rows: GatekeeperStore["feeds"]["rows"],
): GatekeeperStore["feeds"] {
  const of = (tenant: string) => ({ tenant, "parent.id": null, ...FINISHED });
  const sort = { feedPlace: 1, finishedAt: 1 } as const;
  return {
    rows,
    unplaced: (tenant, limit) =>
      runs.aggregate([
        { $match: { ...of(tenant), feedPlace: null } },
        { $sort: sort },
        { $limit: limit },
        { $project: { _id: 0, id: 1, finishedAt: 1 } },
      ]),
    placed(tenant, { after, last, limit }) {
      const filter = { ...of(tenant), feedPlace: { $gt: after, $lte: last } };
      // A run is a union, of which `find` can name only the fields that every kind has.
      const found: Promise<unknown[]> = runs.find(filter, { sort, limit });
      return found as Promise<Run[]>;
    },
  };
}
