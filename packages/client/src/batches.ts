// Submits a batch of any size, and reads its rows in order as they end.
import type { Bus } from "#bus";
import {
  AddBatchPart,
  BATCH_LIMITS,
  Finished,
  jsonBytes,
  LIMITS,
  ListBatchRows,
  RowEnded,
  SubmitBatch,
  type BatchRequest,
  type BatchRow,
  type Result,
  type Row,
  type RunAddress,
} from "#contracts";
import { isOutage, sleep } from "#runtime";
import type { Caller } from "./caller.ts";
import { wholeResult } from "./whole-result.ts";

const PART_BYTES = LIMITS.messageBytes / 2;
/** Events are not kept, so the rows are also read this often with no sign of change. */
const POLL_MS = 2_000;
/** While rows are still ending, few past the first open one have a result. */
const ROWS_AHEAD = 20;

function* partsOf(rows: readonly Row[]): Generator<Row[]> {
  let [part, bytes]: [Row[], number] = [[], 0];
  for (const row of rows) {
    const size = jsonBytes(row);
    if (
      part.length === BATCH_LIMITS.rowsPerPart ||
      (part.length > 0 && bytes + size > PART_BYTES)
    ) {
      yield part;
      [part, bytes] = [[], 0];
    }
    part.push(row);
    bytes += size;
  }
  if (part.length > 0) yield part;
}

export async function submitBatch(caller: Caller, request: BatchRequest & { id: string }) {
  const { id, rows = [], parts: given = [] } = request;
  if (jsonBytes(rows) <= PART_BYTES) return caller.call(SubmitBatch, request);
  const parts = [...given];
  for (const some of partsOf(rows))
    parts.push((await caller.call(AddBatchPart, { id, rows: some })).part);
  return caller.call(SubmitBatch, { ...request, parts, rows: undefined });
}

export type EndedRow = BatchRow & { result: Result };

export async function* endedRows(
  bus: Bus,
  caller: Caller,
  address: RunAddress,
  signal: AbortSignal | undefined,
): AsyncGenerator<EndedRow, void> {
  let skip = 0;
  let news = new AbortController();
  const wake = () => news.abort();
  const listeners = [
    bus.listen(RowEnded, address, ({ index }) => index === skip && wake()),
    bus.listen(Finished, address, wake),
  ];
  signal?.addEventListener("abort", wake);
  try {
    for (let [total, limit] = [Infinity, BATCH_LIMITS.rowsPerPage]; skip < total;) {
      signal?.throwIfAborted();
      news = new AbortController();
      const asked = { id: address.runId, skip, limit };
      // Once the batch is known to exist, it is waited for however long an outage lasts.
      const page = await caller.call(ListBatchRows, asked).catch((error: unknown) => {
        if (total === Infinity || !isOutage(error)) throw error;
      });
      total = page?.counts.total ?? total;
      for (const { result, ...row } of page?.rows ?? []) {
        if (!result) break;
        yield { ...row, result: await wholeResult(caller, result) };
        skip++;
      }
      limit = skip === asked.skip + limit ? BATCH_LIMITS.rowsPerPage : ROWS_AHEAD;
      if (skip === asked.skip) await sleep(POLL_MS, news.signal).catch(() => {});
    }
  } finally {
    for (const stop of listeners) stop();
    signal?.removeEventListener("abort", wake);
  }
}
