// A checklist's rows, and the order in which a reviewer meets them.
import pLimit from "p-limit";
import type { BatchRow, Result, RunSummary } from "#contracts";
import { inChecklistOrder, withChangedSources, type ShownResult } from "#exports";
import { api, isOver, runsOfBatch, type Run } from "../api.ts";
import { isNotFound } from "../http.ts";

export type Row = Omit<BatchRow, "result"> & { readonly result?: ShownResult | undefined };

export interface Checklist {
  /** Absent for separate requests that only share a `batch` name. */
  readonly batch: Run | undefined;
  readonly runs: readonly RunSummary[];
  readonly rows: readonly Row[];
}

export const GROUPS = ["flagged", "open", "approved", "unfinished"] as const;
export type Group = (typeof GROUPS)[number];

export function groupOf({ result }: Row): Group {
  if (!result) return "unfinished";
  const { changedSources, approval, short, conflicts, status } = result;
  if (changedSources) return "flagged";
  if (approval) return "approved";
  const isWhole = status === "complete" || status === "insufficient_evidence";
  return short?.review || conflicts || !isWhole ? "flagged" : "open";
}

async function rowsOfBatch(id: string): Promise<Row[]> {
  const all: Row[] = [];
  for (let total = 1; all.length < total;) {
    const { rows, counts } = await api.rows(id, all.length);
    all.push(...rows);
    total = counts.total;
  }
  return all;
}

async function rowOfRun(
  { id, ref, question, status }: RunSummary,
  known: Map<string, Result>,
): Promise<Row> {
  const result = known.get(id) ?? (isOver(status) ? (await api.run(id)).result : undefined);
  if (result) known.set(id, result);
  return { id, ref, question, result, status: status === "queued" ? "waiting" : status };
}

/** Separate requests take a call each, so `known` keeps their results for the next load. */
export async function loadChecklist(id: string, known: Map<string, Result>): Promise<Checklist> {
  const found = await api
    .run(id)
    .catch((error: unknown) => (isNotFound(error) ? undefined : Promise.reject(error)));
  const batch = found?.rows && found;
  const runs = batch ? [batch] : inChecklistOrder(await runsOfBatch(id));
  const rows = await (batch ? rowsOfBatch(id) : pLimit(4).map(runs, (run) => rowOfRun(run, known)));
  const results = await withChangedSources(
    rows.flatMap(({ result }) => result ?? []),
    api.standing,
  );
  const byId = new Map(results.map((result) => [result.id, result]));
  return { batch, runs, rows: rows.map((row) => ({ ...row, result: byId.get(row.id) })) };
}
