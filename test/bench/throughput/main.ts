// Cotejo and LangGraph.js in turn, on the same servers and the same fake provider.
import { parseArgs } from "node:util";
import { freshDatabase, startEmbedded } from "../../support/servers.ts";
import { startChild } from "./child.ts";
import { install } from "./installation.ts";
import { drive } from "./load.ts";
import { bytesIn, cpuMsOf } from "./usage.ts";
import { CALLS_PER_RUN } from "./workload.ts";

const { values: options } = parseArgs({
  options: {
    json: { type: "boolean" },
    memory: { type: "boolean" },
    stream: { type: "boolean" },
    only: { type: "string" },
    solo: { type: "boolean" },
  },
});
const WARM_UP = { concurrency: 50, modelLatencyMs: 0, runs: 300 };
const LOADS = [
  { concurrency: 1, modelLatencyMs: 200, runs: 10 },
  { concurrency: 50, modelLatencyMs: 0, runs: 600 },
  { concurrency: 500, modelLatencyMs: 0, runs: 1_500 },
  { concurrency: 500, modelLatencyMs: 200, runs: 1_500 },
].filter((_, i) => !options.only || options.only.includes(i));

const [nats, mongod, provider] = await Promise.all([
  startEmbedded("nats-server"),
  startEmbedded("mongod"),
  startChild("provider.ts"),
]);
const urls = { cotejo: freshDatabase(mongod.url), peer: freshDatabase(mongod.url) };
const env = { COTEJO_SLOTS: "500" };
const cotejo = await install({
  nats,
  mongodbUrl: urls.cotejo,
  provider,
  env,
  memory: options.memory,
});
const peer = await startChild("peer.ts", {
  MONGODB_URL: urls.peer,
  PROVIDER_URL: provider.url,
  STREAM: options.stream ? "on" : "off",
});
const round = (value, digits = 1) => Number(value.toFixed(digits));
let first = 0;

async function measure(side, load) {
  const pids = {
    provider: provider.pid,
    mongod: mongod.pid(),
    ...(side === "cotejo"
      ? {
          nats: nats.pid(),
          client: process.pid,
          ...Object.fromEntries(cotejo.processes.map(({ role, pid }) => [role, pid])),
        }
      : { graph: peer.pid }),
  };
  const order = { ...load, first, bare: side === "bare" };
  first += load.runs;
  await provider.ask({ researchMs: load.modelLatencyMs, judgeMs: load.modelLatencyMs });
  const bytesBefore = await bytesIn(urls[side] ?? urls.peer);
  const before = Object.values(pids).map(cpuMsOf);
  const mc = process.env.TOP && (await (await import("mongodb")).MongoClient.connect(mongod.url));
  const snap = async () => {
    const a = mc.db("admin");
    const s = await a.command({ serverStatus: 1 });
    const o = {};
    for (const [k, v] of Object.entries(s.metrics.commands)) o[k] = Number(v.total ?? 0);
    o.syncs = Number(s.wiredTiger.log["log sync operations"]);
    o.logKb = Number(s.wiredTiger.log["log bytes written"]) / 1024;
    for (const [k, v] of Object.entries(s.opcounters)) o["op." + k] = Number(v);
    for (const [k, v] of Object.entries((await a.command({ top: 1 })).totals))
      if (v.total)
        for (const t of ["queries", "update", "insert", "remove", "commands"]) {
          o[k.split(".")[1] + "." + t + ".n"] = Number(v[t].count);
          o[k.split(".")[1] + "." + t + ".ms"] = Number(v[t].time) / 1000;
        }
    return o;
  };
  const s0 = mc && (await snap());
  const timing = await (side === "cotejo" ? drive(order, cotejo.ask) : peer.ask(order));
  const cpu = Object.entries(pids).map(([name, pid], i) => [
    name,
    round((cpuMsOf(pid) - before[i]) / load.runs),
  ]);
  if (mc) {
    const s1 = await snap();
    console.log(
      Object.keys(s1)
        .map((k) => [k, round((s1[k] - (s0[k] ?? 0)) / load.runs, 2)])
        .filter(([, v]) => v > 0.04)
        .join(" "),
    );
    await mc.close();
  }
  const served = await provider.ask({});
  if (served.calls !== CALLS_PER_RUN * load.runs)
    throw new Error(`${side} made ${served.calls} calls in ${load.runs} runs.`);
  const bytes = Math.round(((await bytesIn(urls[side] ?? urls.peer)) - bytesBefore) / load.runs);
  console.log(
    side,
    load.concurrency,
    load.modelLatencyMs,
    round(timing.runsPerSecond),
    JSON.stringify(timing.latencyMs),
    cpu.join(" "),
    "=",
    round(cpu.reduce((s, [, v]) => s + v, 0)),
    bytes,
    Math.round(served.requestBytes / load.runs),
  );
}
try {
  await cotejo.start(
    process.env.PROF
      ? Object.fromEntries(
          process.env.PROF.split(",").map((r) => [
            r,
            { NODE_OPTIONS: `--require /tmp/prof.cjs`, PROF_NAME: r },
          ]),
        )
      : {},
  );
  const sides = options.solo ? ["cotejo"] : ["bare", "peer", "cotejo"];
  for (const load of [WARM_UP, WARM_UP, ...LOADS]) {
    const prof = cotejo.processes.filter(
      (p) => load !== WARM_UP && process.env.PROF?.includes(p.role),
    );
    prof.forEach((p) => p.signal("SIGUSR2"));
    for (const side of sides) await measure(side, load);
    prof.forEach((p) => p.signal("SIGUSR2"));
    if (prof.length) await new Promise((r) => setTimeout(r, 2500));
  }
} finally {
  await Promise.all([cotejo.stop(), peer.stop(), provider.stop()]);
  await Promise.all([nats.stop(), mongod.stop()]);
}
