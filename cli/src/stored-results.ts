// The results that ids stand for. A batch stands for those of its rows.
import pLimit from "p-limit";
import type { Client } from "#client";
import { GetRun, ListRuns, type Result, type RunSummary } from "#contracts";
import { CotejoError } from "#runtime";

const PAGE = 50;
const CONCURRENT_READS = 16;

/** In a grid of questions by documents, a result names its document. */
export type RowResult = Result & { readonly document?: string | undefined };

export async function resultsOf(client: Client, ids: readonly string[]): Promise<RowResult[]> {
  const lists = await pLimit(CONCURRENT_READS).map(ids, async (id) => {
    const { result, status } = await client.call(GetRun, { id });
    if (!result)
      throw new CotejoError("conflict", `Run ${id} is ${status}, and has no result yet.`);
    if (!result.rows) return [result];
    const rows = [];
    for await (const { result, document } of client.rows(id)) rows.push({ ...result, document });
    return rows;
  });
  return lists.flat();
}

/** A batch is a run, or else only a name that separate requests gave in their `batch` field. */
export async function resultsOfBatch(client: Client, batch: string): Promise<RowResult[]> {
  const run = await client.call(GetRun, { id: batch }).catch((error: unknown) => {
    if (!(error instanceof CotejoError && error.code === "not_found")) throw error;
  });
  if (run?.rows) return resultsOf(client, [batch]);
  const runs: RunSummary[] = [];
  for (let more = true; more;) {
    const page = await client.call(ListRuns, { batch, limit: PAGE, after: runs.at(-1)?.id });
    runs.push(...page.runs);
    more = page.runs.length === PAGE;
  }
  if (runs.length === 0) throw new CotejoError("not_found", `There is no batch ${batch}.`);
  const { inChecklistOrder } = await import("#exports");
  return resultsOf(
    client,
    inChecklistOrder(runs).map(({ id }) => id),
  );
}
