import type { Command } from "commander";
import { CancelRun, GetRun, ListRuns } from "#contracts";
import { parseCount, parseId, userOption } from "../arguments.ts";
import { show, showAll, withClient, type ContextOf } from "../command.ts";
import { renderRows } from "../grid.ts";
import { markChanged, marked, renderOutdated, withLibrary } from "../outdated.ts";
import { renderResult, renderSummary, renderTraceEntry } from "../render.ts";
import { resultsOf } from "../stored-results.ts";
import { note, print } from "../terminal.ts";
import { traceOf } from "./review.ts";

const PAGE = 50;

export function addRuns(program: Command, contextOf: ContextOf): void {
  const runs = program.command("runs").description("see and stop runs");

  runs
    .command("list")
    .description("list runs, newest first")
    .option("--limit <n>", "how many", parseCount, PAGE)
    .action(({ limit }: { limit: number }, command: Command) => {
      const context = contextOf(command);
      return withClient(context, withLibrary(context, "gatekeeper"), async (client) => {
        let after: string | undefined;
        for (let left = limit; left > 0; left -= PAGE) {
          const page = await client.call(ListRuns, {
            limit: Math.min(left, PAGE),
            after,
            withChanges: true,
          });
          if (!after && page.runs.length === 0) note("There are no runs yet.");
          for (const run of page.runs) show(context, run, renderSummary);
          after = page.runs[PAGE - 1]?.id;
          if (!after) break;
        }
      });
    });

  runs
    .command("feed")
    .description("print finished runs, each once, from where you left off")
    .option("--cursor <cursor>", "the cursor of the last run that you have handled")
    .option("--follow", "wait for more until stopped")
    .action(({ cursor, follow }: { cursor?: string; follow?: boolean }, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper"], (client) =>
        showAll(
          context,
          client.feed({ cursor, follow }),
          (run) => `${run.cursor}  ${renderSummary(run)}`,
          "No more runs have finished.",
        ),
      );
    });

  runs
    .command("show")
    .description("print a run's stored result, or its state if it has none yet")
    .argument("<id>", "the run's id", parseId)
    .action((id: string, _options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, withLibrary(context, "gatekeeper"), async (client, { bus }) => {
        const { result, ...summary } = await client.call(GetRun, { id });
        if (!result) return show(context, summary, renderSummary);
        if (result.rows && !context.json) {
          const rows = await markChanged(bus, context.tenant, await resultsOf(client, [id]));
          return print([renderRows(rows), renderResult(result)].join("\n\n"));
        }
        const findings = await marked(bus, context.tenant, result.findings);
        show(context, { ...result, findings }, () =>
          [result.question, renderResult(result), ...renderOutdated(findings)].join("\n\n"),
        );
      });
    });

  runs
    .command("trace")
    .description("print every grant, refusal, verdict and human decision of a run")
    .argument("<id>", "the run's id", parseId)
    .addOption(userOption("also show what this user's private memories may have shaped"))
    .action((id: string, { user }: { user?: string }, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper"], (client) =>
        showAll(context, traceOf(client, id, user), renderTraceEntry, "Nothing has happened yet."),
      );
    });

  runs
    .command("cancel")
    .description("stop a run, keeping the findings that were checked")
    .argument("<id>", "the run's id", parseId)
    .action((id: string, _options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper"], async (client) =>
        show(context, await client.call(CancelRun, { id }), renderResult),
      );
    });
}
