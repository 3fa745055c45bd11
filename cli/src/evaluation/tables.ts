import { join } from "node:path";
import type { Command } from "commander";
import pLimit from "p-limit";
import { Role, type Result } from "#contracts";
import { newId, oneLine } from "#runtime";
import { batchClient, show, withClient, type Context, type ContextOf } from "../command.ts";
import { listDocuments } from "../files/documents.ts";
import { uploadScope } from "../files/upload.ts";
import { describeRetrieval, Searcher } from "../searcher.ts";
import { note } from "../terminal.ts";
import { readCellQuestions } from "./data-set.ts";
import { meanOf } from "./measures.ts";
import { inOwnTenant, renderFigures } from "./running.ts";

const CONCURRENT_RUNS = 8;

interface Options {
  readonly questions?: string;
  readonly together?: boolean;
}

export function addTables(parent: Command, contextOf: ContextOf): void {
  parent
    .command("tables")
    .description("score extractive answers from tables: the right cell, a wrong one, or none")
    .argument("<dir>", "a folder of documents, with questions.jsonl")
    .option("--questions <file>", "other questions for these documents")
    .option("--together", "ask each question of all the documents, and not only of its own")
    .action((folder: string, options: Options, command: Command) =>
      evaluate(inOwnTenant(contextOf(command), command), folder, options),
    );
}

/** The first cell that an answer gives decides. A value must be as printed, but for its spaces. */
function outcomeOf({ findings }: Result, answer: string | null) {
  const given = findings.flatMap(({ evidence }) => evidence).find(({ cell }) => cell)?.cell?.value;
  if (given === undefined) return { outcome: "none" } as const;
  const isRight = answer !== null && oneLine(given) === oneLine(answer);
  return { outcome: isRight ? "right" : "wrong", given } as const;
}

async function evaluate(context: Context, folder: string, options: Options): Promise<void> {
  const cases = await readCellQuestions(options.questions ?? join(folder, "questions.jsonl"));
  const names = [...new Set(cases.map(({ file }) => file))];
  const files = await Promise.all(names.map((name) => listDocuments([join(folder, name)])));
  await withClient(context, Role.options, async (_, { bus }) => {
    const client = batchClient(context, bus);
    const scopes = new Map<string, string[]>();
    for (const [at, name] of names.entries()) {
      scopes.set(name, await uploadScope(client, files[at] ?? []));
    }
    const all = [...scopes.values()].flat();
    const { gaps, retrieval } = await new Searcher(client, all).index();
    for (const { source, reason } of gaps) note(`${source}: ${reason}`);
    note(describeRetrieval(retrieval));

    const runs = await pLimit(CONCURRENT_RUNS).map(
      cases,
      async ({ id, file, question, answer }) => {
        const documentSets = options.together ? all : scopes.get(file);
        const result = await client.ask({
          id: newId(),
          question,
          documentSets,
          mode: "extractive",
        });
        return { id, answer, ...outcomeOf(result, answer) };
      },
    );
    for (const { id, answer, outcome, given = "no cell" } of runs) {
      if (outcome === "wrong" || (outcome === "none" && answer !== null)) {
        note(`  ${id}: gave ${given}, and wanted ${answer ?? "no cell"}`);
      }
    }
    const answerable = runs.filter(({ answer }) => answer !== null);
    const shareOf = (some: typeof runs, wanted: string) =>
      meanOf(some, ({ outcome }) => outcome === wanted);
    const figures = {
      set: folder,
      questions: cases.length,
      rightCell: shareOf(answerable, "right"),
      wrongCell: shareOf(answerable, "wrong"),
      noCell: shareOf(answerable, "none"),
      unanswerableWithCell: shareOf(
        runs.filter(({ answer }) => answer === null),
        "wrong",
      ),
    };
    show(context, { ...figures, retrieval }, () => renderFigures(figures));
  });
}
