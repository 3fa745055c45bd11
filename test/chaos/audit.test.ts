import { expect, it } from "vitest";
import { audit, holds } from "./audit.ts";
import { workloadOf } from "./workload.ts";

/** One run that went well, for each case to spoil. */
function evidence() {
  const workload = workloadOf({ seed: 1, runs: 1, drilled: 1, bursts: 0 });
  const [{ id, truths }] = workload.askers;
  const [{ claim, sentence: quote }] = truths;
  const [{ name, files }] = workload.tenants;
  const [[source, text]] = Object.entries(files);
  const start = text.indexOf(quote);
  const result = {
    status: "complete",
    answer: `${claim} [1]`,
    findings: [{ claim, evidence: [{ source, quote, start, end: start + quote.length }] }],
    rejected: [],
    gaps: [],
    cost: { usd: 0.1 },
  };
  const entries = ["granted", "settled"].map((type) => ({ type, leaseId: "a" }));
  const record = { accepted: true, results: [result, structuredClone(result)], entries };
  const judged = { id, role: "critic", step: "judge", claims: [claim] };
  const log = [{ ...judged, call: { at: 20_000, microUsd: 30_000, caller: "critic-1" } }];
  const budget = { spentUsd: 0.1, heldUsd: 0, at: 99_000 };
  const faults = [];
  return {
    workload,
    log,
    faults,
    ackWaitMs: 10_000,
    days: 1,
    installationHeldUsd: 0,
    records: new Map([[id, record]]),
    budgets: { [name]: budget },
    record,
    budget,
    repeat: (at) => log.push({ ...judged, call: { at, microUsd: 30_000, caller: "critic-1" } }),
    fault: (member, from, harm) => faults.push({ member, harm, from, to: from + 1_000 }),
  };
}

const CLEAN = { lost: 0, duplicated: 0, overspentUsd: 0, uncheckedPassed: 0, leakedHolds: 0 };

it.each([
  ["nothing", () => {}, {}],
  ["no result", (e) => (e.record.results = []), { lost: 1 }],
  ["a run that was forgotten", (e) => (e.record.vanished = true), { lost: 1 }],
  ["a second result", (e) => (e.record.results[1].status = "partial"), { duplicated: 1 }],
  ["a repeated call", (e) => e.repeat(30_000), { duplicated: 1 }],
  ["a repeat after a kill", (e) => [e.repeat(30_000), e.fault("critic-1", 21_000)], {}],
  ["a kill long before", (e) => [e.repeat(30_000), e.fault("critic-1", 0)], { duplicated: 1 }],
  ["another's kill", (e) => [e.repeat(30_000), e.fault("critic-2", 21_000)], { duplicated: 1 }],
  ["a server's kill", (e) => [e.repeat(30_000), e.fault("mongod-1", 21_000)], { duplicated: 1 }],
  [
    "a wrong clock",
    (e) => [e.repeat(30_000), e.fault("critic-1", 21_000, "clock jump")],
    { duplicated: 1 },
  ],
  [
    "two repeats after one kill",
    (e) => [e.repeat(25_000), e.repeat(30_000), e.fault("critic-1", 21_000)],
    { duplicated: 1 },
  ],
  [
    "two repeats after a long fault and a short one",
    (e) => {
      e.faults.push({ member: "critic-1", from: 20_500, to: 40_000 });
      e.fault("critic-1", 21_000);
      for (const at of [35_000, 45_000]) e.repeat(at);
    },
    {},
  ],
  ["a bill over the cost", (e) => (e.log[0].call.microUsd = 150_000), { overspentUsd: 0.05 }],
  ["a bill over the ledger", (e) => (e.budget.spentUsd = 0.02), { overspentUsd: 0.01 }],
  ["a claim that no judge saw", (e) => (e.log[0].trouble = "reset"), { uncheckedPassed: 1 }],
  [
    "a moved quote",
    (e) => e.record.results.forEach((r) => r.findings[0].evidence[0].start++),
    { uncheckedPassed: 1 },
  ],
  ["an open lease", (e) => e.record.entries.pop(), { leakedHolds: 1 }],
  ["a tenant's hold", (e) => (e.budget.heldUsd = 0.01), { leakedHolds: 1 }],
  ["the installation's hold", (e) => (e.installationHeldUsd = 0.01), { leakedHolds: 1 }],
  ["a charge that no run made", (e) => (e.budget.spentUsd = 0.2), { leakedHolds: 1 }],
])("counts %s", (_, spoil, counted) => {
  const seen = evidence();
  spoil(seen);
  const { counters } = audit(seen);
  expect(counters).toMatchObject({ ...CLEAN, ...counted });
  expect(holds(counters)).toBe(Object.keys(counted).length === 0);
});

it("takes only the scripted answer as completed", () => {
  const seen = evidence();
  for (const result of seen.record.results) result.answer += " More. [2]";
  expect(holds(audit(seen).counters)).toBe(false);
});
