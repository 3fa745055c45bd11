import type { Bus } from "#bus";
import { Client, type EndedRow } from "#client";
import {
  Alert,
  CancelRun,
  Draft,
  Paused,
  RowEnded,
  type BatchRequest,
  type Result,
  type RunAddress,
} from "#contracts";
import { oneLine } from "#runtime";
import { commandLine, show, type Context } from "./command.ts";
import { draftShower } from "./drafts.ts";
import { exitWith, howToDecide } from "./following.ts";
import { renderResult } from "./render.ts";
import { note } from "./terminal.ts";

const CANCEL_PATIENCE_MS = 3_000;

export interface Connection {
  readonly context: Context;
  readonly client: Client;
  readonly bus: Bus;
}

/** Tells of the guards and pauses of one run, or of those of the tenant's runs that are `wanted`. */
function listenForTrouble(
  { context, bus }: Connection,
  runId: string | undefined,
  wanted = (_run: RunAddress) => true,
) {
  const scope = { tenant: context.tenant, runId };
  return [
    bus.listen(Alert, scope, ({ reason }, run) => {
      if (wanted(run)) note(`  alert${runId ? "" : ` in ${run.runId}`}: ${reason}`);
    }),
    bus.listen(Paused, scope, (paused, run) => {
      if (wanted(run))
        note(`  paused: ${paused.reason}\n  ${howToDecide(context, paused.id, paused)}`);
    }),
  ];
}

function print<R extends Result>(context: Context, result: R, render: (result: R) => string) {
  show(context, result, render);
  exitWith(result);
  if (result.status === "failed" && context.json) note(`cotejo: ${result.gaps[0]?.reason}`);
}

/** A run's result, with its progress on standard error. Ctrl-C cancels it. */
export async function followRun(
  connection: Connection,
  id: string,
  run: (onProgress: Parameters<Client["ask"]>[1]) => Promise<Result>,
): Promise<Result> {
  const { context, bus } = connection;
  const { tenant, signal } = context;
  signal.throwIfAborted();
  const listeners = listenForTrouble(connection, id);
  const waits = new Set<string>();
  try {
    return await run(({ step, message }) => {
      // Each step of a report waits for the same things.
      if (step === "waiting" && waits.has(message)) return;
      if (step === "waiting") waits.add(message);
      note(`  ${step}: ${oneLine(message)}`);
    });
  } finally {
    for (const stop of listeners) stop();
    if (signal.aborted) await cancelRuns(bus, tenant, [id]);
  }
}

export async function askOne(connection: Connection, request: Parameters<Client["ask"]>[0]) {
  const { context, client, bus } = connection;
  const stop = bus.listen(Draft, { tenant: context.tenant, runId: request.id }, draftShower());
  const asking = followRun(connection, request.id, (onProgress) => client.ask(request, onProgress));
  const result = await asking.finally(stop);
  print(context, result, () => `\n${renderResult(result)}`);
}

export function printRow(context: Context, { result, document }: EndedRow): void {
  const heading = [result.ref, document, oneLine(result.question)].filter(Boolean).join(": ");
  print(context, { ...result, document }, () => `## ${heading}\n\n${renderResult(result)}\n`);
}

interface Following {
  readonly id: string;
  /** Sends the request. The listeners are in place before it. */
  readonly begin?: () => Promise<unknown>;
  /** A batch that its user has named can be attached to again, so it outlives the command. */
  readonly named: boolean;
}

/** A batch's rows in their order, with its progress on standard error. */
export async function* followBatch(connection: Connection, { id, begin, named }: Following) {
  const { context, client, bus } = connection;
  const { tenant, signal } = context;
  signal.throwIfAborted();
  const listeners = [
    ...listenForTrouble(connection, undefined, ({ runId }) => runId.startsWith(`${id}-`)),
    bus.listen(RowEnded, { tenant, runId: id }, ({ counts, status }) =>
      note(`  ${counts.ended}/${counts.total} ${status}`),
    ),
  ];
  try {
    await begin?.();
    yield* client.rows(id);
    await client.result(id);
  } finally {
    for (const stop of listeners) stop();
    if (signal.aborted && !named) await cancelRuns(bus, tenant, [id]);
    if (signal.aborted && named) {
      const cancel = commandLine(context, `runs cancel ${id}`);
      note(`Batch ${id} is kept. The same command goes on with it, and \`${cancel}\` ends it.`);
    }
  }
}

export const askBatch = (
  connection: Connection,
  request: BatchRequest & { id: string },
  named: boolean,
) =>
  followBatch(connection, {
    id: request.id,
    named,
    begin: () => connection.client.submitBatch(request),
  });

/** Runs are durable, so without this they would go on spending after Ctrl-C. */
export async function cancelRuns(bus: Bus, tenant: string, ids: Iterable<string>): Promise<void> {
  const parting = new Client(bus, tenant, AbortSignal.timeout(CANCEL_PATIENCE_MS));
  await Promise.allSettled([...ids].map((id) => parting.call(CancelRun, { id })));
}
