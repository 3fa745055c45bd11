// A batch's rows: storing them before it is submitted, and reading them with their results.
import { AddBatchPart, fittingInMessage, ListBatchRows } from "#contracts";
import { invalid, type Stop } from "#runtime";
import { rowOf } from "../dispatch/rows.ts";
import type { Gatekeeper } from "../dispatch/runs.ts";
import { rowsAt, storePart } from "../store/batch-rows.ts";

export function serveBatches(gatekeeper: Gatekeeper): Stop[] {
  const { bus, store, runs, clock } = gatekeeper;
  return [
    bus.serve(AddBatchPart, async ({ id: runId, rows }, tenant) => ({
      part: (await storePart(store, { tenant, runId }, rows, clock.now())).hash,
    })),

    bus.serve(ListBatchRows, async ({ id: runId, skip, limit }, tenant, access) => {
      await runs.checkAccess({ tenant, runId }, access);
      const batch = await runs.getConfirmed({ tenant, runId });
      if (batch.kind !== "batch") throw invalid(`Run ${runId} is not a batch.`);
      const places = Array.from({ length: limit }, (_, n) => skip + n);
      const rows = (await rowsAt(store, batch, places)).map(({ index, row }) =>
        rowOf(gatekeeper, batch, index, row, access),
      );
      return { rows: fittingInMessage(await Promise.all(rows)), counts: batch.counts };
    }),
  ];
}
