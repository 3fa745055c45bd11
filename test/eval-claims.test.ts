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

it("scores claims on files, the sentences of answers, and statements on a corpus", async () => {
  const system = await startSystem();
  const lines = (...rows) => rows.map((row) => JSON.stringify(row)).join("\n");
  const wrong = "Invoices are kept for nine years.";
  const labelled = (rowOf) =>
    lines(
      { id: 1, label: "supported", ...rowOf(source) },
      { id: 2, label: "contradicted", ...rowOf(wrong) },
    );
  const sentences = [
    { start: 2, end: 2 + source.length, label: "supported" },
    { start: 3 + source.length, end: 3 + source.length + wrong.length, label: "contradicted" },
  ];
  for (const files of [
    { "corpus/a.md": source, "claims.jsonl": labelled((claim) => ({ claim, file: "a.md" })) },
    { "answers.jsonl": lines({ id: 1, source, text: `🙂 ${source} ${wrong}`, sentences }) },
    {
      "corpus.jsonl": lines({ id: "a", text: source }),
      "labels.jsonl": labelled((statement) => ({ statement, document: "a" })),
    },
  ]) {
    const args = ["eval", "claims", scratch(files), "--sample", "2", "--balanced", "--json"];
    const { json } = await cotejo(args, system.env);
    expect(json).toMatchObject([{ claims: 2, threeWayAccuracy: 1, trueCalledContradicted: 0 }]);
  }
});

it("refuses an unknown label, and names its line", async () => {
  const set = setOf([source, "supported"], [source, "true"]);
  const run = await cotejo(["eval", "claims", set], { COTEJO_HOME: scratch() });
  expect(run).toMatchObject({ code: 2, stderr: expect.stringMatching(/line 2 .*label/) });
});
