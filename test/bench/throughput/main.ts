// Cotejo and LangGraph.js in turn, on the same servers and the same fake provider.
import { parseArgs } from "node:util";
import { freshDatabase } from "../../support/servers.ts";
import { startChild } from "./child.ts";
import { drive, summarise } from "./load.ts";
import { report, round } from "./report.ts";
import { withStage } from "./stage.ts";
import { cpuMsOf, flushAndWeigh, machineMs } from "./usage.ts";
import { CALLS_PER_RUN } from "./workload.ts";

const WARM_UP = { concurrency: 250, modelLatencyMs: 0, runs: 500 };
const WARM_UP_MS = 45_000;
const LOADS = {
  slow: { concurrency: 500, modelLatencyMs: 200, runs: 1_500 },
  500: { concurrency: 500, modelLatencyMs: 0, runs: 1_500 },
  50: { concurrency: 50, modelLatencyMs: 0, runs: 800 },
  1: { concurrency: 1, modelLatencyMs: 200, runs: 12 },
};
const SIDES = ["cotejo", "peer"];

const { values: flags } = parseArgs({
  options: {
    json: { type: "boolean" },
    memory: { type: "boolean", default: false },
    rounds: { type: "string", default: "2" },
    first: { type: "string", default: "cotejo" },
    loads: { type: "string", default: "slow,500,50,1" },
    peer: { type: "string", default: "tuned" },
    "peer-processes": { type: "string", default: "2" },
  },
});

function oneOf(flag, allowed, value = flags[flag]) {
  if (allowed.includes(value)) return value;
  throw new Error(`--${flag} must be one of ${allowed.join(", ")}.`);
}
const peerCount = Number(oneOf("peer-processes", ["1", "2", "5", "10"]));
/** Tuned, it has `DeltaChannel` and the SDK has Cotejo's `fetch`. Stock, it has neither. */
const setUp = oneOf("peer", ["tuned", "stock"]);
const rounds = Number(oneOf("rounds", ["1", "2", "4", "6"]));
const order = oneOf("first", SIDES) === "cotejo" ? SIDES : SIDES.toReversed();
const loads = flags.loads.split(",").map((name) => LOADS[oneOf("loads", Object.keys(LOADS), name)]);

const sum = (values) => values.reduce((a, b) => a + b, 0);
const since = (before, now) =>
  Object.fromEntries(Object.entries(now).map(([name, value]) => [name, value - before[name]]));

const detailsOf = (name, { latencyMs, bytes, requestBytes, cpuMs, conditions }, sdkMs) => ({
  [`${name}LatencyMs`]: latencyMs,
  [`${name}BytesPerRun`]: bytes,
  [`${name}BytesSentToModel`]: requestBytes,
  [`${name}CpuMsPerRun`]: round(cpuMs, 1),
  [`${name}CpuShare`]: round({
    // The SDK's cost is measured on the peer, and is Cotejo's only if both have the same `fetch`.
    ...((name === "peer" || setUp === "tuned") && { sdk: sdkMs / cpuMs.total }),
    provider: cpuMs.provider / cpuMs.total,
  }),
  [`${name}Machine`]: round(conditions),
});

const lineOf = (load, ours, theirs, sdkMs) => ({
  ...load,
  cotejoRunsPerSecond: round(ours.runsPerSecond),
  peerRunsPerSecond: round(theirs.runsPerSecond),
  ratio: round(ours.runsPerSecond / theirs.runsPerSecond),
  cpuRatio: round(theirs.cpuMs.total / ours.cpuMs.total),
  bytesRatio: round(theirs.bytes / ours.bytes),
  peer: setUp,
  peerProcesses: peerCount,
  ...detailsOf("cotejo", ours, sdkMs),
  ...detailsOf("peer", theirs, sdkMs),
});

await withStage({ memory: flags.memory }, async ({ nats, mongod, provider, cotejo }) => {
  // Enough slots that, like the peer, it has every run in progress at once.
  await cotejo.start(() => ({ COTEJO_SLOTS: "500" }));
  const peerUrl = freshDatabase(mongod.url);
  const env = { MONGODB_URL: peerUrl, PROVIDER_URL: provider.url, PEER: setUp };
  const peers = await Promise.all(
    Array.from({ length: peerCount }, () => startChild("peer.ts", env)),
  );

  async function onPeers({ first, runs, concurrency }, bare) {
    const used = peers.slice(0, concurrency);
    const share = { runs: runs / used.length, concurrency: concurrency / used.length, bare };
    const parts = used.map((peer, n) => peer.ask({ ...share, first: first + n * share.runs }));
    return (await Promise.all(parts)).flat();
  }

  const shared = { provider: provider.pid, mongod: mongod.pid() };
  const peerPids = Object.fromEntries(peers.map(({ pid }, n) => [`peer${n + 1}`, pid]));
  const sides = {
    cotejo: {
      run: (load) => drive(load, cotejo.ask),
      url: cotejo.mongodbUrl,
      pids: { ...shared, nats: nats.pid(), client: process.pid, ...cotejo.pids() },
    },
    peer: { run: (load) => onPeers(load, false), url: peerUrl, pids: { ...shared, ...peerPids } },
    sdk: { run: (load) => onPeers(load, true), url: peerUrl, pids: peerPids },
  };

  let first = 0;
  async function measure({ run, url, pids }, load) {
    const { runs, modelLatencyMs } = load;
    await provider.ask({ researchMs: modelLatencyMs, judgeMs: modelLatencyMs });
    const storeBefore = await flushAndWeigh(url);
    const [cpuBefore, machineBefore] = [Object.values(pids).map(cpuMsOf), machineMs()];
    const timing = await summarise(() => run({ ...load, first }));
    const machine = since(machineBefore, machineMs());
    first += runs;
    const cpuMs = Object.entries(pids).map(([name, pid], n) => [
      name,
      (cpuMsOf(pid) - cpuBefore[n]) / runs,
    ]);
    const { calls, requestBytes } = await provider.ask({});
    if (calls !== CALLS_PER_RUN * runs) throw new Error(`${runs} runs made ${calls} model calls.`);
    await cotejo.idle();
    const stored = since(storeBefore, await flushAndWeigh(url));
    return {
      ...timing,
      bytes: Math.round(stored.bytes / runs),
      conditions: {
        idleShare: machine.idle / machine.total,
        stolenShare: machine.stolen / machine.total,
        journalFlushMs: stored.flushMs / stored.flushes,
      },
      requestBytes: Math.round(requestBytes / runs),
      cpuMs: { total: sum(cpuMs.map(([, ms]) => ms)), ...Object.fromEntries(cpuMs) },
    };
  }

  /** All of a side's loads go together: a process that has stood idle for a minute starts slowly. */
  async function turnOf(side) {
    for (const until = Date.now() + WARM_UP_MS; Date.now() < until;) await measure(side, WARM_UP);
    const measured = [];
    for (const load of loads) measured.push(await measure(side, load));
    return measured;
  }

  for (let number = 0; number < rounds; number++) {
    // The machine's speed drifts, so the side that went last goes first.
    const inTurn = number % 2 === 0 ? order : order.toReversed();
    const turns = {};
    for (const name of inTurn) turns[name] = await turnOf(sides[name]);
    const sdkMs = (await measure(sides.sdk, WARM_UP)).cpuMs.total;
    for (const [index, load] of loads.entries())
      report(flags.json, {
        first: inTurn[0],
        ...lineOf(load, turns.cotejo[index], turns.peer[index], sdkMs),
      });
  }
  await Promise.all(peers.map((peer) => peer.stop()));
});
