import { GetStats, type Dimension, type StatsRow } from "#contracts";
import { toUsd } from "#model";
import type { Stop } from "#runtime";
import type { Ports } from "../dispatch/parts.ts";
import { having, readableBy, type Collections } from "../store/mongo.ts";

const MAX_GROUPS = 500;
const DAY_MS = 24 * 60 * 60 * 1_000;

const FIELDS: Record<Dimension, string | object> = {
  tenant: "$tenant",
  label: "$request.label",
  language: "$profile.language",
  sourceType: "$profile.sourceType",
  sourceSize: "$profile.sourceSize",
  day: { $dateToString: { format: "%Y-%m-%d", date: { $toDate: "$finishedAt" } } },
};

const countWhere = (field: string, value: unknown) => ({
  $sum: { $cond: [{ $eq: [field, value] }, 1, 0] },
});

const TOTALS = {
  runs: { $sum: 1 },
  completed: countWhere("$result.status", "complete"),
  failed: countWhere("$result.status", "failed"),
  cancelled: countWhere("$result.status", "cancelled"),
  proposed: { $sum: "$profile.firstProposed" },
  passed: { $sum: "$profile.firstPassed" },
  accepted: countWhere("$profile.humanAccepted", true),
  objected: countWhere("$profile.humanAccepted", false),
  microUsd: { $sum: "$spent.microUsd" },
};
const LATENCY = {
  $percentile: {
    input: { $subtract: ["$finishedAt", "$acceptedAt"] },
    p: [0.5, 0.95, 0.99],
    method: "approximate",
  },
};

type Totals = Record<keyof typeof TOTALS, number> & {
  _id: string | null;
  latency: [number, number, number];
};

const share = (part: number, whole: number) => (whole > 0 ? part / whole : null);

function rowOf(totals: Totals): StatsRow {
  const { runs, completed, failed, cancelled, accepted, objected, latency } = totals;
  const spentUsd = toUsd(totals.microUsd);
  return {
    group: totals._id ?? "(none)",
    runs,
    completed,
    availability: share(runs - cancelled - failed, runs - cancelled),
    criticAcceptance: share(totals.passed, totals.proposed),
    humanAcceptance: share(accepted, accepted + objected),
    spentUsd,
    // What unfinished tasks cost is part of the price of a finished one.
    usdPerCompleted: share(spentUsd, completed),
    latencyMs: { p50: latency[0], p95: latency[1], p99: latency[2] },
  };
}

export const serveStats = ({ bus, clock }: Ports, { runs }: Collections): Stop =>
  bus.serve(GetStats, async ({ by, days }, tenant, access) => {
    const totals = await runs.aggregate<Totals>([
      {
        $match: {
          ...((by !== "tenant" || access) && { tenant }),
          ...readableBy(access),
          // A step's cost is in its parent's, and a batch's is in its rows'.
          ...having("parent", false),
          kind: { $ne: "batch" },
          finishedAt: { $gte: clock.now() - days * DAY_MS },
        },
      },
      { $group: { _id: FIELDS[by ?? "tenant"], ...TOTALS, latency: LATENCY } },
      { $set: { price: { $divide: ["$microUsd", { $max: ["$completed", 1] }] } } },
      { $sort: { price: -1, runs: -1, _id: 1 } },
      { $limit: MAX_GROUPS },
    ]);
    return { rows: totals.map(rowOf) };
  });
