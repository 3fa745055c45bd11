import pLimit from "p-limit";
import type { Client, LocalFile } from "#client";
import {
  CHECK_LIMITS,
  ClaimToCheck,
  jsonBytes,
  LIMITS,
  type CheckedClaim,
  type CheckRequest,
  type Cited,
  type Result,
  type Role,
} from "#contracts";
import { newId, sha256 } from "#runtime";
import { note } from "../terminal.ts";
import type { Row } from "./row.ts";

/** Small enough that verdicts seldom have to be cut short, and that progress shows. */
const BATCH = { claims: 40, bytes: 600_000 };
/** In a row that is too big for a batch, texts over this size go through the library. */
const INLINE_BYTES = 40_000;
const BATCHES_AT_ONCE = 3;
const UPLOADED_TEXT = "supplied text";

export type Verdict = Omit<CheckedClaim, "id">;

export interface CheckOptions extends Omit<CheckRequest, "id" | "claims"> {
  /** For all the rows together. */
  readonly budgetUsd?: number | undefined;
  /** Holds the ids of the runs that have not finished. */
  readonly unfinished?: Set<string>;
  readonly onResult?: (result: Result) => void;
}

const isTooBig = (row: Row) => jsonBytes(row) > BATCH.bytes;

export function rolesFor(rows: readonly Row[]): Role[] {
  const open = rows.filter(({ settled }) => !settled);
  const needsLibrary = open.some(
    (row) => row.evidence.some(({ text }) => text === undefined) || isTooBig(row),
  );
  return ["gatekeeper", "critic", ...(needsLibrary ? (["library"] as const) : [])];
}

export function batchesOf(rows: readonly Row[]): Row[][] {
  const batches: Row[][] = [];
  let [claims, bytes] = [0, 0];
  for (const row of rows) {
    const size = row.settled ? 0 : jsonBytes(row);
    claims -= Number(!row.settled);
    bytes -= size;
    if (batches.length === 0 || claims < 0 || (bytes < 0 && size > 0)) {
      batches.push([]);
      [claims, bytes] = [BATCH.claims - 1, BATCH.bytes - size];
    }
    batches.at(-1)?.push(row);
  }
  return batches;
}

/** Checks any number of rows, a run for each batch, and yields their verdicts in order. */
export async function* checkRows<R extends Row>(
  client: Client,
  rows: readonly R[],
  { unfinished, onResult, budgetUsd, ...request }: CheckOptions = {},
): AsyncGenerator<{ row: R; verdict: Verdict }> {
  let spentUsd = 0;
  const batches = batchesOf(rows);
  async function run(batch: readonly Row[], number: number): Promise<Verdict[]> {
    const ids = idsOf(batch);
    const claims = [];
    for (const [index, row] of batch.entries()) {
      if (!row.settled)
        claims.push({ ...(await sendable(client, row, request.user)), id: ids[index] ?? "" });
    }
    let result: Result | undefined;
    if (claims.length > 0) {
      const id = newId();
      const left = budgetUsd === undefined ? undefined : Math.max(0, budgetUsd - spentUsd);
      unfinished?.add(id);
      const which = `  batch ${number + 1} of ${batches.length}`;
      result = await client.check(
        { ...request, id, claims, budgetUsd: left },
        ({ step, message }) => {
          if (step === "checking") note(`${which}: ${message}`);
        },
      );
      unfinished?.delete(id);
      spentUsd += result.cost.usd;
      onResult?.(result);
    }
    return batch.map((row, index) => verdictOn(row, ids[index], result));
  }

  // What one run leaves of a budget is known only when it ends.
  const shared = budgetUsd !== undefined && request.mode !== "extractive";
  const limit = pLimit(shared ? 1 : BATCHES_AT_ONCE);
  const pending = batches.map((batch, number) => limit(run, batch, number));
  // A later run's failure is raised in its turn, below.
  for (const verdicts of pending) verdicts.catch(() => {});
  try {
    let at = 0;
    for (const verdicts of pending) {
      for (const verdict of await verdicts) yield { row: rows[at++] as R, verdict };
    }
  } finally {
    limit.clearQueue();
  }
}

/** The stored run shows the rows' own ids, unless the verdicts could not be told apart by them. */
function idsOf(batch: readonly Row[]): string[] {
  const own = batch.map(({ id }) => String(id));
  const usable = own.every((id) => ClaimToCheck.shape.id.safeParse(id).success);
  return usable && new Set(own).size === own.length ? own : own.map((_, at) => String(at + 1));
}

function verdictOn(row: Row, id: string | undefined, result: Result | undefined): Verdict {
  const found = result?.claims?.find((one) => one.id === id);
  if (!found) {
    const reason = result?.gaps[0]?.reason ?? "The run ended before it was checked.";
    const settled = row.settled ?? { verdict: "not_checked", reason };
    return { claim: row.claim, ...settled, score: 0, checks: [], evidence: [] };
  }
  const { id: _id, span, ...verdict } = found;
  const marked = (evidence: Verdict["evidence"][number]) =>
    evidence.source === UPLOADED_TEXT ? { ...evidence, supplied: true } : evidence;
  return {
    ...verdict,
    claim: row.claim,
    evidence: verdict.evidence.map(marked),
    ...(span && { span: marked(span) }),
  };
}

/** What is past a limit is sent just past it, so that the critic names the limit. */
async function sendable(client: Client, row: Row, user?: string) {
  const over = (text: string) => text.slice(0, 2 * LIMITS.claimChars);
  const few = <T>(items: readonly T[]) => items.slice(0, CHECK_LIMITS.sourcesPerClaim + 1);
  const tooBig = isTooBig(row);
  const evidence = few(row.evidence).map(async ({ text, source, quote, set }): Promise<Cited> => {
    const cited = { source: source && over(source), quote: quote && over(quote), set };
    if (text === undefined || !tooBig || jsonBytes(text) <= INLINE_BYTES) return { ...cited, text };
    const origin = `supplied:${sha256(text)}`;
    const file = { name: UPLOADED_TEXT, origin, bytes: Buffer.from(text) };
    return { ...cited, source: origin, set: await uploadAlone(client, file, user) };
  });
  return {
    claim: over(row.claim.trim()),
    evidence: await Promise.all(evidence),
    quotes: row.quotes && few(row.quotes).map(over),
    before: row.before?.slice(-CHECK_LIMITS.contextChars),
    question: row.question?.slice(0, CHECK_LIMITS.contextChars),
  };
}

/** The set that holds one file. The file does not join the library that questions search. */
export async function uploadAlone(client: Client, file: LocalFile, user?: string) {
  async function* alone() {
    yield file;
  }
  return (await client.addDocuments(alone(), { unlisted: true, user })).sets[0];
}
