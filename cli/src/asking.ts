import pLimit from "p-limit";
import type { Bus } from "#bus";
import { Client } from "#client";
import { Alert, CancelRun, Draft, Paused, type Result } from "#contracts";
import { oneLine } from "#runtime";
import { batchClient, show, type Context } from "./command.ts";
import { draftShower } from "./drafts.ts";
import { exitWith, howToDecide } from "./following.ts";
import { renderResult } from "./render.ts";
import { note } from "./terminal.ts";

const CONCURRENT_RUNS = 64;
const CANCEL_PATIENCE_MS = 3_000;

export interface Ask {
  readonly request: Parameters<Client["ask"]>[0];
  /** The one document that it is put to, with --each-doc. */
  readonly document: string | undefined;
}

function renderInBatch(result: Result & Pick<Ask, "document">): string {
  const heading = [result.ref, result.document, oneLine(result.question)]
    .filter(Boolean)
    .join(": ");
  return `## ${heading}\n\n${renderResult(result)}\n`;
}

/** Runs many at once, and prints their results in order. A batch shows less of each run's progress. */
export async function askAll(
  context: Context,
  client: Client,
  bus: Bus,
  asks: readonly Ask[],
  batch: boolean,
): Promise<void> {
  const { tenant, signal } = context;
  const unfinished = new Set<string>();
  const asker = batch ? batchClient(context, bus) : client;
  let done = 0;

  async function ask({ request, document }: Ask) {
    signal.throwIfAborted();
    const { id } = request;
    const listeners = [
      bus.listen(Alert, { tenant, runId: id }, ({ reason }) =>
        note(`  alert${batch ? ` in ${id}` : ""}: ${reason}`),
      ),
      bus.listen(Paused, { tenant, runId: id }, (paused) =>
        note(`  paused: ${paused.reason}\n  ${howToDecide(context, paused.id, paused)}`),
      ),
      ...(batch ? [] : [bus.listen(Draft, { tenant, runId: id }, draftShower())]),
    ];
    unfinished.add(id);
    const result = await asker
      .ask(request, ({ step, message }) => batch || note(`  ${step}: ${oneLine(message)}`))
      .finally(() => listeners.forEach((stop) => stop()));
    unfinished.delete(id);
    if (batch) note(`  ${++done}/${asks.length} ${result.status}`);
    return { ...result, document };
  }

  const limit = pLimit(CONCURRENT_RUNS);
  const results = asks.map((one) => limit(ask, one));
  // A later run's failure is raised in its turn, below.
  for (const result of results) result.catch(() => {});
  try {
    for (const pending of results) {
      const result = await pending;
      show(context, result, batch ? renderInBatch : () => `\n${renderResult(result)}`);
      exitWith(result);
      if (result.status === "failed" && context.json) note(`cotejo: ${result.gaps[0]?.reason}`);
    }
  } finally {
    limit.clearQueue();
    if (signal.aborted) await cancelRuns(bus, tenant, unfinished);
  }
}

/** Runs are durable, so without this they would go on spending after Ctrl-C. */
export async function cancelRuns(bus: Bus, tenant: string, ids: Iterable<string>): Promise<void> {
  const parting = new Client(bus, tenant, AbortSignal.timeout(CANCEL_PATIENCE_MS));
  await Promise.allSettled([...ids].map((id) => parting.call(CancelRun, { id })));
}
