// Short answers, scored against a questionnaire whose answers are known.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Option, type Command } from "commander";
import { RunMode, SERVICES } from "#contracts";
import { newId } from "#runtime";
import { askBatch } from "../asking.ts";
import { show, withClient, type Context, type ContextOf } from "../command.ts";
import { listDocuments } from "../files/documents.ts";
import { uploadScope } from "../files/upload.ts";
import { announceLocalModel, requireProvider } from "../following.ts";
import { Searcher } from "../searcher.ts";
import { note, printJson } from "../terminal.ts";
import { readKnownAnswers } from "./data-set.ts";
import { inOwnTenant, renderFigures } from "./running.ts";
import { isRight, shortMeasures, type Answered } from "./short-measures.ts";

interface QuestionnaireOptions {
  readonly questions?: string;
  readonly mode: RunMode;
  readonly rows?: boolean;
}

export function addQuestionnaire(parent: Command, contextOf: ContextOf): void {
  parent
    .command("questionnaire")
    .description("score short answers, and how well `review` marks the wrong ones")
    .argument("<dir>", "a folder with questions.jsonl, and corpus/ or corpus.jsonl")
    .option("--questions <file>", "other questions for this corpus, such as a translation")
    .addOption(
      new Option("--mode <mode>", "agent costs money").choices(RunMode.options).default("local"),
    )
    .option("--rows", "first print each row's result as JSON, with `right`")
    .action((folder: string, options: QuestionnaireOptions, command: Command) =>
      scoreQuestionnaire(inOwnTenant(contextOf(command), command), folder, options),
    );
}

async function scoreQuestionnaire(context: Context, folder: string, options: QuestionnaireOptions) {
  const { mode } = options;
  const known = await readKnownAnswers(options.questions ?? join(folder, "questions.jsonl"));
  const corpus = join(folder, existsSync(join(folder, "corpus")) ? "corpus" : "corpus.jsonl");
  const files = await listDocuments([corpus]);
  await withClient(context, SERVICES, async (client, { bus }) => {
    if (mode === "local") await announceLocalModel(context.settings, client);
    if (mode === "agent") note(`Text is sent to ${(await requireProvider(client)).provider}.`);
    const documentSets = await uploadScope(client, files);
    const { documents } = await new Searcher(client, documentSets).index();

    const startedAt = performance.now();
    const rows = known.map(({ id, question }) => ({ ref: id, question }));
    // An answer that was reused would measure an earlier run.
    const request = { id: newId(), title: folder, mode, memory: false, documentSets, rows };
    const answered: Answered[] = [];
    for await (const { result } of askBatch({ context, client, bus }, request, false)) {
      const row = { ...(known[answered.length] as Omit<Answered, "result">), result };
      if (options.rows) printJson({ right: isRight(row), ...result });
      answered.push(row);
    }
    const secondsEach = Number(((performance.now() - startedAt) / 1_000 / rows.length).toFixed(1));
    const failed = answered.find(({ result }) => result.status === "failed")?.result;
    if (failed) note(`Row ${failed.ref} failed: ${failed.gaps[0]?.reason}`);
    const figures = { set: folder, mode, documents, ...shortMeasures(answered), secondsEach };
    show(context, figures, () => renderFigures(figures));
  });
}
