// A batch's rows: storing them before it is submitted, and reading them with their results.
import {
  AddBatchPart,
  jsonBytes,
  LIMITS,
  ListBatchRows,
  type BatchRow,
  type Row,
  type RunAddress,
} from "#contracts";
import { invalid, type Stop } from "#runtime";
import type { Gatekeeper } from "../dispatch/runs.ts";
import { newRow, rowIdOf, type BatchRun } from "../kinds/batch.ts";
import { forMessage, resultOf } from "../machine/result.ts";
import type { Ending } from "../run/run.ts";
import { rowsAt, storePart } from "../store/batch-rows.ts";

const NEVER_STARTED: Ending = {
  cause: "cancelled",
  reason: "The batch was cancelled before this row began.",
};

export async function batchAt({ runs }: Gatekeeper, address: RunAddress): Promise<BatchRun> {
  const run = await runs.getConfirmed(address);
  if (run.kind === "batch") return run;
  throw invalid(`Run ${address.runId} is not a batch.`);
}

/** A row that never ran has no run of its own, and so its result is made as it is read. */
async function rowOf({ runs }: Gatekeeper, batch: BatchRun, index: number, asked: Row) {
  const { documentSets: _sets, ...shown } = asked;
  const id = rowIdOf(batch.id, index);
  const address = { tenant: batch.tenant, runId: id };
  const without = (ending: Ending): BatchRow => {
    const result = resultOf(newRow(batch, index, asked, batch.acceptedAt), ending);
    return { ...shown, id, status: result.status, result };
  };
  if (index >= batch.next)
    return batch.result ? without(NEVER_STARTED) : ({ ...shown, id, status: "waiting" } as const);

  const stored = await runs.read(address);
  if (stored?.row?.batch !== batch.id) {
    if (batch.running.includes(index)) return { ...shown, id, status: "waiting" } as const;
    const why = stored ? `The id ${id} belongs to another run.` : `Run ${id} is no longer stored.`;
    return without({ cause: "failed", reason: why });
  }
  const run = stored.stage === "finishing" ? await runs.getConfirmed(address) : stored;
  const result = run.result && forMessage(run, run.result);
  const status = result?.status ?? (run.review ? "paused" : "running");
  return { ...shown, id, status, result } as const;
}

export async function pageOfRows(
  gatekeeper: Gatekeeper,
  batch: BatchRun,
  { skip, limit }: { skip: number; limit: number },
): Promise<BatchRow[]> {
  const places = Array.from({ length: limit }, (_, n) => skip + n);
  const asked = await rowsAt(gatekeeper.store, batch, places);
  return Promise.all(asked.map(({ index, row }) => rowOf(gatekeeper, batch, index, row)));
}

export function serveBatches(gatekeeper: Gatekeeper): Stop[] {
  const { bus, store } = gatekeeper;
  return [
    bus.serve(AddBatchPart, async ({ id: runId, rows }, tenant) => ({
      part: (await storePart(store, { tenant, runId }, rows)).hash,
    })),

    bus.serve(ListBatchRows, async ({ id: runId, ...page }, tenant) => {
      const batch = await batchAt(gatekeeper, { tenant, runId });
      let bytes = 0;
      const rows = (await pageOfRows(gatekeeper, batch, page)).filter(
        (row, n) => (bytes += jsonBytes(row)) <= LIMITS.messageBytes || n === 0,
      );
      return { rows, counts: batch.counts };
    }),
  ];
}
