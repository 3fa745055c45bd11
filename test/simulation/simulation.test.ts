import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { SABOTAGES } from "./sabotage.ts";
import { simulateWorld } from "./world.ts";
import { simulate } from "./worlds.ts";

const command = (...args) =>
  new Promise((resolve) => {
    const main = fileURLToPath(new URL("main.ts", import.meta.url));
    execFile(process.execPath, ["--import", "tsx", main, ...args], (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });

it("breaks no promise in 2,000 runs, which meet every fault and end in every way", async () => {
  const violations = [];
  const report = await simulate({ runs: 2_000, seed: 2 }, (violation, world) =>
    violations.push({ ...violation, ...world }),
  );
  expect(violations).toEqual([]);
  expect(report.runs).toBe(2_000);
  expect(Object.keys(report.byFault)).toEqual(
    expect.arrayContaining([
      "crash",
      "messageLost",
      "messageDoubled",
      "messageDelayed",
      "jobLost",
      "jobStuck",
      "partition",
      "writeOutcomeUnknown",
      "writeUndone",
      "clockJump",
      "offDuty",
      "cancel",
      "approve",
      "reject",
      "overrule",
    ]),
  );
  const statuses = [
    "complete",
    "partial",
    "insufficient_evidence",
    "budget_exhausted",
    "cancelled",
    "failed",
    "reused",
  ];
  expect(Object.keys(report.byOutcome)).toEqual(
    expect.arrayContaining([
      ...statuses.map((status) => `research ${status}`),
      "step complete",
      "check complete",
      "report partial",
      "batch complete",
      "batch cancelled",
      "batch budget_exhausted",
    ]),
  );
});

it("repeats itself exactly from a seed, and does something else from another", async () => {
  const digests = [];
  for (const seed of [5, 5, 6]) digests.push((await simulateWorld({ seed, runs: 40 })).digest);
  expect(digests[1]).toBe(digests[0]);
  expect(digests[2]).not.toBe(digests[0]);
});

it.each(Object.keys(SABOTAGES))("notices a planted bug of the kind %s", async (sabotage) => {
  const { violations } = await simulateWorld({ seed: 1, runs: 150, sabotage });
  expect(violations.map(({ kind }) => kind)).toContain(sabotage);
});

it("prints the command that replays a failure, and ends with its counts", async () => {
  const first = await command("--runs", "20", "--seed", "3", "--sabotage", "lost", "--json");
  const report = JSON.parse(first.stdout);
  expect([first.code, Object.keys(report)]).toEqual([
    1,
    ["runs", "faults", "violations", "digest"],
  ]);
  const [, args] = /npm run simulate -- (.*)/.exec(first.stderr);
  expect(JSON.parse((await command(...args.split(" "), "--json")).stdout)).toEqual(report);
});
