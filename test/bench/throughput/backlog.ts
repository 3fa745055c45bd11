// Publishes a whole backlog at once, as any service may, and waits for every result.
import { parseArgs } from "node:util";
import { Finished, Refused, Research } from "#contracts";
import { within } from "#runtime";
import { drive } from "./load.ts";
import { report, round } from "./report.ts";
import { withStage } from "./stage.ts";
import { residentMbOf } from "./usage.ts";

const { values: flags } = parseArgs({ options: { json: { type: "boolean" } } });
const [WARM_UP, SMALL, LARGE] = [1_000, 1_000, 10_000];
const SAMPLE_MS = 500;
const SLOWEST_RUN_MS = 200;

await withStage({}, async ({ nats, mongod, cotejo }) => {
  await cotejo.start();
  const { bus } = cotejo;
  let first = 0;

  function resultsOf(requests) {
    const answered = new Set();
    const stops = [];
    return new Promise((resolve, reject) => {
      const take = (result) => {
        try {
          cotejo.verify(Number(result.id.slice("run-".length)), result);
          if (answered.add(result.id).size === requests) resolve();
        } catch (error) {
          reject(error);
        }
      };
      const refuse = ({ reason }) => reject(new Error(reason));
      stops.push(bus.listen(Finished, "all", take), bus.listen(Refused, "all", refuse));
    }).finally(() => stops.forEach((stop) => stop()));
  }

  async function clear(requests) {
    const [services, servers] = [cotejo.pids(), { nats: nats.pid(), mongod: mongod.pid() }];
    const peakMb = {};
    const sampling = setInterval(() => {
      for (const [name, pid] of Object.entries({ ...services, ...servers }))
        peakMb[name] = Math.max(peakMb[name] ?? 0, residentMbOf(pid));
    }, SAMPLE_MS);
    const startedAt = performance.now();
    const publish = (run) => {
      const request = cotejo.requestFor(run);
      return bus.enqueue(Research, { tenant: "default", runId: request.id }, request, request.id);
    };
    await Promise.all([
      within(requests * SLOWEST_RUN_MS, resultsOf(requests)),
      drive({ first, runs: requests, concurrency: 200 }, publish),
    ]).finally(() => clearInterval(sampling));
    first += requests;
    return {
      requests,
      runsPerSecond: round((1_000 * requests) / (performance.now() - startedAt)),
      servicesMb: Math.round(Object.keys(services).reduce((sum, role) => sum + peakMb[role], 0)),
      peakMb: round(peakMb, 0),
    };
  }

  await clear(WARM_UP);
  const small = await clear(SMALL);
  report(flags.json, small);
  const large = await clear(LARGE);
  const against = (figure) => round(large[figure] / small[figure]);
  report(flags.json, {
    ...large,
    rateRatio: against("runsPerSecond"),
    memoryRatio: against("servicesMb"),
  });
});
