import { readFile } from "node:fs/promises";
import { basename, extname, resolve } from "node:path";
import { Option, type Command } from "commander";
import type { LayoutChoices } from "#checklists";
import { GetMode, SERVICES, type Result, type RunMode } from "#contracts";
import { clip, invalid, newId, oneLine, plural } from "#runtime";
import { docsOption, parseCount, parseDollars, parseId, userOption } from "../arguments.ts";
import { askBatch } from "../asking.ts";
import { commandLine, withClient, type ContextOf } from "../command.ts";
import { cannotRead, listDocuments } from "../files/documents.ts";
import { checkOutput, writeOutput } from "../files/output.ts";
import { scopeOf } from "../files/upload.ts";
import { exitWith } from "../following.ts";
import { markChanged } from "../outdated.ts";
import { note, printJson } from "../terminal.ts";
import { announce, reviewLimit } from "./ask.ts";
import { collectionOption } from "./docs.ts";

interface FillOptions extends LayoutChoices {
  output: string;
  clean?: string;
  docs?: string[];
  collection?: string;
  mode?: RunMode;
  id?: string;
  budget?: number;
  totalBudget?: number;
  user?: string;
  memory: boolean;
  dryRun?: boolean;
}

async function checkOutputs(input: string, outputs: readonly string[]): Promise<void> {
  for (const [index, output] of outputs.entries()) {
    await checkOutput(output, input, ...outputs.slice(0, index));
    if (extname(output).toLowerCase() !== extname(input).toLowerCase())
      throw invalid(`${output} must end in ${extname(input)}, since it is a copy of ${input}.`);
  }
}

function renderRow({ ref, question, short, status }: Result): string {
  const answer = short ? (short.value ?? "not stated") : status;
  const asked = [ref, clip(oneLine(question), 90)].filter(Boolean).join("  ");
  return `${asked}  →  ${oneLine(answer)}${short?.review ? " (review)" : ""}`;
}

async function fill(path: string, options: FillOptions, command: Command, contextOf: ContextOf) {
  const context = contextOf(command);
  const { output, clean, id = newId(), user } = options;
  const { sheet, headerRow, questionColumn, answerColumn, commentColumn } = options;
  const choices = { sheet, headerRow, questionColumn, answerColumn, commentColumn };
  const { fillQuestionnaire, readQuestionnaire } = await import("#checklists");
  const bytes = await readFile(path).catch(cannotRead(path));
  await checkOutputs(path, clean ? [output, clean] : [output]);
  const { questions, found, doubt } = readQuestionnaire(bytes, path, choices);
  if (doubt) throw invalid(doubt);
  for (const line of found) note(line);
  const rows = questions.filter(({ typed }) => !typed.answer).map(({ asked }) => asked);
  if (rows.length === 0) throw invalid(`${path} has no question that is still to be answered.`);
  if (options.dryRun) return;

  // A questionnaire that lies among the documents would otherwise be its own evidence.
  const own = [path, output, clean ?? output].map((file) => resolve(file));
  const listed = options.docs && (await listDocuments(options.docs));
  const files = listed?.filter((file) => !own.includes(file.origin));
  const results = await withClient(context, SERVICES, async (client, { bus }) => {
    const documentSets = await scopeOf(client, files, options.collection);
    const hasProvider = (await client.call(GetMode, {})).mode === "agent";
    const wanted = { ...options, mode: options.mode ?? (hasProvider ? "agent" : "local") } as const;
    // Kept beside the batch, so that the console can give it back filled in.
    const source = basename(path);
    const kept = await client.addDocuments([{ name: source, origin: source, bytes }], {
      unlisted: true,
      user,
    });
    const request = {
      id,
      rows,
      user,
      documentSets,
      title: source,
      workbook: { set: kept.sets[0] ?? "", source, layout: choices },
      mode: await announce(context, client, wanted, rows.length),
      budgetUsd: options.budget,
      totalBudgetUsd: options.totalBudget,
      limits: reviewLimit(),
      memory: options.memory ? undefined : false,
    };
    const ended: Result[] = [];
    for await (const { result } of askBatch({ context, client, bus }, request, id === options.id)) {
      ended.push(result);
      if (context.json) printJson(result);
      else note(renderRow(result));
      exitWith(result);
    }
    return markChanged(bus, context.tenant, ended);
  });

  const filled = fillQuestionnaire(bytes, path, results, choices);
  await writeOutput(output, filled.bytes);
  const answered = filled.entries.filter(({ answer }) => answer).length;
  const review = filled.entries.filter((entry) => entry.review).length;
  note(
    `Wrote ${output}: ${answered} of ${plural(rows.length, "row")} answered, ${review} marked for review.`,
  );
  if (clean) {
    const copy = fillQuestionnaire(bytes, path, results, { ...choices, clean: true });
    await writeOutput(clean, copy.bytes);
    note(
      `Wrote ${clean}, without the marks.${review > 0 ? " Read the marked rows before you send it." : ""}`,
    );
  }
  note(
    `This is batch ${id}. After the documents change: ${commandLine(context, `runs rerun ${id}`)}`,
  );
}

export function withLayoutOptions(command: Command): Command {
  const column = (what: string) => `the column of ${what}, by its letter or its header`;
  return command
    .option(
      "--sheet <name>",
      "only this sheet or table; repeat for more",
      (name, all?: string[]) => [...(all ?? []), name],
    )
    .option("--header-row <n>", "the row that has the headers", parseCount)
    .option("--question-column <column>", column("questions"))
    .option("--answer-column <column>", column("answers"))
    .option("--comment-column <column>", column("comments"));
}

export function addFill(program: Command, contextOf: ContextOf): void {
  withLayoutOptions(program.command("fill"))
    .description("fill in a questionnaire from your documents")
    .argument("<file>", "an XLSX workbook, a CSV file, or a DOCX file with tables")
    .requiredOption("-o, --output <file>", "the filled copy, with the rows to review marked")
    .option("--clean <file>", "also write the customer's copy, without the marks")
    .addOption(docsOption("answer from"))
    .addOption(collectionOption("a collection to answer from"))
    .addOption(
      new Option("--mode <mode>", "default: agent if a model is set up, and else local").choices([
        "agent",
        "local",
        "extractive",
      ]),
    )
    .option("--id <id>", "the batch's id; the same command again attaches to it", parseId)
    .option("--budget <usd>", "the most that each row may cost", parseDollars)
    .option("--total-budget <usd>", "the most that all rows may cost together", parseDollars)
    .option("--dry-run", "only say what was found in the file")
    .addOption(userOption("who asks, for their own memories and preferences"))
    .option("--no-memory", "recall, reuse and remember nothing")
    .action((path: string, options: FillOptions, command: Command) =>
      fill(path, options, command, contextOf),
    );
}
