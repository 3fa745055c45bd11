// A role that is bound by CPU, from one core to two: critics that check claims with their local model.
// Every process is kept to those cores, the servers and this client too. It needs Linux's `taskset`.
import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { drive, summarise } from "./load.ts";
import { report, round } from "./report.ts";
import { withStage } from "./stage.ts";
import { cpuMsOf, familyOf } from "./usage.ts";

const { values: flags } = parseArgs({ options: { json: { type: "boolean" } } });

const CLAIMS_PER_CHECK = 4;
const PER_CORE = { concurrency: 2, warmUp: 4, checks: 32 };
/** With few slots, neither critic takes the other's share of the queue. */
const CRITIC = { COTEJO_LOCAL_MODELS: "on", COTEJO_CRITIC_FAST: "on", COTEJO_SLOTS: "2" };

/** No two are the same, so no cache can answer for the model. */
const claimOf = (weeks) => ({
  id: `c${weeks}`,
  claim: `The night crew has to empty the boiler once every ${weeks} weeks.`,
  evidence: [
    {
      text: `The boiler is drained by the night crew every ${weeks} weeks. An inspector walks around it with the shift leader and notes any leak, noise or loose guard.`,
    },
  ],
});

/** Its threads too. What it starts later inherits the cores. */
const pin = (pid, cores) => execFileSync("taskset", ["-apc", cores, String(pid)]);
const cpuMsOfAll = (pids) => pids.reduce((sum, pid) => sum + cpuMsOf(pid), 0);

pin(process.pid, "0");
await withStage({}, async ({ nats, mongod, cotejo }) => {
  const services = await Promise.all(["gatekeeper", "library"].map((role) => cotejo.serve(role)));
  const others = [process.pid, nats.pid(), mongod.pid(), ...services.map(({ pid }) => pid)];
  const critics = [];

  async function check(number) {
    const claims = Array.from({ length: CLAIMS_PER_CHECK }, (_, index) =>
      claimOf(2 + number * CLAIMS_PER_CHECK + index),
    );
    const result = await cotejo.client.check({ claims, mode: "extractive" });
    if (!result.claims.every(({ checks }) => checks.includes("entailment")))
      throw new Error(`The local model did not check every claim: ${JSON.stringify(result)}`);
  }

  let first = 0;
  /** Each core gets a critic of its own, which then starts one copy of its model. */
  async function withCore(core) {
    pin(process.pid, String(core));
    critics.push((await cotejo.serve("critic", CRITIC)).pid);
    for (const pid of others) pin(pid, `0-${core}`);
    const run = (each) => {
      const [runs, concurrency] = [each * critics.length, PER_CORE.concurrency * critics.length];
      const load = { first, runs, concurrency };
      first += runs;
      return summarise(() => drive(load, check));
    };
    await run(PER_CORE.warmUp);
    const withModels = critics.flatMap(familyOf);
    const before = { critics: cpuMsOfAll(withModels), others: cpuMsOfAll(others) };
    const { runsPerSecond } = await run(PER_CORE.checks);
    const criticsMs = cpuMsOfAll(withModels) - before.critics;
    const ms = criticsMs + cpuMsOfAll(others) - before.others;
    return {
      claimsPerSecond: runsPerSecond * CLAIMS_PER_CHECK,
      cpuMsPerClaim: ms / (PER_CORE.checks * critics.length * CLAIMS_PER_CHECK),
      criticsShare: criticsMs / ms,
    };
  }

  const [one, two] = [await withCore(0), await withCore(1)];
  report(flags.json, {
    role: "critic",
    oneCore: round(one),
    twoCores: round(two),
    ratio: round(two.claimsPerSecond / one.claimsPerSecond),
  });
});
