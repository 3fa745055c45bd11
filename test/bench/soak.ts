// Runs a steady mixed load with each role in its own process, and looks for anything that grows.
// With HEAP_SNAPSHOTS=FOLDER, each process also writes a heap snapshot there before and after the load.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Role } from "#contracts";
import { within } from "#runtime";
import { API_KEY, startMessagesApi } from "../fakes/messages-api.ts";
import { median, megabytes, print, startInstallation } from "./endurance/installation.ts";
import { AGREEMENTS, ROUND, script } from "./endurance/mixed-load.ts";

const { values: flags } = parseArgs({
  options: {
    json: { type: "boolean" },
    minutes: { type: "string", default: "15" },
    rate: { type: "string", default: "12" },
    samples: { type: "string", default: "30" },
  },
});
const [minutes, perSecond, sampleCount] = [flags.minutes, flags.rate, flags.samples].map(Number);
if (!(minutes > 0 && perSecond > 0 && sampleCount >= 3))
  throw new Error("--minutes and --rate must be positive, and --samples at least 3.");

const TENANTS = ["north", "south", "west"];
const MOST_AT_ONCE = 100;
const ACTION_MS = 60_000;
/** From the middle third of the samples to the last. The first is for compiling and filling caches. */
const FLAT = { live: 1.05, rss: 1.1 };

const provider = await startMessagesApi(script);
const day = { usd: 1_000_000 };
const installation = await startInstallation({
  policy: { installation: { day }, defaults: { day } },
  env: { ANTHROPIC_BASE_URL: provider.url, ANTHROPIC_API_KEY: API_KEY },
});

async function countAll(services) {
  const [server, jetStream, mongod, metrics] = await Promise.all([
    installation.natsReport("varz"),
    installation.natsReport("jsz"),
    installation.db.admin().serverStatus(),
    Promise.all(services.map((service) => service.metrics())),
  ]);
  return {
    streams: jetStream.streams,
    consumers: jetStream.consumers,
    messages: jetStream.messages,
    subscriptions: server.subscriptions,
    natsConnections: server.connections,
    natsMegabytes: megabytes(server.mem),
    mongodbConnections: mongod.connections.current,
    metricSeries: metrics.join("").match(/^cotejo_/gm).length,
  };
}

/** Starts actions at a fixed rate. One that finds too many in hand is skipped, and counted. */
function loadOn(tenants) {
  const tally = { actions: 0, skipped: 0, failed: 0 };
  const inHand = new Set();
  function start() {
    if (inHand.size >= MOST_AT_ONCE) return tally.skipped++;
    const n = tally.actions++;
    const { name, act } = ROUND[n % ROUND.length];
    // Apart from `n`, so that each kind of action meets every question.
    const acting = act(tenants[n % tenants.length], n + Math.floor(n / ROUND.length), `run${n}`);
    const done = within(ACTION_MS, acting)
      .catch((error) => tally.failed++ < 20 && console.error(`${name} failed: ${error.message}`))
      .finally(() => inHand.delete(done));
    inHand.add(done);
  }
  async function during(work) {
    const timer = setInterval(start, 1_000 / perSecond);
    await work().finally(() => clearInterval(timer));
    await Promise.all(inHand);
    // Memory still learns from the last results, and closed streams are being noticed.
    await sleep(3_000);
  }
  return { tally, during };
}

function growthOf(samples, role) {
  const third = Math.floor(samples.length / 3);
  const parts = { middle: samples.slice(-2 * third, -third), last: samples.slice(-third) };
  const of = (part, measure) => median(parts[part].map(({ memory }) => memory[role][measure]));
  return {
    role,
    liveMegabytes: [megabytes(of("middle", "live")), megabytes(of("last", "live"))],
    residentMegabytes: [megabytes(of("middle", "rss")), megabytes(of("last", "rss"))],
    flat: Object.entries(FLAT).every(
      ([kind, most]) => of("last", kind) <= most * of("middle", kind),
    ),
  };
}

try {
  const services = await Promise.all([...Role.options, "gateway"].map(installation.serve));
  const tenants = await Promise.all(
    TENANTS.map((name) => installation.tenant(name, services.at(-1).http)),
  );
  await Promise.all(tenants.map(({ client }) => client.addDocuments(AGREEMENTS)));
  const { tally, during } = loadOn(tenants);

  async function atRest() {
    if (process.env.HEAP_SNAPSHOTS)
      for (const service of services) await service.memory({ snapshot: true });
    return countAll(services);
  }

  await during(() => sleep((ROUND.length * TENANTS.length * 1_000) / perSecond));
  const before = await atRest();
  const samples = [];
  await during(async () => {
    const startedAt = Date.now();
    for (let n = 1; n <= sampleCount; n++) {
      await sleep(Math.max(0, startedAt + (n * minutes * 60_000) / sampleCount - Date.now()));
      const memory = {};
      for (const service of services) memory[service.role] = await service.memory();
      samples.push({ memory, counts: await countAll(services) });
      const live = Object.entries(memory).map(([role, one]) => `${role} ${megabytes(one.live)}`);
      console.error(`${n}/${sampleCount}: ${tally.actions} actions; live MB: ${live.join(", ")}`);
    }
  });
  const after = await atRest();

  const roles = services.map(({ role }) => growthOf(samples, role));
  const counts = Object.keys(before).map((count) => ({
    count,
    atRestBefore: before[count],
    mostUnderLoad: Math.max(...samples.map((sample) => sample.counts[count])),
    atRestAfter: after[count],
  }));
  const errors = services.flatMap((service) => service.errors());
  for (const line of errors.slice(0, 20)) console.error(line);
  const summary = {
    minutes,
    ...tally,
    runs: await installation.db.collection("gatekeeper_runs").countDocuments(),
    modelCalls: provider.calls.length,
    loggedErrors: errors.length,
    memoryFlat: roles.every(({ flat }) => flat),
    busFlat: ["streams", "consumers", "messages", "subscriptions", "natsConnections"].every(
      (count) => after[count] <= before[count],
    ),
  };
  for (const rows of [roles, counts, [summary]]) print(rows, flags.json);
  if (!summary.memoryFlat || !summary.busFlat || tally.failed > 0) process.exitCode = 1;
} finally {
  provider.close();
  await installation.stop();
}
