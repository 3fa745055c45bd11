import { userInfo } from "node:os";
import { Option, type Command } from "commander";
import type { Client } from "#client";
import {
  Approve,
  GetReview,
  GetRun,
  GetTrace,
  ListReviews,
  Overrule,
  Reject,
  SERVICES,
  Signature,
  type Finding,
  type InReview,
} from "#contracts";
import { invalid, parseInput } from "#runtime";
import { parseCount, parseDollars, parseId } from "../arguments.ts";
import { show, showAll, withClient, type Context, type ContextOf } from "../command.ts";
import { follow, howToDecide, paged, requireProvider } from "../following.ts";
import { renderResult, renderSummary, renderTraceEntry } from "../render.ts";
import { note } from "../terminal.ts";
import { addDecisions, withSeenOption } from "./decisions.ts";

interface Signed {
  by?: string;
  reason?: string;
}

interface Decided extends Signed {
  pause?: number;
}

const signatureOf = ({ by, reason = "No reason was given." }: Signed) =>
  parseInput(Signature, { by: by ?? userInfo().username, reason }, "decision");

const renderReview = (context: Context, run: InReview) =>
  [renderSummary(run), run.review.reason, howToDecide(context, run.id, run.review)].join("\n    ");

const pauseOption = () =>
  new Option(
    "--pause <n>",
    "decide only this pause, as `review list` numbers it (default: the current one)",
  ).argParser(parseCount);

export const traceOf = (client: Client, id: string, user?: string) =>
  paged(async (skip) => (await client.call(GetTrace, { id, skip, user })).entries);

export function addReview(program: Command, contextOf: ContextOf): void {
  const review = program
    .command("review")
    .description("approve answers, decide on paused runs, and overrule findings");
  addDecisions(review, contextOf);
  const decision = (name: string, description: string) =>
    review
      .command(name)
      .description(description)
      .argument("<id>", "the run's id", parseId)
      .option("--by <name>", "who decides (default: your user name)");

  review
    .command("list")
    .description("list the runs that wait for a person")
    .action((_options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper"], (client) => {
        const runs = paged(async (skip) => (await client.call(ListReviews, { skip })).runs);
        return showAll(
          context,
          runs,
          (run) => renderReview(context, run),
          "No run is waiting for review.",
        );
      });
    });

  review
    .command("show")
    .description("print why a run is paused, what it has found, and its full trace")
    .argument("<id>", "the run's id", parseId)
    .action((id: string, _options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper"], async (client) => {
        const run = await client.call(GetReview, { id });
        const trace = [];
        for await (const entry of traceOf(client, id)) trace.push(entry);
        const findings = [...run.findings, ...run.rejected].map(
          ({ verdict, claim }) => `  ${verdict}: ${claim}`,
        );
        const lines = [
          renderReview(context, run),
          "",
          "Findings:",
          ...(findings.length > 0 ? findings : ["  none yet"]),
          "",
          ...trace.map(renderTraceEntry),
        ];
        show(context, { ...run, trace }, () => lines.join("\n"));
      });
    });

  decision("approve", "resume a paused run from its checkpoint, and wait for it")
    .addOption(pauseOption())
    .option("--reason <text>", "why")
    .option("--add-budget <usd>", "dollars to add to the run's budget", parseDollars)
    .action((id: string, options: Decided & { addBudget?: number }, command: Command) => {
      const context = contextOf(command);
      const approval = { id, addBudgetUsd: options.addBudget, ...signatureOf(options) };
      return withClient(context, SERVICES, async (client) => {
        const { review: current } = await client.call(GetReview, { id });
        // Resumed with no model to call, an agent's run could only fail.
        if ((await client.call(GetRun, { id })).mode === "agent") await requireProvider(client);
        // Always named, so that an approval which is sent again cannot pass the next pause too.
        await client.call(Approve, { ...approval, pause: options.pause ?? current.pause });
        note(`Approved: ${current.reason}`);
        await follow(context, client, id);
      });
    });

  decision("reject", "finish a paused run with the findings that it has")
    .addOption(pauseOption())
    .option("--reason <text>", "why")
    .action((id: string, options: Decided, command: Command) => {
      const context = contextOf(command);
      const rejection = { id, pause: options.pause, ...signatureOf(options) };
      return withClient(context, ["gatekeeper"], async (client) =>
        show(context, await client.call(Reject, rejection), renderResult),
      );
    });

  withSeenOption(decision("overrule", "give a finding of a result your own verdict"))
    .argument("<finding>", "its id, or words of its claim, enough to tell it from the others")
    .addOption(
      new Option("--verdict <verdict>")
        .choices(Overrule.body.shape.verdict.options)
        .makeOptionMandatory(),
    )
    .requiredOption("--reason <text>", "why")
    .action(
      (
        id: string,
        words: string,
        options: Signed & { verdict: "supported"; seen?: number },
        command: Command,
      ) => {
        const context = contextOf(command);
        const signature = signatureOf(options);
        return withClient(context, ["gatekeeper"], async (client) => {
          const { result } = await client.call(GetRun, { id });
          if (!result) throw invalid(`Run ${id} has no result yet.`);
          const named = findingNamed(words, [...result.findings, ...result.rejected]);
          show(
            context,
            await client.call(Overrule, {
              id,
              ...named,
              verdict: options.verdict,
              version: options.seen,
              ...signature,
            }),
            renderResult,
          );
        });
      },
    );
}

function findingNamed(words: string, findings: readonly Finding[]) {
  if (findings.some(({ id }) => id === words)) return { finding: words };
  const claims = [...new Set(findings.map(({ claim }) => claim))];
  const [claim, ...others] = claims.includes(words)
    ? [words]
    : claims.filter((c) => c.toLowerCase().includes(words.toLowerCase()));
  if (claim === undefined)
    throw invalid(`No finding of this run has the id or the words "${words}".`);
  if (others.length > 0)
    throw invalid(`${others.length + 1} claims have the words "${words}". Give more of them.`);
  return { claim };
}
