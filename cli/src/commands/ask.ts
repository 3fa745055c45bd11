import { basename } from "node:path";
import { Option, type Command } from "commander";
import type { Client } from "#client";
import {
  AnswerType,
  GetBudget,
  GetMode,
  GetWebProvider,
  RunMode,
  ResearchRequest,
  SERVICES,
  Strategy,
  type RunAllowances,
  type Scope,
} from "#contracts";
import { invalid, newId, parseInput } from "#runtime";
import { withModelsLoading } from "#settings/library";
import { SEARCH_PRICES_USD } from "#web";
import { docsOption, parseDollars, parseId, parseLimit, rowsOf, userOption } from "../arguments.ts";
import { askBatch, askOne, printRow } from "../asking.ts";
import { commandLine, withClient, type Context, type ContextOf } from "../command.ts";
import { listDocuments } from "../files/documents.ts";
import { scopeOf } from "../files/upload.ts";
import { announceLocalModel, requireProvider } from "../following.ts";
import { renderRows } from "../grid.ts";
import { dollars } from "../render.ts";
import { isUp } from "../stack/attach.ts";
import { note, print } from "../terminal.ts";
import { collectionOption } from "./docs.ts";

/** With nobody at a terminal, a paused run would otherwise hold a script up until its deadline. */
export const reviewLimit = () => (process.stderr.isTTY ? undefined : { reviewSeconds: 30 });

interface AskOptions {
  questions?: string;
  docs?: string[];
  collection?: string;
  eachDoc?: boolean;
  web?: boolean;
  budget?: number;
  totalBudget?: number;
  mode?: RunMode;
  id?: string;
  label?: string;
  max?: RunAllowances;
  strategy?: Strategy;
  answerType?: AnswerType;
  choice?: string[];
  follow?: string;
  user?: string;
  memory: boolean;
}

export function addAsk(program: Command, contextOf: ContextOf): void {
  program
    .command("ask")
    .description("answer a question, or a file of questions")
    .argument("[question]")
    .option("--questions <file>", "text with a question a line, CSV, XLSX or JSON Lines")
    .addOption(docsOption("answer from"))
    .addOption(collectionOption("a collection to answer from"))
    .addOption(
      new Option("--each-doc", "put the question to each document in turn").conflicts("web"),
    )
    .option("--web", "also search the web")
    .option("--budget <usd>", "the most that each question may cost", parseDollars)
    .option(
      "--total-budget <usd>",
      "the most that all the questions may cost together",
      parseDollars,
    )
    .option(
      "--max <name=value>",
      "lower another limit: tokens, modelCalls, toolCalls.TOOL, seconds, cycles, effort, findings, reviewSeconds",
      parseLimit,
    )
    .addOption(
      new Option(
        "--mode <mode>",
        "local answers with a model on this machine (default: agent if a provider is set up)",
      ).choices(RunMode.options),
    )
    .addOption(
      new Option("--strategy <name>", "for agent mode (default: the cheapest that fits)").choices(
        Strategy.options,
      ),
    )
    .addOption(
      new Option("--answer-type <type>", "of the short answer (default: inferred)").choices(
        AnswerType.options,
      ),
    )
    .option(
      "--choice <text>",
      "a value that the short answer may have; repeat it for each",
      (choice: string, earlier: string[] | undefined) => [...(earlier ?? []), choice],
    )
    .option("--follow <id>", "go on from a finished run, with its findings and documents", parseId)
    .addOption(userOption("who asks, for their own memories and preferences"))
    .option("--no-memory", "recall, reuse and remember nothing")
    .option(
      "--id <id>",
      "the run's or the batch's id; asking again with it gives the same one",
      parseId,
    )
    .option("--label <label>", "a category, by which stats can group", (label) =>
      parseInput(ResearchRequest.shape.label, label, "label"),
    )
    .action(async (question: string | undefined, options: AskOptions, command: Command) => {
      const context = contextOf(command);
      const {
        id = newId(),
        label,
        web,
        max,
        strategy,
        user,
        follow: follows,
        budget: budgetUsd,
      } = options;
      const memory = options.memory ? undefined : false;
      const isBatch = question === undefined || options.eachDoc;
      // Bad input is refused before any server starts.
      if (!isBatch && options.totalBudget !== undefined)
        throw invalid(
          "--total-budget is for --questions or --each-doc. One question takes --budget.",
        );
      const { answerType, choice } = options;
      const choices = parseInput(ResearchRequest.shape.choices, choice, "--choice");
      const rows = await rowsOf(question, options.questions);
      const files = options.docs && (await listDocuments(options.docs));
      const limits = (max ?? reviewLimit()) && { ...reviewLimit(), ...max };

      // With no stack up, the library will run here, and its models can load while mongod starts.
      const { settings } = context;
      const alone = !settings.natsUrl && !isUp("nats-server", settings.home);
      const starting = { ...context, settings: alone ? withModelsLoading(settings) : settings };

      await withClient(starting, SERVICES, async (client, { bus }) => {
        const documentSets = await scopeOf(client, files, options.collection);
        const scopes = options.eachDoc ? await gridOf(client, documentSets) : [{}];
        const mode = await announce(context, client, options, rows.length * scopes.length);
        const shared = { mode, web, budgetUsd, label, limits, strategy, follows, user, memory };
        const connection = { context, client, bus };
        const asked = rows.flatMap((row) =>
          scopes.map((scope) => ({ answerType, choices, ...row, ...scope })),
        );
        const whole = { ...shared, id, documentSets: options.eachDoc ? undefined : documentSets };
        if (!isBatch) return askOne(connection, { ...whole, question: "", ...asked[0] });
        const title = options.questions && basename(options.questions);
        const request = { ...whole, title, totalBudgetUsd: options.totalBudget, rows: asked };
        const cells = [];
        for await (const row of askBatch(connection, request, options.id !== undefined)) {
          printRow(context, row);
          if (options.eachDoc && !context.json)
            cells.push({ ...row.result, document: row.document });
        }
        if (cells.length > 0) print(renderRows(cells));
        note(`To export these: ${commandLine(context, `runs export --batch ${id}`)}`);
      });
    });
}

/** With --each-doc, each question is a row for each of these. */
async function gridOf(client: Client, documentSets: Scope) {
  const documents = await client.eachDocument(documentSets);
  if (documents.length === 0) throw invalid("--each-doc has no documents to ask.");
  return documents.map(({ source, set }) => ({ document: source, documentSets: [set] }));
}

/** Says where text will go and what it may cost, and returns the mode that was promised. */
export async function announce(
  { settings }: Context,
  client: Client,
  options: AskOptions,
  what: number | "report",
): Promise<RunMode> {
  const [stack, budget, web] = await Promise.all([
    client.call(GetMode, {}),
    client.call(GetBudget, {}),
    options.web && client.call(GetWebProvider, {}),
  ]);
  const mode = options.mode ?? stack.mode;
  const free = mode !== "agent" && !(web && SEARCH_PRICES_USD[web.provider] > 0);
  if (mode !== "agent" && options.strategy && options.strategy !== "direct")
    throw invalid(`--strategy ${options.strategy} needs agent mode, and so a model.`);
  if (mode !== "agent") {
    note(
      `Mode: ${mode}. No text is sent to a model provider${free ? ", and it costs nothing" : ""}.`,
    );
    if (mode === "local") await announceLocalModel(settings, client);
    if (settings.researcher && !options.mode)
      note("A model provider is set here, but the running researcher was started without one.");
  } else {
    if (!stack.provider) await requireProvider(client);
    note(`Mode: agent, with ${stack.model}. Questions and passages are sent to ${stack.provider}.`);
    if (stack.toolServers?.length)
      note(`The model may pass text to these MCP servers: ${stack.toolServers.join(", ")}.`);
    if (stack.decider)
      note(`Questions, findings and excerpts also go to ${stack.decider}, for advice.`);
  }
  if (web)
    note(
      `Web searches are sent to ${web.host} (${web.provider}), and the pages found are fetched.`,
    );
  if (free) return mode;

  const [runs, allowed] =
    what === "report" ? [1, budget.reportLimitUsd] : [what, budget.runLimitUsd];
  const each = Math.min(options.budget ?? Infinity, allowed ?? Infinity);
  const left = Math.max(0, budget.limitUsd - budget.spentUsd);
  const most = Math.min(each * runs, options.totalBudget ?? Infinity, left);
  note(
    `It can spend at most ${dollars(most)}${runs > 1 ? `, and ${dollars(each)} on one question` : ""}.`,
  );
  if (each < (options.budget ?? 0)) note("The tenant's policy allows a run less than --budget.");
  return mode;
}
