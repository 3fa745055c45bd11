// A gateway process holding many event streams: its memory, and whether a stalled reader delays them.
// Usage: streams.ts [streams] [seconds]
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { get } from "node:http";
import { createInterface } from "node:readline";
import pLimit from "p-limit";
import { Client } from "#client";
import { CancelRun, Draft, Progress, Submit } from "#contracts";
import { sleep, within } from "#runtime";
import { Tokens } from "#services/gateway";
import { Connection } from "../../cli/src/connection.ts";
import { readSettings } from "../../cli/src/settings.ts";
import { choosePort } from "../../cli/src/stack/ports.ts";
import { folderWith, launch } from "../support/command.ts";

const [STREAMS = 1_000, SECONDS = 15] = process.argv.slice(2).map(Number);
const TICK_MS = 20;
/** 2 MB a second, which fills a stalled reader's socket and then its buffer in the gateway. */
const DRAFT = { checked: false, reply: "r", block: 0, kind: "text", text: "x".repeat(40_000) };

const env = { COTEJO_HOME: folderWith() };
const port = await choosePort("127.0.0.1");
// With no researcher, the runs stay open.
const gatekeeper = launch(["serve", "gatekeeper", "--json"], env);
const gateway = launch(["serve", "gateway", "--json", "--port", String(port)], env);

// Linux reports the peak of a process's resident memory as VmHWM.
const peakMegabytes = () =>
  Math.round(
    /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${gateway.pid}/status`, "utf8"))[1] * 1.024e-3,
  );

async function measure(connection) {
  const { bus } = connection;
  const client = new Client(bus, "default");
  const tokens = await Tokens.open(await connection.store());
  const { token } = await tokens.create({ tenant: "default", user: "bench", role: "reader" });
  async function open(id) {
    const url = `http://127.0.0.1:${port}/v1/runs/${id}/events`;
    const headers = { authorization: `Bearer ${token}` };
    const [response] = await once(get(url, { headers, agent: false }), "response");
    if (response.statusCode !== 200) throw new Error(`A stream got ${response.statusCode}.`);
    return response;
  }

  const ids = Array.from({ length: STREAMS }, (_, n) => `run-${n}`);
  const limit = pLimit(50);
  await limit.map([...ids, "noisy"], (id) => client.call(Submit, { id, question: `${id}?` }));
  const idleMegabytes = peakMegabytes();
  let delays = [];
  let results = 0;
  const ends = await limit.map(ids, async (id) => {
    const lines = createInterface({ input: await open(id) }).on("line", (line) => {
      const sentAt = /"step":"bench","message":"([\d.]+)"/.exec(line)?.[1];
      if (sentAt) delays.push(performance.now() - sentAt);
      if (line === "event: finished") results++;
    });
    return { closed: once(lines, "close") };
  });

  /** Each stream gets an event a second, while one more run writes drafts to `reader`. */
  async function phase(reader, seconds = SECONDS) {
    const noisy = (await open("noisy")).on("error", () => {});
    if (reader === "reading") noisy.resume();
    delays = [];
    let sent = 0;
    for (let tick = 1; tick * TICK_MS <= seconds * 1_000; tick++) {
      bus.emit(Draft, { tenant: "default", runId: "noisy" }, { id: "noisy", ...DRAFT });
      for (; sent < (STREAMS * tick * TICK_MS) / 1_000; sent++) {
        const id = ids[sent % STREAMS];
        const body = { id, step: "bench", message: String(performance.now()) };
        bus.emit(Progress, { tenant: "default", runId: id }, body);
      }
      await sleep(TICK_MS);
    }
    await sleep(1_000);
    noisy.resume();
    await sleep(1_000);
    const dropped = noisy.destroyed;
    noisy.destroy();
    delays.sort((a, b) => a - b);
    const at = (share) => Number(delays[Math.floor((delays.length - 1) * share)].toFixed(1));
    return { reader, dropped, sent, received: delays.length, p50Ms: at(0.5), p99Ms: at(0.99) };
  }

  // Or else the first phase alone would pay for the gateway's warming up.
  await phase("reading", 3);
  for (const reader of ["reading", "stalled"]) console.log(JSON.stringify(await phase(reader)));
  await limit.map(ids, (id) => client.call(CancelRun, { id }));
  await within(30_000, Promise.all(ends.map(({ closed }) => closed)));
  console.log(
    JSON.stringify({ streams: STREAMS, results, idleMegabytes, peakMegabytes: peakMegabytes() }),
  );
}

try {
  await Promise.all([gatekeeper.ready(), gateway.ready()]);
  await Connection.use(readSettings(env), { signal: new AbortController().signal }, measure);
} finally {
  await Promise.all([gatekeeper.stop(), gateway.stop()]);
  rmSync(env.COTEJO_HOME, { recursive: true });
}
