// What a finished run asked, as rows: one for a question, and one for each question of a batch.
import { BATCH_LIMITS, Row, type Access, type Result, type RunAddress } from "#contracts";
import { CotejoError, invalid } from "#runtime";
import { noSuchRun, type Gatekeeper } from "../dispatch/runs.ts";
import { rowOf } from "../dispatch/rows.ts";
import { rowIdOf } from "../kinds/batch.ts";
import type { ResearchRun } from "../kinds/research.ts";
import type { Run } from "../kinds/table.ts";
import { mayRead } from "../machine/access.ts";
import { rowsAt } from "../store/batch-rows.ts";

export interface AskedRow extends Row {
  readonly id: string;
  readonly result: () => Promise<Result | undefined>;
}

export interface Asked {
  /** For separate requests that share a `batch` name, the first of them. */
  readonly run: Run;
  readonly isBatch: boolean;
  readonly rows: readonly AskedRow[];
}

const rowOfRun = ({ id, request, result }: ResearchRun): AskedRow => ({
  ...Row.parse(request),
  id,
  result: async () => result,
});

function finished<R extends Run>(run: R): R {
  if (run.result) return run;
  throw new CotejoError("conflict", `Run ${run.id} has not finished. Wait for it, or cancel it.`);
}

async function namedAlike(
  { store }: Gatekeeper,
  address: RunAddress,
  access?: Access,
): Promise<Asked> {
  const listing = { batch: address.runId, limit: BATCH_LIMITS.rows, access };
  const { compare } = new Intl.Collator("en", { numeric: true });
  const runs = (await store.runs.list(address.tenant, listing))
    .filter((run) => run.kind === "research")
    .sort((a, b) => compare(a.id, b.id));
  if (!runs[0]) throw noSuchRun(address);
  return { run: runs[0], isBatch: true, rows: runs.map(finished).map(rowOfRun) };
}

export async function askedIn(
  gatekeeper: Gatekeeper,
  address: RunAddress,
  access?: Access,
): Promise<Asked> {
  const run = await gatekeeper.runs.read(address);
  if (!run || !mayRead(run.request, access)) return namedAlike(gatekeeper, address, access);
  if (run.kind === "research") return { run, isBatch: false, rows: [rowOfRun(finished(run))] };
  if (run.kind !== "batch") throw invalid(`Run ${run.id} is a ${run.kind}, and not a question.`);
  const places = Array.from({ length: finished(run).counts.total }, (_, index) => index);
  const rows = (await rowsAt(gatekeeper.store, run, places)).map(({ index, row }) => ({
    ...row,
    id: rowIdOf(run.id, index),
    result: async () => (await rowOf(gatekeeper, run, index, row)).result,
  }));
  return { run, isBatch: true, rows };
}
