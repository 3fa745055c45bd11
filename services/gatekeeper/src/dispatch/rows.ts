// A row of a batch, as its clients see it.
import type { Access, BatchRow, Row } from "#contracts";
import { newRow, rowIdOf, type BatchRun } from "../kinds/batch.ts";
import { resultFor } from "../machine/access.ts";
import { forMessage, resultOf } from "../machine/result.ts";
import type { Ending } from "../run/run.ts";
import type { Gatekeeper } from "./runs.ts";

const NEVER_STARTED: Ending = {
  cause: "cancelled",
  reason: "The batch was cancelled before this row began.",
};

/** A row that never ran has no run of its own, and so its result is made as it is read. */
export async function rowOf(
  { runs }: Gatekeeper,
  batch: BatchRun,
  index: number,
  asked: Row,
  access?: Access,
): Promise<BatchRow> {
  const { documentSets: _sets, rerunOf: _rerunOf, ...shown } = asked;
  const id = rowIdOf(batch.id, index);
  const address = { tenant: batch.tenant, runId: id };
  const without = (ending: Ending): BatchRow => {
    const result = resultOf(newRow(batch, index, asked, batch.acceptedAt), ending);
    return { ...shown, id, status: result.status, result };
  };
  if (index >= batch.next)
    return batch.result ? without(NEVER_STARTED) : { ...shown, id, status: "waiting" };

  const stored = await runs.read(address);
  if (stored?.row?.batch !== batch.id) {
    if (batch.running.includes(index)) return { ...shown, id, status: "waiting" };
    const why = stored ? `The id ${id} belongs to another run.` : `Run ${id} is no longer stored.`;
    return without({ cause: "failed", reason: why });
  }
  const run = stored.stage === "finishing" ? await runs.getConfirmed(address) : stored;
  const result = run.result && resultFor(run, forMessage(run, run.result), access);
  const status = result?.status ?? (run.review ? "paused" : "running");
  return { ...shown, id, status, result };
}
