import type { Command } from "commander";
import type { Bus } from "#bus";
import { BatchClient, Client } from "#client";
import { Name, type Service } from "#contracts";
import { parseInput, stopAll, type Stop } from "#runtime";
import { Connection } from "./connection.ts";
import { readSettings, type Settings } from "./settings.ts";
import { note, print, printJson } from "./terminal.ts";

export const DEFAULT_TENANT = "default";

export const EXIT = { ok: 0, failed: 1, badInput: 2, unavailable: 3, interrupted: 130 } as const;

/** What every command is given. */
export interface Context {
  readonly settings: Settings;
  readonly tenant: string;
  readonly json: boolean;
  /** Aborts on SIGINT or SIGTERM. */
  readonly signal: AbortSignal;
}

export type ContextOf = (command: Command) => Context;

export const contextWith =
  (signal: AbortSignal): ContextOf =>
  (command) => {
    const { tenant, json = false } = command.optsWithGlobals<{ tenant: string; json?: boolean }>();
    parseInput(Name, tenant, "tenant name");
    return { signal, json, tenant, settings: { ...readSettings(process.env), tenant } };
  };

/** Runs `work` as the tenant's client, with the roles that it needs being served. */
export function withClient<T>(
  { settings, tenant, signal }: Context,
  roles: readonly Service[],
  work: (client: Client, connection: Connection) => Promise<T>,
): Promise<T> {
  return Connection.use(settings, { signal, roles }, async (connection) => {
    await connection.need(roles);
    return work(new Client(connection.bus, tenant, signal), connection);
  });
}

/** Many runs at once may be what fills the queue, so their client waits for room, and says so. */
export const batchClient = ({ tenant, signal }: Context, bus: Bus) =>
  new BatchClient(bus, tenant, signal, note);

/** A command for the user to paste, which must reach the same tenant as this one. */
export const commandLine = ({ tenant }: Context, words: string) =>
  `cotejo ${words}${tenant === DEFAULT_TENANT ? "" : ` --tenant ${tenant}`}`;

export function show<T>({ json }: Context, value: T, render: (value: T) => string): void {
  if (json) printJson(value);
  else print(render(value));
}

/** `none` is what to say when there is nothing to show. */
export async function showAll<T>(
  context: Context,
  values: AsyncIterable<T> | Iterable<T>,
  render: (value: T) => string,
  none: string,
): Promise<void> {
  let shown = false;
  for await (const value of values) {
    show(context, value, render);
    shown = true;
  }
  if (!shown) note(none);
}

/** For erasing a user or a document. Of an absent researcher or critic, only its erasure runs. */
export const withErasure = <T>(context: Context, work: (client: Client) => Promise<T>) =>
  withClient(context, [], async (client, connection) => {
    const stops = connection.mongodbUrl ? await standIn(connection) : [];
    return work(client).finally(() => stopAll(stops));
  });

async function standIn(connection: Connection): Promise<Stop[]> {
  await connection.need(["gatekeeper", "library", "memory"]);
  const [{ bus }, store] = [connection, await connection.store()];
  const absent = await connection.missing(["researcher", "critic"]);
  const { serveCriticErasure } = await import("#services/critic");
  const { serveResearcherErasure } = await import("#services/researcher");
  const stops = [
    ...(absent.includes("researcher") ? await serveResearcherErasure(bus, store) : []),
    ...(absent.includes("critic") ? await serveCriticErasure(bus, store) : []),
  ];
  await bus.flush();
  return stops;
}
