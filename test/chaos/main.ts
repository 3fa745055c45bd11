// Kills, pauses and cuts off every part of Cotejo under load, and counts what that cost. See docs/contributing/faults.md.
import { resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { runChaos } from "./chaos.ts";

const REMARKS_OF_A_KIND = 15;

const wholeNumber = (least, most) => (text) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};

const { json, ...options } = new Command("npm run chaos --")
  .option("--json", "print the report as one line of JSON")
  .option("--runs <n>", "how many questions to ask", wholeNumber(20, 20_000), 1_000)
  .option("--seed <n>", "decides the questions and the faults", wholeNumber(0, 2 ** 32), 1)
  .option("--cluster", "three nats-servers and three mongods, with a rolling restart")
  .option("--nats-server <path>", "the program to run, in place of the usual one", (path) =>
    resolve(path),
  )
  .option("--keep", "keep the logs and the data, even if nothing went wrong")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

// Exiting is what ends the child processes.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));

const note = (text) => console.error(`${new Date().toISOString().slice(11, 23)} ${text}`);
const { passed, report, remarks } = await runChaos({ ...options, report: true, note }).catch(
  (error) => {
    note(error.message);
    process.exit(1);
  },
);
for (const kind of new Set(remarks.map((remark) => remark.split(":")[0]))) {
  const alike = remarks.filter((remark) => remark.startsWith(kind));
  for (const remark of alike.slice(0, REMARKS_OF_A_KIND)) console.error(remark);
  if (alike.length > REMARKS_OF_A_KIND)
    console.error(`…and ${alike.length - REMARKS_OF_A_KIND} more`);
}
if (json) console.log(JSON.stringify(report));
else console.table(report);
process.exitCode = passed ? 0 : 1;
