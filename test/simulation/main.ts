// The deterministic simulation of the gatekeeper. See docs/contributing/faults.md.
import { Command, InvalidArgumentError, Option } from "commander";
import { SABOTAGES } from "./sabotage.ts";
import { simulate } from "./worlds.ts";

const SHOWN_VIOLATIONS = 20;

const wholeNumberFrom = (least) => (text) => {
  if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least}, of up to 15 digits.`);
};

const { json, ...options } = new Command("npm run simulate --")
  .option("--runs <n>", "how many requests to make", wholeNumberFrom(1), 10_000)
  .option("--seed <n>", "decides all that happens", wholeNumberFrom(0), 1)
  .addOption(new Option("--sabotage <kind>", "plant a bug").choices(Object.keys(SABOTAGES)))
  .option("--json", "end with the counts as one line of JSON")
  .parse()
  .opts();

let shown = 0;
const { byFault, byOutcome, runs, faults, violations, digest } = await simulate(
  options,
  ({ kind, detail }, world) => {
    if (shown++ >= SHOWN_VIOLATIONS) return;
    const planted = options.sabotage ? ` --sabotage ${options.sabotage}` : "";
    console.error(`${kind}: ${detail}`);
    console.error(
      `  Replay it: npm run simulate -- --runs ${world.runs} --seed ${world.seed}${planted}`,
    );
  },
);

const listed = (counts) =>
  Object.keys(counts)
    .sort()
    .map((name) => `${name} ${counts[name]}`)
    .join(", ");
console.error(`Faults: ${listed(byFault)}.\nOutcomes: ${listed(byOutcome)}.`);
console.log(
  json
    ? JSON.stringify({ runs, faults, violations, digest })
    : `${runs} runs, ${faults} faults, ${violations} violations. Digest ${digest}.`,
);
process.exitCode = violations > 0 ? 1 : 0;
