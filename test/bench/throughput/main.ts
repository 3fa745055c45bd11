// Cotejo and LangGraph.js in turn, on the same servers and the same fake provider.
import { parseArgs } from "node:util";
import { freshDatabase } from "../../support/servers.ts";
import { startChild } from "./child.ts";
import { drive, summarise } from "./load.ts";
import { report, round } from "./report.ts";
import { withStage } from "./stage.ts";
import { cpuMsOf, flushAndWeigh, machineMs } from "./usage.ts";
import { CALLS_PER_RUN } from "./workload.ts";

const { values: flags } = parseArgs({
  options: {
    json: { type: "boolean" },
    memory: { type: "boolean", default: false },
    "peer-delta": { type: "boolean" },
    "peer-processes": { type: "string", default: "1" },
  },
});
const peerCount = Number(flags["peer-processes"]);
if (![1, 2, 5, 10].includes(peerCount)) throw new Error("--peer-processes must be 1, 2, 5 or 10.");

const WARM_UP = { concurrency: 250, modelLatencyMs: 0, runs: 500 };
const WARM_UP_MS = 45_000;
const LOADS = [
  { concurrency: 500, modelLatencyMs: 200, runs: 1_500 },
  { concurrency: 500, modelLatencyMs: 0, runs: 1_500 },
  { concurrency: 50, modelLatencyMs: 0, runs: 800 },
  { concurrency: 1, modelLatencyMs: 200, runs: 12 },
];

const sum = (values) => values.reduce((a, b) => a + b, 0);
const since = (before, now) =>
  Object.fromEntries(Object.entries(now).map(([name, value]) => [name, value - before[name]]));

await withStage({ memory: flags.memory }, async ({ nats, mongod, provider, cotejo }) => {
  // Enough slots that, like the peer, it has every run in progress at once.
  await cotejo.start(() => ({ COTEJO_SLOTS: "500" }));
  const peerUrl = freshDatabase(mongod.url);
  const env = {
    MONGODB_URL: peerUrl,
    PROVIDER_URL: provider.url,
    DELTA: flags["peer-delta"] ? "on" : "",
  };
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
    for (const load of LOADS) measured.push(await measure(side, load));
    return measured;
  }
  const [byCotejo, byPeer] = [await turnOf(sides.cotejo), await turnOf(sides.peer)];
  const sdkMs = (await measure(sides.sdk, { ...WARM_UP, runs: 1_000 })).cpuMs.total;

  const detailsOf = (name, { latencyMs, bytes, requestBytes, cpuMs, conditions }) => ({
    [`${name}LatencyMs`]: latencyMs,
    [`${name}BytesPerRun`]: bytes,
    [`${name}BytesSentToModel`]: requestBytes,
    [`${name}CpuMsPerRun`]: round(cpuMs, 1),
    [`${name}CpuShare`]: round({
      sdk: sdkMs / cpuMs.total,
      provider: cpuMs.provider / cpuMs.total,
    }),
    [`${name}Machine`]: round(conditions),
  });

  for (const [index, load] of LOADS.entries()) {
    const [ours, theirs] = [byCotejo[index], byPeer[index]];
    report(flags.json, {
      concurrency: load.concurrency,
      modelLatencyMs: load.modelLatencyMs,
      cotejoRunsPerSecond: round(ours.runsPerSecond),
      peerRunsPerSecond: round(theirs.runsPerSecond),
      ratio: round(ours.runsPerSecond / theirs.runsPerSecond),
      runs: load.runs,
      ...detailsOf("cotejo", ours),
      ...detailsOf("peer", theirs),
    });
  }
  await Promise.all(peers.map((peer) => peer.stop()));
});
