// The counters, from the provider's log and the client's records. docs/contributing/faults.md defines each.
import { isDeepStrictEqual } from "node:util";

const COMPLETED_SHARE = 0.95;
const MUST_BE_ZERO = ["lost", "duplicated", "overspentUsd", "uncheckedPassed", "leakedHolds"];

const micro = (usd) => Math.round(usd * 1e6);
const total = (items, valueOf) => items.reduce((sum, item) => sum + valueOf(item), 0);
/** The provider's prices have fractions of a micro-dollar, and their sum has rounding errors. */
const excess = (billed, allowed) => Math.max(0, Math.floor(billed - allowed + 1e-6));

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

/** The caller was sent a whole reply, or would have been had it stayed. */
const isSound = ({ trouble }) => !trouble;

function isScripted({ truths }, result) {
  const sentences = result?.answer.split(/ (?:\[\d+\])+ ?/).filter(Boolean);
  return (
    result?.status === "complete" &&
    isDeepStrictEqual(sentences.toSorted(), truths.map(({ claim }) => claim).toSorted())
  );
}

/** Passed claims that are false, that misquote their source, or that the judge was never sent. */
function uncheckedIn({ truths, lie }, result, calls, files) {
  const isChecked = ({ claim, evidence }) =>
    truths.some((truth) => truth.claim === claim) &&
    calls.some((entry) => isSound(entry) && entry.claims.includes(claim)) &&
    evidence.length > 0 &&
    evidence.every(({ source, start, end, quote }) => files[source]?.slice(start, end) === quote);
  const claims = result.findings.filter((one) => !isChecked(one)).map(({ claim }) => claim);
  return lie && result.answer.includes(lie.claim) ? [...claims, lie.claim] : claims;
}

/** Each fault explains one repeat of a call at most, and only if it hit the worker that had made it. */
function unexplainedRepeats(calls, faults, ackWaitMs) {
  // The one that ends first is of least use to a later repeat.
  const unused = new Set(faults.toSorted((a, b) => a.to - b.to));
  return calls.slice(1).filter(({ call }, index) => {
    const cause = [...unused].find(
      ({ member, harm, from, to }) =>
        member === calls[index].call.caller &&
        harm !== "clock jump" &&
        from <= call.at &&
        // A paused worker's job moves this much later.
        to + ackWaitMs >= calls[index].call.at,
    );
    return !unused.delete(cause);
  });
}

function openLeases(entries) {
  const idsOf = (wanted) => entries.filter(({ type }) => type === wanted).map((e) => e.leaseId);
  const settled = new Set(idsOf("settled"));
  return idsOf("granted").filter((leaseId) => !settled.has(leaseId));
}

/** What is wrong with one run, as `[counter, amount, reason]`. */
function breachesOfRun({ run, record, calls, billed, cost }, files, { faults, ackWaitMs }) {
  const { results, vanished, accepted, entries } = record;
  const breaches = [];
  if (vanished) breaches.push(["lost", 1, "it was accepted or finished, and later was not"]);
  else if (results.length === 0)
    breaches.push(["lost", 1, accepted ? "it has no result" : "it was never accepted"]);
  else if (run.isWhole?.(results[0]) === false)
    breaches.push(["lost", 1, `it is not whole: ${results[0].gaps[0]?.reason}`]);
  if (results.some((result) => !isDeepStrictEqual(result, results[0])))
    breaches.push(["duplicated", 1, "it has two results"]);
  for (const [step, same] of grouped(calls.filter(isSound), (entry) => entry.step)) {
    const { length } = unexplainedRepeats(same, faults, ackWaitMs);
    breaches.push(["duplicated", length, `no fault explains the repeat of ${step}`]);
  }
  const allowed = Math.min(micro(run.budgetUsd), cost ?? Infinity);
  breaches.push(["overspent", excess(billed, allowed), "its bill is over its budget or its cost"]);
  for (const claim of new Set(results.flatMap((one) => uncheckedIn(run, one, calls, files))))
    breaches.push(["uncheckedPassed", 1, `it passed ${JSON.stringify(claim)}`]);
  breaches.push(["leakedHolds", openLeases(entries).length, "a lease was never settled"]);
  return breaches;
}

/** `days` is how many UTC days the test touched. A tenant's ledger shows only the last. */
function breachesOfTenant({ dayUsd }, { spentUsd, heldUsd, at }, runs, counted, days) {
  // A run that is lost may have gone on calling since the ledger was read.
  const billed = total(
    runs.flatMap((one) => one.calls),
    ({ call }) => (call.at < at) * call.microUsd,
  );
  const allowed =
    days > 1 ? days * micro(dayUsd) : Math.min(micro(dayUsd), micro(spentUsd + heldUsd));
  const finished = runs.every(({ cost }) => cost !== undefined);
  const kept = finished && micro(spentUsd) > total(runs, ({ cost }) => cost);
  return [
    ["overspent", excess(billed - counted, allowed), "its bill is over its limit or its ledger"],
    ["leakedHolds", Number(heldUsd !== 0), `its ledger still holds $${heldUsd}`],
    ["leakedHolds", Number(kept), "its ledger was charged more than its runs cost"],
  ];
}

const NEVER_SENT = { results: [], entries: [] };

export function audit(evidence) {
  const { workload, records, log, budgets, installationHeldUsd, faults, days } = evidence;
  const callsOf = grouped(log, ({ id }) => id);
  const seen = workload.all.map((run) => {
    const [record, calls] = [records.get(run.id) ?? NEVER_SENT, callsOf.get(run.id) ?? []];
    const [result] = record.results;
    const billed = total(calls, ({ call }) => call.microUsd);
    return { run, record, result, calls, billed, cost: result && micro(result.cost.usd) };
  });

  const breaches = [];
  const add = (whose, found) => {
    for (const [counter, amount, reason] of found)
      if (amount > 0) breaches.push({ whose, counter, amount, reason });
  };
  const count = (wanted) => total(breaches, ({ counter, amount }) => (counter === wanted) * amount);
  for (const tenant of workload.tenants) {
    const own = seen.filter(({ run }) => run.tenant === tenant.name);
    const before = count("overspent");
    for (const one of own) add(one.run.id, breachesOfRun(one, tenant.files, evidence));
    const counted = count("overspent") - before;
    add(tenant.name, breachesOfTenant(tenant, budgets[tenant.name], own, counted, days));
  }
  for (const [batch, rows] of grouped(seen, ({ run }) => run.batch)) {
    const allowed = micro(rows[0].run.totalBudgetUsd ?? Infinity);
    const over =
      batch &&
      excess(
        total(rows, ({ billed }) => billed),
        allowed,
      );
    add(batch, [["overspent", over, "its bill is over its total budget"]]);
  }
  add("installation", [
    ["leakedHolds", Number(installationHeldUsd !== 0), "its ledger holds money"],
  ]);

  const askers = seen.filter(({ run }) => !["spender", "report"].includes(run.kind));
  const incomplete = askers.filter(({ run, result }) => !isScripted(run, result));
  const sound = log.filter(isSound);
  return {
    counters: {
      runs: askers.length,
      completed: askers.length - incomplete.length,
      faults: faults.length,
      lost: count("lost"),
      duplicated: count("duplicated"),
      overspentUsd: count("overspent") / 1e6,
      uncheckedPassed: count("uncheckedPassed"),
      leakedHolds: count("leakedHolds"),
    },
    /** What shows that the counters had something to count. */
    exposure: {
      providerCalls: log.length,
      providerFaults: log.length - sound.length,
      repeatedCalls: sound.length - new Set(sound.map(({ step }) => step)).size,
      liesRejected: total(seen, ({ run, result }) =>
        Number(result?.rejected.some(({ claim }) => claim === run.lie?.claim) ?? false),
      ),
      spenders: seen.filter(({ run }) => run.kind === "spender").length,
      budgetsExhausted: seen.filter(({ result }) => result?.status === "budget_exhausted").length,
      refusedAsFull: seen.filter(({ record }) => record.refusedAsFull).length,
      slowestRunSeconds: Math.max(...seen.map(({ record }) => record.tookMs ?? 0)) / 1_000,
    },
    remarks: [
      ...breaches.map(({ whose, counter, reason }) => `${counter}: ${whose}: ${reason}`),
      ...incomplete.map(
        ({ run, result }) =>
          `incomplete: ${run.id} (${run.kind}): ${result?.status}: ${result?.gaps[0]?.reason ?? result?.answer}`,
      ),
    ],
  };
}

export const holds = (report) =>
  report.completed >= COMPLETED_SHARE * report.runs &&
  MUST_BE_ZERO.every((counter) => report[counter] === 0);
