import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { EraseTenant, ERASURE_TIMEOUT_MS, Role, type Erasure } from "#contracts";
import { invalid, plural, stopAll } from "#runtime";
import { userOption } from "../arguments.ts";
import { EXIT, show, withErasure, type Context, type ContextOf } from "../command.ts";
import { Connection } from "../connection.ts";
import { takePart } from "../erasing.ts";
import { note } from "../terminal.ts";

interface Options {
  user?: string;
  withRuns?: boolean;
  yes?: boolean;
}

export function addErase(program: Command, contextOf: ContextOf): void {
  program
    .command("erase")
    .description("remove all of a tenant's data, or one user's memories, for good")
    .addOption(userOption("erase only this user's memories"))
    .option("--with-runs", "with --user, also their runs and checks, and the files sent for those")
    .option("--yes", "do not ask for confirmation")
    .action(async ({ user, withRuns, yes }: Options, command: Command) => {
      const context = contextOf(command);
      const { tenant } = context;
      if (withRuns && !user) throw invalid("--with-runs goes with --user.");
      if (user) {
        const what = withRuns ? "memories and runs" : "memories";
        if (!yes) await confirm(context, `the ${what} of ${user} in tenant ${tenant}`, user);
        return eraseUser(context, user, withRuns);
      }
      if (!yes)
        await confirm(context, `every document, run and memory of tenant ${tenant}`, tenant);
      const erasure = await eraseTenant(context);
      show(context, erasure, renderErasure);
      if (!erasure.complete) process.exitCode = EXIT.unavailable;
    });
}

async function confirm({ signal }: Context, what: string, name: string): Promise<void> {
  if (!process.stdin.isTTY) throw invalid(`This erases ${what}, for good. Add --yes to confirm.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal
    .question(`This erases ${what}, for good. Type ${name} to go on: `, { signal })
    .catch(() => {
      // Ctrl-C and Ctrl-D leave the cursor after the prompt.
      process.stderr.write("\n");
      return "";
    })
    .finally(() => terminal.close());
  if (answer.trim() !== name) throw invalid("Nothing was erased.");
}

const eraseUser = (context: Context, user: string, withRuns: boolean | undefined) =>
  withErasure(context, async (client) => {
    const reply = await client.eraseUser({ user, withRuns });
    const { erased, runs, files = 0 } = reply;
    const more =
      runs === undefined ? "" : `, ${plural(runs, "run")} and ${plural(files, "unlisted file")}`;
    show(context, reply, () => `Erased ${plural(erased, "memory item")}${more} of ${user}.`);
    if (!reply.unfinished) return;
    note(`Their runs may not be erased. ${reply.unfinished} Erase again once it runs.`);
    process.exitCode = EXIT.unavailable;
  });

const eraseTenant = ({ settings, signal, tenant }: Context) =>
  Connection.use(settings, { signal }, async (connection) => {
    // Starting an absent service would take up other tenants' runs, so only its erasure runs here.
    const store = connection.mongodbUrl ? await connection.store() : undefined;
    const roles = [...(await connection.missing(Role.options)), "gateway"];
    const stops = store ? roles.map((role) => takePart(role, connection, store)) : [];
    try {
      return await connection.bus.call(
        EraseTenant,
        tenant,
        { confirm: tenant },
        ERASURE_TIMEOUT_MS,
      );
    } finally {
      await stopAll(stops);
    }
  });

function renderErasure({ tenant, complete, removed, messages, unanswered }: Erasure): string {
  const counts = Object.entries(removed).map(([name, n]) => [name.replace(/_/g, " "), n] as const);
  if (messages > 0) counts.push(["messages on the bus", messages]);
  const lines = counts
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([name, count]) => `${String(count).padStart(8)}  ${name}`);
  if (!complete) {
    const warning = `No answer from: ${unanswered.join(", ")}. Erase again once they run.`;
    return [`Tenant ${tenant} is only partly erased.`, ...lines, warning].join("\n");
  }
  if (lines.length === 0) return `Tenant ${tenant} had no data.`;
  return [`Erased tenant ${tenant}:`, ...lines].join("\n");
}
