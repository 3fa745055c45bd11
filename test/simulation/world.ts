// One installation from start to end: real gatekeepers on simulated ports, under load and faults,
// and then left in peace until all is done.
import { createHash } from "node:crypto";
import { watchDuty } from "#bus";
import { followingClock } from "#runtime";
import { Contact } from "#store";
import { PolicyFile } from "../../services/gatekeeper/src/policy/policy.ts";
import { assemble, startReplica } from "../../services/gatekeeper/src/replica.ts";
import { Audit } from "./audit.ts";
import { persistently, SimulatedBus } from "./bus.ts";
import { createClients } from "./clients.ts";
import { Faults } from "./faults.ts";
import { startFeedReaders } from "./feeds.ts";
import { PAID_TOOL_MICRO_USD, PRICES, Provider } from "./provider.ts";
import { SABOTAGES } from "./sabotage.ts";
import { Scheduler, seededRandom } from "./scheduler.ts";
import { SimulatedStore } from "./store.ts";
import { startCritic, startMemory, startResearcher } from "./workers.ts";

const MS_PER_RUN = 400;
const MIDNIGHT = Date.parse("2030-01-02T00:00:00Z");
/** Longer than the worst clock's error, a run's deadline and a lease's life together. */
const TIME_TO_MEND_MS = 3_600_000;
const LOOK_MS = 5_000;
const WORKER_SLOTS = 12;

/** The servers of a world, with no fault until `faults.start` is called. */
export function createWorld(seed, { ackWaitMs } = {}) {
  const random = seededRandom(seed);
  const hash = createHash("sha256");
  // Often just before midnight, so that leases and wrong clocks cross into another day.
  const scheduler = new Scheduler(MIDNIGHT - random.pick([30_000, 40_000_000]));
  const record = (text) => void hash.update(`${scheduler.time} ${text}\n`);
  const world = { random, scheduler, record, digest: () => hash.digest("hex"), hosts: new Map() };
  return Object.assign(world, {
    faults: new Faults(world),
    store: new SimulatedStore(world),
    bus: new SimulatedBus(world, ackWaitMs),
    provider: new Provider(world),
    audit: new Audit(),
  });
}

/** In micro-dollars. The poor tenant runs out in every world, and the installation in some. */
function limitsOf(random, runs) {
  const ample = 1_000_000_000;
  const installation = random.chance(0.2) ? 12_000 * runs : ample;
  const day = { "*": installation, first: ample, second: ample, crowded: ample, poor: 800 * runs };
  return { run: 200_000, day };
}

const policyOf = ({ run, day }) => ({
  installation: { day: { usd: day["*"] / 1e6 } },
  defaults: {
    run: { usd: run / 1e6, seconds: 120, reviewSeconds: 30, cycles: 8, findings: 150 },
    day: { usd: day.first / 1e6 },
    report: { usd: run / 1e6, seconds: 120 },
    queue: { rowsAtOnce: 3 },
  },
  tenants: {
    second: { fallbackModel: "spare" },
    poor: { day: { usd: day.poor / 1e6 } },
    crowded: { queue: { waitingRuns: 2 } },
  },
  models: PRICES,
  tools: { paid: { usd: PAID_TOOL_MICRO_USD / 1e6 } },
});

/** A gatekeeper logs what its background work meets. Only an outage, or a write that one undid, is no bug. */
const logTo = (audit) => ({
  info() {},
  warn({ reason }, message) {
    if (!/unavailable|has no run/.test(reason)) audit.bug(`${message}: ${reason}`);
  },
});

function startProcesses(world, limits, sabotage) {
  const { scheduler, random, audit } = world;
  const starters = {
    async gatekeeper(host, { bus, store, policy }) {
      const [clock, log] = [followingClock(host.clock), logTo(audit)];
      const contact = new Contact(() => world.store.dateFor(host), clock);
      await persistently(clock, () => contact.ask());
      contact.keep();
      watchDuty(host.duty, { role: "gatekeeper", bus, contact, clock, log });
      host.duty.onChange(() => host.duty.isOn || world.faults.count("offDuty"));
      const ports = { bus, store, clock, random, log };
      return startReplica(assemble(ports, PolicyFile.parse(policy)));
    },
    researcher: (host, { bus }) => startResearcher(world, host, bus),
    critic: (host, { bus }) => startCritic(world, host, bus),
    memory: (host, { bus }) => startMemory(world, host, bus),
  };
  function start(role, name) {
    const host = Object.assign(scheduler.host(name), { restart: () => start(role, name) });
    world.hosts.set(name, host);
    const given =
      role === "gatekeeper"
        ? {
            bus: world.bus.portFor(host),
            store: world.store.portFor(host),
            policy: policyOf(limits),
          }
        : { bus: world.bus.portFor(host, WORKER_SLOTS) };
    SABOTAGES[sabotage]?.(given);
    starters[role](host, given).catch((error) => audit.bug(error));
  }
  const replicas = { gatekeeper: random.between(2, 4), researcher: 3, critic: 2, memory: 1 };
  for (const [role, count] of Object.entries(replicas))
    for (let n = 1; n <= count; n++) start(role, `${role} ${n}`);
}

export async function simulateWorld({ seed, runs, sabotage }) {
  const world = createWorld(seed);
  const { scheduler, random, faults, store, bus, provider, audit } = world;
  const { clock } = scheduler.host("audit");
  const limits = limitsOf(random, runs);
  const clients = createClients(world);
  store.onJournaled = (...write) => audit.journaled(...write, store.latestDate);
  bus.onBug = (error) => audit.bug(error);
  bus.onEvent = (event, run, json) => {
    const result = audit.published(event, run, json);
    if (result) clients.sawResult(run, result);
  };
  const rows = (table) => [...store.tables[table].values()];
  // A partition or a freeze can outlast the faults, and hold back a write until it ends.
  const isWell = ({ frozenUntil, cutUntil, duty }) =>
    duty.isOn && Math.max(frozenUntil, cutUntil.bus, cutUntil.store) <= scheduler.time;
  const isQuiet = () =>
    [...world.hosts.values()].every(isWell) &&
    clients.isIdle &&
    bus.isIdle &&
    rows("runs").every(({ stage }) => stage === "finished") &&
    rows("ledgers").every(({ holds, loans }) => holds.length === 0 && !loans?.length);

  await scheduler.run(async () => {
    startProcesses(world, limits, sabotage);
    const stopFaults = faults.start();
    const concludeFeeds = startFeedReaders(world, ["first", "poor"]);
    clients.ask(runs, runs * MS_PER_RUN);
    await clock.sleep(runs * MS_PER_RUN + 30_000);
    stopFaults();
    // It must stay quiet for longer than a write can be late.
    const giveUpAt = scheduler.time + TIME_TO_MEND_MS;
    for (let quietMs = 0; quietMs < 25_000 && scheduler.time < giveUpAt;) {
      await clock.sleep(LOOK_MS);
      quietMs = isQuiet() ? quietMs + LOOK_MS : 0;
    }
    const reads = audit.acceptedRuns.map((run) =>
      clients.read(run).catch((error) => audit.bug(error)),
    );
    await Promise.race([Promise.all([...reads, concludeFeeds()]), clock.sleep(TIME_TO_MEND_MS)]);
  });

  for (const { name, duty } of world.hosts.values())
    if (!duty.isOn) audit.bug(`${name} never came back on duty.`);
  const accepted = audit.acceptedRuns.length;
  if (accepted < runs) audit.bug(`Only ${accepted} of ${runs} requests were ever accepted.`);
  audit.conclude(store.tables, provider.bill, limits);
  const outcomes = rows("runs").map(
    ({ kind, result }) => `${kind} ${result?.reused ? "reused" : result?.status}`,
  );
  return {
    runs: accepted,
    faults: faults.counts,
    outcomes,
    violations: audit.violations,
    digest: world.digest(),
  };
}
