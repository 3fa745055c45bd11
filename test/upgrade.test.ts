// `stored-open-runs.jsonl` is the database of 8e67dc1, copied while runs were queued, in flight,
// waiting for their steps and paused. Its bus is gone, as it is after a restore.
import { readFileSync } from "node:fs";
import { BSON } from "mongodb";
import { expect, it } from "vitest";
import {
  Approve,
  GetBudget,
  GetReview,
  GetRun,
  ListRuns,
  Overrule,
  Role,
  Submit,
  SubmitCheck,
} from "#contracts";
import {
  EXACT,
  finding,
  INVOICES,
  isJudge,
  questionOf,
  REWORDED,
  submit,
  turnOf,
  use,
  verdicts,
} from "./fakes/scripts.ts";
import { eventually, startSystem } from "./support/system.ts";

const FLIGHTS = "Who approves flights over 1,200 euros?";
const DIRECTOR = finding("Flights over 1,200 euros need the approval of a director.");
const LONG = "For how long are invoices kept?";
const BOTH = `${INVOICES} ${FLIGHTS}`;
const SIGNED = { by: "an operator", reason: "Go on." };
const TIMES = new Set(["at", "acceptedAt", "finishedAt", "deadline", "expiresAt", "until"]);

function script(request) {
  if (isJudge(request)) return verdicts(request);
  if (request.tools?.[0]?.name === "submit_plan") return use("submit_plan", { steps: [] });
  const question = questionOf(request);
  if (question === LONG) return submit(turnOf(request) === 0 ? [EXACT] : []);
  return submit(question === BOTH ? [] : [question === FLIGHTS ? DIRECTOR : EXACT]);
}

/** With `asIfJustNow`, every time and day in it moves to the present. */
async function restore(asIfJustNow) {
  const text = readFileSync(new URL("fixtures/stored-open-runs.jsonl", import.meta.url), "utf8");
  const latest = Math.max(
    ...Array.from(text.matchAll(/"acceptedAt":(\d+)/g), ([, at]) => Number(at)),
  );
  const dayOf = (time) => new Date(time).toISOString().slice(0, 10);
  const now = asIfJustNow ? Date.now() : Date.now() - 3 * 86_400_000;
  const moved = (key, value) =>
    TIMES.has(key) && typeof value === "number" ? value + now - latest : value;
  const lines = text
    .replaceAll(dayOf(latest), dayOf(now))
    .trim()
    .split("\n")
    .map((line) => BSON.EJSON.deserialize(JSON.parse(line, moved)));

  const system = await startSystem({ script, roles: [] });
  for (const { collection, index, document } of lines) {
    const rows = system.db.collection(collection);
    await (index ? rows.createIndexes([index]) : rows.insertOne(document));
  }
  await Promise.all(Role.options.map((role) => system.host(role)));
  const runs = lines.flatMap(
    ({ collection, document }) => (collection === "gatekeeper_runs" && document) || [],
  );
  return { system, runs };
}

it("finishes the runs that the released version left queued, in flight, waiting and paused", async () => {
  const { system, runs } = await restore(true);
  expect(new Set(runs.map(({ stage }) => stage))).toEqual(
    new Set(["queued", "offered", "running", "waiting", "paused", "finished"]),
  );
  const resultOf = (id) => system.client().result(id);

  const review = await system.call(GetReview, { id: "paused" });
  expect([...review.findings, ...review.rejected].map(({ id }) => id)).toEqual(["f1", "f2"]);
  await system.call(Approve, { id: "paused", ...SIGNED });
  expect(await resultOf("paused")).toMatchObject({
    findings: review.findings,
    rejected: review.rejected,
  });

  const results = await Promise.all(
    runs.filter(({ id }) => id !== "paused").map(({ id }) => resultOf(id)),
  );
  expect(results.filter(({ status }) => status !== "complete")).toEqual([]);
  expect((await resultOf("plan")).findings).toMatchObject([
    { id: "f1", claim: EXACT.claim },
    { id: "f2", claim: DIRECTOR.claim },
  ]);
  // The call that was in flight is charged in full, beside the one that replaced it.
  expect((await resultOf("running")).cost.modelCalls).toBe(2);
  expect(await resultOf("checking")).toMatchObject({
    question: "Check 1 claim",
    claims: [{ id: "c1", verdict: "supported" }],
  });
  await eventually(async () => expect((await system.call(GetBudget)).heldUsd).toBe(0));

  // A resend is still the same request, and a result that was delivered is still as it was.
  const claims = [{ id: "c1", claim: REWORDED.claim, evidence: [{ text: EXACT.claim }] }];
  await system.call(SubmitCheck, { id: "checking", claims });
  await system.call(Submit, { id: "running", question: FLIGHTS, memory: false });
  for (const { id, result } of runs.filter((run) => run.result))
    expect((await system.call(GetRun, { id })).result).toEqual(result);
  const listed = (await system.call(ListRuns, { limit: 50 })).runs;
  expect(listed.find(({ id }) => id === "checked")).toMatchObject({
    kind: "check",
    question: "Check 1 claim",
  });
  const ruling = { id: "done", claim: EXACT.claim, verdict: "contradicted", ...SIGNED };
  expect((await system.call(Overrule, ruling)).findings).toEqual([]);
  await eventually(() => expect(system.eventsOf("done", "amended")).toHaveLength(1));
  expect(system.eventsOf("done", "finished")).toEqual([]);
});

it("gives every one of them a result when it is opened days later", async () => {
  const { system, runs } = await restore(false);
  const results = await Promise.all(runs.map(({ id }) => system.client().result(id)));
  expect(results.filter(({ status }) => status === "failed")).toEqual([]);
  expect(results.find(({ id }) => id === "paused")).toMatchObject({
    status: "partial",
    findings: [{ claim: EXACT.claim }],
  });
  const holding = { "holds.0": { $exists: true } };
  await eventually(async () =>
    expect(await system.db.collection("gatekeeper_ledgers").countDocuments(holding)).toBe(0),
  );
});
