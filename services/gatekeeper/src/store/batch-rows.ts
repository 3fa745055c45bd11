// A batch's rows are stored in parts, each under its hash, so that storing one twice is harmless.
import { BATCH_LIMITS, type BatchRequest, type Row, type RunAddress } from "#contracts";
import { digest, invalid, outage } from "#runtime";
import { keyOf } from "#store";
import type { BatchRun, Part } from "../kinds/batch.ts";
import { addressOf } from "../run/run.ts";
import type { GatekeeperStore } from "./port.ts";

/** How long a part waits for its batch to be submitted. */
export const PART_WAITS_MS = 24 * 60 * 60 * 1_000;

export async function storePart(
  store: GatekeeperStore,
  batch: RunAddress,
  rows: readonly Row[],
  now: number,
) {
  const hash = digest(rows);
  await store.batchParts.put(batch, hash, rows, now);
  return { hash, rows: rows.length };
}

/** The parts that a request names, and then its own rows as parts. */
export async function partsOf(
  store: GatekeeperStore,
  batch: RunAddress,
  { parts: hashes = [], rows = [] }: Pick<BatchRequest, "parts" | "rows">,
  now: number,
): Promise<Part[]> {
  const sizes = await store.batchParts.sizes(batch);
  const named = hashes.map((hash) => {
    const size = sizes.find((part) => part.hash === hash);
    if (size) return { hash, rows: size.rows };
    throw invalid(`No part ${hash} was stored for batch ${batch.runId}.`);
  });
  // It could be deleted just as its batch is accepted.
  const old = sizes.find(
    ({ hash, looseSince = now }) => hashes.includes(hash) && now - looseSince > PART_WAITS_MS,
  );
  if (old && !(await store.runs.rows.getWithFormat(keyOf(batch.tenant, batch.runId))))
    throw invalid(`Part ${old.hash} of batch ${batch.runId} is over a day old. Store it again.`);
  const total = named.reduce((sum, part) => sum + part.rows, rows.length);
  if (total > BATCH_LIMITS.rows)
    throw invalid(`A batch may have ${BATCH_LIMITS.rows} rows, and this has ${total}.`);
  const own = [];
  for (let at = 0; at < rows.length; at += BATCH_LIMITS.rowsPerPart)
    own.push(storePart(store, batch, rows.slice(at, at + BATCH_LIMITS.rowsPerPart), now));
  return [...named, ...(await Promise.all(own))];
}

/** The rows at these places, which are in order. */
export async function rowsAt(store: GatekeeperStore, batch: BatchRun, places: readonly number[]) {
  const found: { index: number; row: Row }[] = [];
  let first = 0;
  for (const { hash, rows: size } of batch.parts) {
    const wanted = places.filter((index) => index >= first && index < first + size);
    const rows = wanted.length > 0 ? await store.batchParts.get(addressOf(batch), hash) : [];
    for (const index of wanted) {
      const row = rows?.[index - first];
      if (!row) throw outage(`The rows of batch ${batch.id} are unavailable.`);
      found.push({ index, row });
    }
    first += size;
  }
  return found;
}
