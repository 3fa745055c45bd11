import type { Bus } from "#bus";
import {
  Admitted,
  Batch,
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
import type { Parts } from "../dispatch/parts.ts";
import { heldBy } from "../money/amounts.ts";
import { dayOf, INSTALLATION } from "../money/ledger.ts";
import { inLineFor, type Collections } from "../store/mongo.ts";

/** The library has none: it only answers calls. */
const QUEUES: Record<string, readonly QueueContract[]> = {
  gatekeeper: [Research, Check, Batch, Judged, ClaimsChecked, Dead],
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
export function watchInstallation(parts: Parts, collections: Collections, bus: Bus): Stop {
  const { clock } = parts;
  startCounters();
  const stops = [
    watchGauges(GAUGES.queues, () => readQueues(collections, bus, clock.now())),
    watchGauges(GAUGES.runs, () => readRuns(collections)),
    watchGauges(GAUGES.money, () => readMoney(parts)),
    watchGauges(GAUGES.breakers, () => readBreakers(collections, clock.now())),
  ];
  return () => stopAll(stops);
}

async function readQueues({ runs }: Collections, bus: Bus, now: number) {
  // Most of a backlog waits in MongoDB. A parked run is left out: no replica could move it on.
  const [researcher, critic] = await Promise.all([
    runs.count({ stage: "queued", ...inLineFor("researcher", now) }),
    runs.count({ stage: "queued", ...inLineFor("critic", now) }),
  ]);
  const stored: Record<string, number> = { researcher, critic };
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

async function readRuns({ runs }: Collections) {
  const counts = OPEN_STAGES.map(async (stage) => ({
    labels: { stage },
    value: await runs.count({ stage }),
  }));
  return { cotejo_runs: await Promise.all(counts) };
}

async function readMoney({ ledgers, policy, clock }: Parts) {
  const ledger = await ledgers.read(INSTALLATION, dayOf(clock.now()));
  const usd = (microUsd = 0) => [{ value: toUsd(microUsd) }];
  return {
    cotejo_day_spent_usd: usd(ledger.spent.microUsd),
    cotejo_day_held_usd: usd(heldBy(ledger).microUsd),
    cotejo_day_limit_usd: usd(policy.installation.microUsd),
  };
}

/** A breaker is stored from its first failure, under its owner's name and then its own. */
async function readBreakers({ breakers }: Collections, now: number) {
  const colon = { $indexOfCP: ["$_id", ":"] };
  const name = { $substrCP: ["$_id", { $add: [colon, 1] }, { $strLenCP: "$_id" }] };
  const shared = { $eq: [{ $indexOfCP: ["$_id", keyOf(INSTALLATION, "")] }, 0] };
  const openUntil = { $ifNull: ["$openUntil", 0] };
  const stored = await breakers.aggregate<{ _id: string; openUntil: number; tenants: number }>([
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
    cotejo_breaker_state: each(({ openUntil: until }) => (until > now ? 2 : Math.min(until, 1))),
    cotejo_breaker_tenants: each(({ tenants }) => tenants),
  };
}
