import type { Command } from "commander";
import { Client } from "#client";
import { SERVICES } from "#contracts";
import { aborted } from "#runtime";
import { loadMcpOverStdio } from "#services/gateway";
import manifest from "../../../package.json" with { type: "json" };
import { docsOption, userOption } from "../arguments.ts";
import { withClient, type ContextOf } from "../command.ts";
import type { Connection } from "../connection.ts";
import { listDocuments } from "../files/documents.ts";
import { scopeOf } from "../files/upload.ts";
import { collectionOption } from "./docs.ts";

interface McpOptions {
  docs?: string[];
  collection?: string;
  user?: string;
}

export function addMcp(program: Command, contextOf: ContextOf): void {
  program
    .command("mcp")
    .description(
      "offer research, reports, checks, search and recall to an agent, over standard input",
    )
    .addOption(docsOption("use"))
    .addOption(collectionOption("a collection to use"))
    .addOption(userOption("whose private memories apply"))
    .action(async ({ docs, collection, user }: McpOptions, command: Command) => {
      const context = contextOf(command);
      const files = docs && (await listDocuments(docs));
      const serveMcp = await loadMcpOverStdio();
      const leaving = new AbortController();
      const failed = new AbortController();

      // Clients give a server only seconds to answer, so the stack starts meanwhile.
      let onReady: (stack: { connection: Connection; scope: string[] | undefined }) => void;
      const ready = new Promise<Parameters<typeof onReady>[0]>((resolve) => (onReady = resolve));
      const stack = withClient(
        { ...context, signal: leaving.signal },
        SERVICES,
        async (client, connection) => {
          onReady({ connection, scope: await scopeOf(client, files, collection) });
          await aborted(leaving.signal);
        },
      ).catch((error: unknown) => {
        if (!leaving.signal.aborted) failed.abort(error);
      });

      async function open(signal: AbortSignal | undefined) {
        const { connection, scope } = await ready;
        return { client: new Client(connection.bus, context.tenant, signal), scope };
      }
      const host = { version: manifest.version, user, open };
      await serveMcp(host, AbortSignal.any([context.signal, failed.signal]));
      leaving.abort();
      await stack;
      failed.signal.throwIfAborted();
    });
}
