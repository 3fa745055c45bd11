// The gatekeeper's store in MongoDB: its collections, their indexes, and each named query.
import type { Access, Row } from "#contracts";
import { keyOf, keysOf, type Collection, type Store } from "#store";
import type { Breaker } from "../breakers/breaker.ts";
import type { Run } from "../kinds/table.ts";
import type { StoredWatch } from "../research/watch.ts";
import { ONCE_ANNOUNCED, type WorkerRole } from "../run/run.ts";
import { decisionsIn, openDecisions } from "./decisions.ts";
import { FEED_INDEX, feedsOf, openFeedEnds } from "./feeds.ts";
import { RUN_MIGRATIONS } from "./migrations.ts";
import type {
  GatekeeperStore,
  Letter,
  LoosePart,
  ResultPage,
  RunQueries,
  StoredLedger,
} from "./port.ts";

type WithVersion<T> = T & { version: number };

export const having = (field: string, present = true) => ({ [field]: { $exists: present } });

/** The critic's runs are those with claims to check. Every stored format shows that. */
export const inLineFor = (worker: WorkerRole, now: number) => ({
  ...having("check", worker === "critic"),
  notBefore: { $not: { $gt: now } },
});

/** The runs that `mayRead` allows. */
export const readableBy = (access: Access | undefined) => ({
  ...(access?.ownRuns && { "request.user": access.user }),
  ...(access?.collections && {
    "request.limitedTo.collections": {
      $exists: true,
      $not: { $elemMatch: { $nin: access.collections } },
    },
  }),
});

const HAS_HOLDS = having("holds.0");
const HAS_LOANS = having("loans.0");

export async function openCollections(store: Store) {
  const [runs, ledgers, breakers, budgets, pages, parts, watches, letters, feedEnds, decisions] =
    await Promise.all([
      store.collection<WithVersion<Run>>({
        name: "gatekeeper_runs",
        migrations: RUN_MIGRATIONS,
        indexes: [
          { key: { stage: 1, tenant: 1, acceptedAt: 1 } },
          { key: { tenant: 1, acceptedAt: -1, id: -1 } },
          { key: { tenant: 1, stage: 1, acceptedAt: 1 }, partialFilterExpression: having("check") },
          { key: { tenant: 1, reuseKey: 1 }, partialFilterExpression: having("reuseKey") },
          {
            key: { tenant: 1, "result.reused.from": 1 },
            partialFilterExpression: having("result.reused.from"),
          },
          {
            key: { tenant: 1, "request.batch": 1, acceptedAt: -1, id: -1 },
            partialFilterExpression: having("request.batch"),
          },
          {
            key: { tenant: 1, strategy: 1, finishedAt: -1 },
            partialFilterExpression: { finishedAt: { $gt: 0 } },
          },
          FEED_INDEX,
        ],
      }),
      store.collection<WithVersion<StoredLedger>>({
        name: "gatekeeper_ledgers",
        // Only ledgers with holds or loans are indexed, which is all that the sweeper looks for.
        indexes: [
          { key: { day: 1 }, partialFilterExpression: HAS_HOLDS },
          { key: { owner: 1 }, partialFilterExpression: HAS_LOANS },
        ],
      }),
      store.collection<WithVersion<Breaker>>({ name: "gatekeeper_breakers" }),
      store.collection<{ microUsd: number }>({ name: "gatekeeper_budgets" }),
      store.collection<ResultPage>({ name: "gatekeeper_result_pages" }),
      store.collection<LoosePart & { rows: readonly Row[] }>({
        name: "gatekeeper_batch_parts",
        indexes: [{ key: { looseSince: 1 }, sparse: true }],
      }),
      store.collection<WithVersion<StoredWatch>>({ name: "gatekeeper_watches" }),
      store.collection<Letter>({
        name: "gatekeeper_dead_letters",
        indexes: [{ key: { tenant: 1, at: 1 } }, { key: { tenant: 1, requestId: 1, at: -1 } }],
      }),
      openFeedEnds(store),
      openDecisions(store),
    ]);
  return { runs, ledgers, breakers, budgets, pages, parts, watches, letters, feedEnds, decisions };
}
export type Collections = Awaited<ReturnType<typeof openCollections>>;

export function mongoStore(collections: Collections): GatekeeperStore {
  const { runs, ledgers, breakers, budgets, pages, parts, watches, letters } = collections;
  return {
    ...decisionsIn(collections.decisions),
    runs: { rows: runs, ...runQueries(runs) },
    feeds: feedsOf(runs, collections.feedEnds),
    ledgers: {
      rows: ledgers,
      withHolds: () => ledgers.find({ ...HAS_HOLDS, day: { $gt: "" } }),
      withLoans: () => ledgers.find({ ...HAS_LOANS, owner: { $gt: "" } }),
      remove: (owner, day) => ledgers.remove(keyOf(owner, day)),
    },
    breakers: {
      rows: breakers,
      ownedBy: (owner, limit) =>
        breakers.aggregate([
          { $match: keysOf(owner) },
          { $limit: limit },
          { $set: { circuit: "$_id" } },
        ]),
    },
    budgets: {
      get: async (tenant) => (await budgets.get(keyOf(tenant)))?.microUsd,
      set: (tenant, microUsd) => budgets.replace(keyOf(tenant), { microUsd }),
    },
    resultPages: {
      async put({ tenant, runId }, version, index, page) {
        await pages.replace(keyOf(tenant, runId, version, index), page);
      },
      get: ({ tenant, runId }, version, index) => pages.get(keyOf(tenant, runId, version, index)),
      async remove({ tenant, runId }, version) {
        const prefix = version === undefined ? [runId] : [runId, version];
        await pages.removeAll(keysOf(keyOf(tenant, ...prefix)));
      },
    },
    batchParts: {
      put: ({ tenant, runId }, hash, rows, looseSince) =>
        parts.replace(keyOf(tenant, runId, hash), { tenant, runId, hash, rows, looseSince }),
      get: async ({ tenant, runId }, hash) => (await parts.get(keyOf(tenant, runId, hash)))?.rows,
      sizes: ({ tenant, runId }) =>
        parts.aggregate([
          { $match: keysOf(keyOf(tenant, runId)) },
          { $project: { _id: 0, hash: 1, looseSince: 1, rows: { $size: "$rows" } } },
        ]),
      remove: ({ tenant, runId }) => parts.removeAll(keysOf(keyOf(tenant, runId))),
      looseBefore: (time, limit) =>
        parts.find(
          { looseSince: { $lt: time } },
          { fields: ["tenant", "runId", "hash", "looseSince"], limit },
        ),
      keep: ({ tenant, runId, hash }) =>
        parts.patch(keyOf(tenant, runId, hash), { $unset: { looseSince: "" } }, {}),
      removeLoose: ({ tenant, runId, hash, looseSince }) =>
        parts.removeAll({ _id: keyOf(tenant, runId, hash), looseSince }),
    },
    watches: {
      rows: watches,
      list: (tenant) => watches.find(tenant ? keysOf(tenant) : {}, { sort: { _id: 1 } }),
      remove: (tenant, id) => watches.remove(keyOf(tenant, id)),
    },
    letters: {
      add: (letter) => letters.insert(keyOf(letter.tenant, letter.id), letter),
      get: (tenant, id) => letters.get(keyOf(tenant, id)),
      list: (tenant, page) => letters.find({ tenant }, { sort: { at: 1, id: 1 }, ...page }),
      ofRequest: async (tenant, requestId) =>
        (await letters.find({ tenant, requestId }, { sort: { at: -1 }, limit: 1 }))[0],
      async markReplayed(tenant, id, replayedAs) {
        await letters.patch(keyOf(tenant, id), { $set: { replayedAs } }, {});
      },
      remove: (tenant, id) => letters.remove(keyOf(tenant, id)),
      due: (now, limit) =>
        letters.find(
          { expiresAt: { $not: { $gt: now } } },
          { fields: ["tenant", "id", "expiresAt"], limit },
        ),
      setExpiry: (tenant, id, expiresAt) =>
        letters.patch(keyOf(tenant, id), { $set: { expiresAt } }, {}),
    },
  };
}

function runQueries(runs: Collection<WithVersion<Run>>): RunQueries {
  /** Sorted as an index is, so that MongoDB skips from tenant to tenant and reads no run. */
  async function tenantsOf(...stages: object[]) {
    const groups = await runs.aggregate<{ _id: string }>([
      ...stages,
      { $group: { _id: "$tenant" } },
    ]);
    return groups.map(({ _id }) => _id);
  }
  /** A run is a union, of which `find` can name only the fields that every kind has. */
  const whole = (found: Promise<unknown[]>) => found as Promise<Run[]>;

  return {
    nextInLine: (tenant, worker, now, limit) =>
      runs.find(
        { stage: { $in: ["offered", "queued"] }, tenant, ...inLineFor(worker, now) },
        { sort: { stage: 1, acceptedAt: 1 }, limit, fields: ["id", "stage"] },
      ),
    tenantsWithQueuedRuns: () =>
      tenantsOf({ $match: { stage: "queued" } }, { $sort: { stage: 1, tenant: 1 } }),
    tenants: () => tenantsOf({ $sort: { tenant: 1 } }),
    async countWaiting() {
      // The index on stage and tenant answers this without reading a run.
      const tenants = await runs.aggregate<{ _id: string; runs: number }>([
        { $match: { stage: { $in: ["queued", "offered"] } } },
        { $group: { _id: "$tenant", runs: { $sum: 1 } } },
      ]);
      return tenants.map(({ _id, runs }) => [_id, runs]);
    },
    inFlight: () =>
      runs.find(
        { stage: { $in: ["offered", "running"] } },
        { fields: ["tenant", "id", "job", "deadline", "version"] },
      ),
    unannouncedOrUnreviewed(now, limit) {
      const unannounced = { stage: { $in: Object.keys(ONCE_ANNOUNCED) } };
      const unreviewed = { stage: "paused", "review.until": { $lte: now } };
      const fields = ["tenant", "id", "stage"] as const;
      return runs.find({ $or: [unannounced, unreviewed] }, { fields, limit });
    },
    list(tenant, { limit, batch, withoutRows, after, access }) {
      const older = after && {
        $or: [
          { acceptedAt: { $lt: after.acceptedAt } },
          { acceptedAt: after.acceptedAt, id: { $lt: after.id } },
        ],
      };
      const ofBatch = batch && { "request.batch": batch };
      const filter = {
        tenant,
        ...having("parent", false),
        ...(withoutRows && having("row", false)),
        ...ofBatch,
        ...readableBy(access),
        ...older,
      };
      return whole(runs.find(filter, { sort: { acceptedAt: -1, id: -1 }, limit }));
    },
    paused(tenant, page, access) {
      const filter = { stage: { $in: ["pausing", "paused"] }, tenant, ...readableBy(access) };
      return whole(runs.find(filter, { sort: { acceptedAt: 1, id: 1 }, ...page }));
    },
    async latestCycles(tenant, limit) {
      // Not `find`, which would read each run of an older format whole.
      const latest = await runs.aggregate<{ cycles: number }>([
        { $match: { tenant, strategy: "loop", finishedAt: { $gt: 0 }, cycles: { $gt: 0 } } },
        { $sort: { finishedAt: -1 } },
        { $limit: limit },
        { $project: { _id: 0, cycles: 1 } },
      ]);
      return latest.map(({ cycles }) => cycles);
    },
    async reusable(tenant, reuseKey) {
      const filter = { tenant, reuseKey, ...having("result.abridged", false) };
      return (await whole(runs.find(filter, { limit: 1 })))[0];
    },
    async copiesOf(tenant, from) {
      const copies = await runs.find({ tenant, "result.reused.from": from }, { fields: ["id"] });
      return copies.map(({ id }) => id);
    },
    finishedBefore(tenant, time, { withTrail, limit }) {
      // The index is on the time of acceptance, which is never after the finish.
      const before = { acceptedAt: { $lt: time }, finishedAt: { $lt: time } };
      const filter = { ...before, ...(withTrail && having("trail.0")), tenant, stage: "finished" };
      return runs.find(filter, { fields: ["id", "kind", "parent", "total"], limit });
    },
    remove: ({ tenant, runId }) => runs.remove(keyOf(tenant, runId)),
  };
}
