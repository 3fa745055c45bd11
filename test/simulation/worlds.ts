// Splits a simulation into worlds, which share nothing, and runs them on every core.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";

const RUNS_PER_WORLD = 250;

const THREAD = `
  import { parentPort } from "node:worker_threads";
  import { simulateWorld } from "./world.ts";
  parentPort.on("message", async (world) => parentPort.postMessage(await simulateWorld(world)));
`;

/** A world's seed gives the next one's, so any world can be replayed alone. */
function worldsOf({ runs, seed, sabotage }) {
  const worlds = [];
  for (let left = runs; left > 0; left -= RUNS_PER_WORLD) {
    worlds.push({ runs: Math.min(left, RUNS_PER_WORLD), seed, sabotage });
    seed = createHash("sha256").update(String(seed)).digest().readUIntBE(0, 6);
  }
  return worlds;
}

/** Bundled, since code that tsx loads runs at half the speed. */
async function bundleThread() {
  const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
  const outfile = path(`../../node_modules/.cache/simulation-${process.pid}.mjs`);
  const stdin = { contents: THREAD, resolveDir: path(".") };
  await build({
    stdin,
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  return outfile;
}

export async function simulate(options, onViolation) {
  const worlds = worldsOf(options);
  const waiting = worlds.entries();
  const reports = [];
  const file = await bundleThread();
  const threads = Array.from(
    { length: Math.min(worlds.length, availableParallelism()) },
    async () => {
      const thread = new Worker(file, {
        execArgv: [],
        resourceLimits: { maxYoungGenerationSizeMb: 192 },
      });
      for (const [index, world] of waiting) {
        thread.postMessage(world);
        [reports[index]] = await once(thread, "message");
        for (const violation of reports[index].violations) onViolation(violation, world);
      }
      await thread.terminate();
    },
  );
  await Promise.all(threads).finally(() => rmSync(file));

  const [byFault, byOutcome] = [{}, {}];
  const tally = (counts, name, count) => (counts[name] = (counts[name] ?? 0) + count);
  for (const { faults, outcomes } of reports) {
    for (const [name, count] of Object.entries(faults)) tally(byFault, name, count);
    for (const outcome of outcomes) tally(byOutcome, outcome, 1);
  }
  const sum = (counts) => counts.reduce((total, count) => total + count, 0);
  return {
    runs: sum(reports.map(({ runs }) => runs)),
    faults: sum(Object.values(byFault)),
    violations: sum(reports.map(({ violations }) => violations.length)),
    digest: createHash("sha256")
      .update(reports.map(({ digest }) => digest).join())
      .digest("hex"),
    byFault,
    byOutcome,
  };
}
