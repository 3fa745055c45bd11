// One process of a role against four, when a slow model and fixed slots make that role the limit.
// It shows only that slots which wait add up. `cores.ts` has a role that is bound by CPU.
import { parseArgs } from "node:util";
import { drive, summarise } from "./load.ts";
import { report, round } from "./report.ts";
import { withStage } from "./stage.ts";

const { values: flags } = parseArgs({ options: { json: { type: "boolean" } } });

const SLOTS = 6;
/** How many runs each slot takes, one after another. */
const WAVES = 6;
/** Either way, a run holds its slot for four seconds. */
const LATENCIES = {
  researcher: { researchMs: 1_000, judgeMs: 0 },
  critic: { researchMs: 0, judgeMs: 4_000 },
};

for (const [role, latencies] of Object.entries(LATENCIES)) {
  await withStage({}, async ({ provider, cotejo }) => {
    const limited = { COTEJO_SLOTS: String(SLOTS) };
    await cotejo.start((starting) => starting === role && limited);
    let first = 0;
    async function rateWith(processes) {
      const run = async (runs) => {
        const load = { first, runs, concurrency: 2 * SLOTS * processes };
        first += runs;
        return summarise(() => drive(load, cotejo.ask));
      };
      await provider.ask({ researchMs: 0, judgeMs: 0 });
      await run(50 * processes);
      await provider.ask(latencies);
      return (await run(WAVES * SLOTS * processes)).runsPerSecond;
    }
    const one = await rateWith(1);
    await Promise.all([2, 3, 4].map(() => cotejo.serve(role, limited)));
    const four = await rateWith(4);
    report(flags.json, {
      role,
      slots: SLOTS,
      runsPerSecond: round({ one, four }),
      ratio: round(four / one),
    });
  });
}
