import type { Logger } from "pino";
import { Status, Verdict } from "#contracts";
import { toUsd } from "#model";
import { counter, histogram } from "#telemetry";
import { KINDS, type Run } from "../kinds/table.ts";
import { addressOf, isUnannounced, ONCE_ANNOUNCED, type TrailEntry } from "../run/run.ts";

const countFinished = counter("cotejo_runs_finished_total", "Runs that have their result.", [
  "kind",
  "status",
]);
const timeRun = histogram("cotejo_run_seconds", "From a run's acceptance to its result.", ["kind"]);
const countVerdict = counter("cotejo_verdicts_total", "The critic's verdicts.", [
  "kind",
  "verdict",
]);
const countSpend = counter("cotejo_spend_usd_total", "What settled leases were charged.", [
  "role",
  "model",
]);
const countLease = counter("cotejo_leases_total", "Leases, by how they ended.", [
  "role",
  "outcome",
]);

const labelOf = (kind: string) => (kind === "research" ? "question" : kind);

/** Prometheus sees no increase in a series that first appears at one. */
export function startCounters(): void {
  for (const kind of Object.keys(KINDS).map(labelOf)) {
    for (const status of Status.options) countFinished({ kind, status }, 0);
    for (const verdict of Verdict.options) countVerdict({ kind, verdict }, 0);
  }
}

/** Logs and counts what one stored change did to a run. A repeated message does nothing. */
export function observeChange(before: Run | undefined, after: Run, log: Logger): void {
  if (!before && !after.parent) log.info(addressOf(after), "accepted");
  if (before && isUnannounced(before.stage) && after.stage === ONCE_ANNOUNCED[before.stage])
    log.info({ ...addressOf(after), status: after.result?.status }, after.stage);
  if (before) for (const entry of after.trail.slice(before.trail.length)) countEntry(before, entry);
  const { result, acceptedAt, finishedAt = acceptedAt } = after;
  if (!result || before?.result) return;
  const kind = labelOf(after.kind);
  countFinished({ kind, status: result.status });
  timeRun({ kind }, (finishedAt - acceptedAt) / 1_000);
  for (const { verdict } of result.claims ?? []) countVerdict({ kind, verdict });
}

function countEntry(run: Run, entry: TrailEntry): void {
  if (entry.type === "verdict") countVerdict({ kind: labelOf(run.kind), verdict: entry.verdict });
  if (entry.type === "refused") countLease({ role: entry.role, outcome: "refused" });
  if (entry.type !== "settled") return;
  const held = run.holds.find(({ leaseId }) => leaseId === entry.leaseId);
  if (!held) return;
  const { role } = held.holder;
  countLease({ role, outcome: entry.outcome });
  // Only a model with a price gets a lease, so the operator bounds this label.
  countSpend({ role, model: held.model ?? "tool" }, toUsd(entry.amounts.microUsd ?? 0));
}
