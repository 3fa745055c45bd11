import { join } from "node:path";
import { expect, it } from "vitest";
import {
  AddBatchPart,
  CancelRun,
  GetRun,
  ListBatchRows,
  ListRuns,
  Submit,
  SubmitBatch,
} from "#contracts";
import { EXACT, INVOICES, isJudge, questionOf, submit, use, verdicts } from "./fakes/scripts.ts";
import { cotejo, launch } from "./support/command.ts";
import { gatewayFor } from "./support/gateway.ts";
import { eventually, scratch, startSystem } from "./support/system.ts";

const rowsOf = (count, question = (n) => `How long are invoices of kind ${n} kept?`) =>
  Array.from({ length: count }, (_, n) => ({ ref: `q${n}`, question: question(n) }));

const atOnce = (rowsAtOnce) => ({ defaults: { queue: { rowsAtOnce, waitingRuns: 10 } } });

async function all(rows) {
  const list = [];
  for await (const row of rows) list.push(row);
  return list;
}

it("goes on when its client is killed, and the same command attaches with no call made twice", async () => {
  let open;
  const gate = new Promise((resolve) => (open = resolve));
  const script = async (request) => {
    if (isJudge(request)) return verdicts(request);
    if (/kind [4-9]/.test(questionOf(request))) await gate;
    return submit([EXACT]);
  };
  const system = await startSystem({ script, policy: atOnce(2) });
  const lines = rowsOf(10).map(({ ref, question }) => JSON.stringify({ id: ref, question }));
  const file = join(scratch({ "q.jsonl": lines.join("\n") }), "q.jsonl");
  const args = ["ask", "--questions", file, "--id", "audit", "--total-budget", "2", "--json"];

  const first = launch(args, system.env);
  await eventually(() => expect(system.provider.calls).toHaveLength(6));
  await first.stop("SIGKILL");
  expect(await system.call(GetRun, { id: "audit" })).toMatchObject({
    runKind: "batch",
    question: "q.jsonl",
    status: "running",
    budgetUsd: 2,
    rows: { total: 10, ended: 4 },
  });
  open();
  const { cost, ...result } = await system.client().result("audit");
  expect(result).toMatchObject({ status: "complete", rows: { byStatus: { complete: 10 } } });
  expect(cost.usd).toBeCloseTo(system.provider.billedUsd(), 4);

  const again = await cotejo(args, system.env);
  expect(again.json.map(({ ref }) => ref)).toEqual(rowsOf(10).map(({ ref }) => ref));
  expect(system.provider.calls).toHaveLength(10);
  const other = await cotejo([...args, "--budget", "0.3"], system.env);
  expect(other.stderr).toContain("already exists, with a different request");

  expect((await system.call(ListRuns, { batch: "audit" })).runs).toHaveLength(10);
  const csv = await cotejo(["runs", "export", "--batch", "audit", "--format", "csv"], system.env);
  expect(csv.stdout.match(/\bq\d\b/g)).toEqual(rowsOf(10).map(({ ref }) => ref));
});

it("holds all rows to one budget", async () => {
  let searches = 0;
  const script = () => ({ ...use("search", { query: `word${searches++}` }), fillOutput: true });
  const system = await startSystem({ script, provider: { bytesPerToken: 1 } });
  const request = { id: "b", rows: rowsOf(8), totalBudgetUsd: 0.3, strategy: "loop" };
  await system.call(SubmitBatch, { ...request, limits: { reviewSeconds: 0 } });
  expect((await system.client().result("b")).status).toBe("budget_exhausted");
  expect(system.provider.billedUsd()).toBeGreaterThan(0.1);
  expect(system.provider.billedUsd()).toBeLessThanOrEqual(0.3);
  const gaps = (await all(system.client().rows("b"))).map(({ result }) => result.gaps[0]?.reason);
  expect(gaps).toContain("The batch's budget of $0.3 cannot cover another call.");
});

it("takes 10,000 rows as a whole, lets a question past them, and marks the rows that a cancellation leaves", async () => {
  const system = await startSystem({ policy: atOnce(4) });
  const rows = rowsOf(10_000, (n) => `How long are invoices kept? ${"Please say. ".repeat(9)}${n}`);
  // A run that has the id of the second row is left alone.
  await system.ask("When does the office open?", { id: "big-00002" });
  await system.client().submitBatch({ id: "big", rows });
  expect((await system.ask(INVOICES)).status).toBe("complete");
  await eventually(() => expect(system.eventsOf("big", "row").length).toBeGreaterThan(4));

  const { status, rows: counts } = await system.call(CancelRun, { id: "big" });
  expect([status, counts.ended]).toEqual(["cancelled", 10_000]);
  expect(counts.byStatus.cancelled).toBeGreaterThan(9_000);
  const [first, second] = (await system.call(ListBatchRows, { id: "big", limit: 2 })).rows;
  expect(first).toMatchObject({ id: "big-00001", ref: "q0", result: { ref: "q0" } });
  expect(second.result.gaps).toEqual([{ reason: "The id big-00002 belongs to another run." }]);

  const reader = await (await gatewayFor(system)).signIn("reader");
  expect((await reader("GET /v1/batches/big/rows?skip=9999")).body.rows).toMatchObject([
    { ref: "q9999", status: "cancelled", result: { gaps: [{ reason: /before this row/ }] } },
  ]);
});

it("names what is wrong with a batch, and starts none of it", async () => {
  const system = await startSystem({ roles: ["gatekeeper"] });
  const { part } = await system.call(AddBatchPart, { id: "mine", rows: rowsOf(1) });
  await system.call(Submit, { id: "single", question: INVOICES });
  for (const [body, cause] of [
    [{ rows: [] }, "has no question"],
    [{ rows: [...rowsOf(2), { question: " " }] }, /rows.2.*is empty/],
    [{ id: "another", parts: [part] }, `No part ${part} was stored for batch another`],
    [{ id: "mine", parts: [part], follows: "nothing" }, "no question with the id nothing"],
    [{ id: "single", rows: rowsOf(1) }, "already exists"],
  ])
    await expect(system.call(SubmitBatch, body)).rejects.toThrow(cause);
  await expect(system.call(ListBatchRows, { id: "single" })).rejects.toThrow("is not a batch");
  expect((await system.call(ListRuns, {})).runs).toHaveLength(1);

  const request = { id: "queued", rows: rowsOf(1) };
  system.bare.publish("cotejo.v1.default.request.batch", JSON.stringify(request));
  await eventually(() => expect(system.eventsOf("queued", "accepted")).toHaveLength(1));
});
