// Times a warm `ask` over 200 small files, by itself and beside `cotejo up`, and measures the memory
// of all services in one process.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cotejo, folderWith, launch } from "../support/command.ts";

const FILES = 200;
const REPEATS = 5;

const filler = (n) =>
  Array.from(
    { length: 12 },
    (_, i) => `Clause ${i} of agreement ${n} covers item${(n * 31 + i * 7) % 900} for the client.`,
  );
const docs = folderWith(
  Object.fromEntries(
    Array.from({ length: FILES }, (_, n) => [
      `agreement-${n}.md`,
      `# Agreement ${n}\n\n${filler(n).join(" ")}\n\nThe deposit for project site${n} is ${n * 10} euros.\n`,
    ]),
  ),
);
const questionFor = (n) => `What is the deposit for project site${n}?`;
const home = folderWith({
  "questions.txt": Array.from({ length: FILES }, (_, n) => questionFor(n)).join("\n"),
});
const env = { COTEJO_HOME: home, COTEJO_LOCAL_MODELS: process.env.COTEJO_LOCAL_MODELS ?? "on" };

async function timed(...args) {
  const startedAt = performance.now();
  const run = await cotejo(["ask", "--json", "--docs", docs, ...args], env);
  if (run.code !== 0 || run.json.some(({ status }) => status !== "complete"))
    throw new Error(run.stderr);
  return Number(((performance.now() - startedAt) / 1_000).toFixed(2));
}

/** Each question is new, so no answer or score is reused. */
let asked = 0;
async function repeated() {
  const seconds = [];
  while (seconds.length < REPEATS) seconds.push(await timed(questionFor(++asked)));
  seconds.sort((a, b) => a - b);
  return { median: seconds[Math.floor(REPEATS / 2)], slowest: seconds.at(-1) };
}

const newHomeSeconds = await timed(questionFor(0));
const warm = await repeated();

// A stack that has been up for a while has loaded its models, and embedded every passage.
const settled = launch(["up", "--json"], env);
await settled.ready();
await cotejo(["search", "--docs", docs, "deposit"], env);
await timed(questionFor(++asked));
const besideUp = await repeated();
await settled.stop();

// Local models run in processes of their own, so the services' memory is measured without them.
const up = launch(["up", "--json"], { ...env, COTEJO_LOCAL_MODELS: "off" });
await up.ready();
// Linux reports the peak of a process's resident memory as VmHWM.
const peakMegabytes = () =>
  Math.round(
    (/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${up.pid}/status`, "utf8"))[1] * 1_024) / 1e6,
  );
const idleMegabytes = peakMegabytes();
await timed("--questions", join(home, "questions.txt"));
const line = {
  localModels: env.COTEJO_LOCAL_MODELS,
  newHomeSeconds,
  warmMedianSeconds: warm.median,
  warmSlowestSeconds: warm.slowest,
  withUpMedianSeconds: besideUp.median,
  withUpSlowestSeconds: besideUp.slowest,
  idleMegabytes,
  peakMegabytesAfter200Runs: peakMegabytes(),
};
await up.stop();
console.log(JSON.stringify(line));
for (const folder of [docs, home]) rmSync(folder, { recursive: true });
