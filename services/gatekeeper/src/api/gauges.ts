import {
  Admitted,
  Check,
  CheckAdmitted,
  ClaimsChecked,
  Dead,
  Judged,
  Passed,
  Proposed,
  Research,
  type QueueContract,
} from "#contracts";
import { toUsd } from "#model";
import { stopAll, type Stop } from "#runtime";
import { keyOf } from "#store";
import { watchGauges, type Sample } from "#telemetry";
import { startCounters } from "../dispatch/counters.ts";
import type { Gatekeeper } from "../dispatch/parts.ts";
import { dayOf } from "../money/ledger.ts";
import { INSTALLATION } from "../store/shared-ledgers.ts";
import { heldBy } from "../money/amounts.ts";
import { having, unparkedAt } from "../dispatch/runs.ts";

/** The library has none: it only answers calls. */
const QUEUES: Record<string, readonly QueueContract[]> = {
  gatekeeper: [Research, Check, Judged, ClaimsChecked, Dead],
  researcher: [Admitted],
  critic: [Proposed, CheckAdmitted],
  memory: [Passed],
};
const OPEN_STAGES = ["queued", "offered", "running", "waiting", "paused"] as const;
const MAX_BREAKERS = 100;

const GAUGES = {
  queues: {
    cotejo_queue_depth: { help: "Jobs that wait for a replica of the role." },
    cotejo_queue_active: { help: "Jobs that the role's replicas have in hand." },
  },
  runs: { cotejo_runs: { help: "Runs that have no result yet." } },
  money: {
    cotejo_day_spent_usd: { help: "What the installation has spent this UTC day." },
    cotejo_day_held_usd: { help: "What calls in flight may still cost." },
    cotejo_day_limit_usd: { help: "The installation's limit for a day." },
  },
  breakers: {
    cotejo_breaker_state: { help: "For all tenants: 0 closed, 1 half-open, 2 open." },
    cotejo_breaker_tenants: { help: "Tenants whose own breaker is not closed." },
  },
};

/** These describe the whole installation, so every gatekeeper reports the same values. */
export function watchInstallation(gatekeeper: Gatekeeper): Stop {
  startCounters();
  const stops = [
    watchGauges(GAUGES.queues, () => readQueues(gatekeeper)),
    watchGauges(GAUGES.runs, () => readRuns(gatekeeper)),
    watchGauges(GAUGES.money, () => readMoney(gatekeeper)),
    watchGauges(GAUGES.breakers, () => readBreakers(gatekeeper)),
  ];
  return () => stopAll(stops);
}

async function readQueues({ worker: { bus }, rows, now }: Gatekeeper) {
  // Most of a backlog waits in MongoDB. A parked run is left out: no replica could move it on.
  const due = { stage: "queued", ...unparkedAt(now()) };
  const [queued, checks] = await Promise.all([
    rows.count(due),
    rows.count({ ...due, ...having("check") }),
  ]);
  const stored: Record<string, number> = {
    researcher: Math.max(0, queued - checks),
    critic: checks,
  };
  const roles = await Promise.all(
    Object.entries(QUEUES).map(async ([role, queues]) => {
      const backlogs = await Promise.all(queues.map((queue) => bus.backlog(queue)));
      const depth = backlogs.reduce((sum, { waiting }) => sum + waiting, stored[role] ?? 0);
      return { labels: { role }, depth, active: backlogs.reduce((sum, b) => sum + b.active, 0) };
    }),
  );
  return {
    cotejo_queue_depth: roles.map(({ labels, depth }) => ({ labels, value: depth })),
    cotejo_queue_active: roles.map(({ labels, active }) => ({ labels, value: active })),
  };
}

async function readRuns({ rows }: Gatekeeper) {
  const counts = OPEN_STAGES.map(async (stage) => ({
    labels: { stage },
    value: await rows.count({ stage }),
  }));
  return { cotejo_runs: await Promise.all(counts) };
}

async function readMoney({ ledgers, policy, now }: Gatekeeper) {
  const ledger = await ledgers.read(INSTALLATION, dayOf(now()));
  const usd = (microUsd = 0) => [{ value: toUsd(microUsd) }];
  return {
    cotejo_day_spent_usd: usd(ledger.spent.microUsd),
    cotejo_day_held_usd: usd(heldBy(ledger).microUsd),
    cotejo_day_limit_usd: usd(policy.installation.microUsd),
  };
}

/** A breaker is stored from its first failure, under its owner's name and then its own. */
async function readBreakers({ breakerRows, now }: Gatekeeper) {
  const colon = { $indexOfCP: ["$_id", ":"] };
  const name = { $substrCP: ["$_id", { $add: [colon, 1] }, { $strLenCP: "$_id" }] };
  const shared = { $eq: [{ $indexOfCP: ["$_id", keyOf(INSTALLATION, "")] }, 0] };
  const openUntil = { $ifNull: ["$openUntil", 0] };
  const stored = await breakerRows.aggregate<{ _id: string; openUntil: number; tenants: number }>([
    {
      $group: {
        _id: name,
        openUntil: { $max: { $cond: [shared, openUntil, 0] } },
        tenants: { $sum: { $cond: [shared, 0, { $min: [openUntil, 1] }] } },
      },
    },
    { $sort: { openUntil: -1, tenants: -1, _id: 1 } },
    { $limit: MAX_BREAKERS },
  ]);
  const each = (value: (breaker: (typeof stored)[number]) => number): Sample[] =>
    stored.map((breaker) => ({ labels: { breaker: breaker._id }, value: value(breaker) }));
  return {
    cotejo_breaker_state: each(({ openUntil: until }) => (until > now() ? 2 : Math.min(until, 1))),
    cotejo_breaker_tenants: each(({ tenants }) => tenants),
  };
}
