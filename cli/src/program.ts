import { Command } from "commander";
import { followProxy, invalid } from "#runtime";
import manifest from "../../package.json" with { type: "json" };
import { withUsageHint } from "./arguments.ts";
import { contextWith, DEFAULT_TENANT } from "./command.ts";
import { addAsk } from "./commands/ask.ts";
import { addBudget } from "./commands/budget.ts";
import { addCheck } from "./commands/check.ts";
import { addDeadLetters } from "./commands/dead-letters.ts";
import { addDocs } from "./commands/docs.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addErase } from "./commands/erase.ts";
import { addEval } from "./commands/eval.ts";
import { addReruns } from "./commands/reruns.ts";
import { addFill } from "./commands/fill.ts";
import { addReport } from "./commands/report.ts";
import { addExport } from "./commands/export.ts";
import { addMcp } from "./commands/mcp.ts";
import { addMemory } from "./commands/memory.ts";
import { addPermissions } from "./commands/permissions.ts";
import { addReview } from "./commands/review.ts";
import { addRuns } from "./commands/runs.ts";
import { addSamples } from "./commands/samples.ts";
import { addSearch } from "./commands/search.ts";
import { addServe, addUp } from "./commands/serve.ts";
import { addStats } from "./commands/stats.ts";
import { addTokens } from "./commands/tokens.ts";
import { addVerify } from "./commands/verify.ts";

export const EXIT_CODES = `
Exit codes:
  0    done, whether or not the documents held an answer
  1    a run failed or was cancelled, doctor or verify found a problem, or Cotejo has a bug
  2    bad input or a bad setting
  3    a server or a service is unavailable, or the queue is full
  130  interrupted`;

/** Every command. Those that run stop when `signal` aborts. */
export function programWith(signal: AbortSignal): Command {
  const program = new Command("cotejo")
    .description("Answers questions from your documents, and checks each claim against its source.")
    .version(manifest.version)
    .option("--tenant <name>", "whose documents, runs and budget to use", DEFAULT_TENANT)
    .option("--json", "print JSON, one value a line")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (message, write) => write(withUsageHint(message)) })
    .addHelpText("after", EXIT_CODES)
    .hook("preAction", () =>
      followProxy().catch(() => {
        throw invalid("HTTPS_PROXY and HTTP_PROXY must be URLs, such as http://proxy:3128.");
      }),
    )
    .exitOverride();
  for (const add of [
    addAsk,
    addFill,
    addReport,
    addCheck,
    addDocs,
    addSearch,
    addRuns,
    addExport,
    addReruns,
    addVerify,
    addMemory,
    addErase,
    addBudget,
    addReview,
    addDeadLetters,
    addStats,
    addEval,
    addUp,
    addServe,
    addMcp,
    addTokens,
    addPermissions,
    addDoctor,
    addSamples,
  ]) {
    add(program, contextWith(signal));
  }
  return program;
}
