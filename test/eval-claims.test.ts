import { expect, it } from "vitest";
import { cotejo } from "./support/command.ts";
import { scratch, startSystem } from "./support/system.ts";

const source = "Invoices are kept for seven years.";
const setOf = (...rows) =>
  scratch({
    "claims.jsonl": rows
      .map(([claim, label], id) => JSON.stringify({ id, claim, source, label }))
      .join("\n"),
  });

it("scores the critic, and says why a claim was not checked", async () => {
  const system = await startSystem();
  const set = setOf(
    [source, "supported"],
    ["We hold on to invoices.", "supported"],
    ["Invoices are kept for seven months.", "contradicted"],
  );
  const { json, stderr } = await cotejo(["eval", "claims", set, "--json"], system.env);
  expect(json).toMatchObject([
    { claims: 3, balancedAccuracy: 0.75, precision: 1, contradictionsPassed: 0, notChecked: 1 },
  ]);
  expect(stderr).toMatch(/counted as stopped: .*local models are off/);
});

it("refuses an unknown label, and names its line", async () => {
  const set = setOf([source, "supported"], [source, "true"]);
  const run = await cotejo(["eval", "claims", set], { COTEJO_HOME: scratch() });
  expect(run).toMatchObject({ code: 2, stderr: expect.stringMatching(/line 2 .*label/) });
});
