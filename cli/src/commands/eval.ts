import type { Command } from "commander";
import pLimit from "p-limit";
import type { Client } from "#client";
import { MAX_HITS, Role, type Scope } from "#contracts";
import { invalid, newId } from "#runtime";
import { batchClient, show, withClient, type Context, type ContextOf } from "../command.ts";
import { addClaims } from "../evaluation/claims.ts";
import { readDataSet, type Case, type DataSet } from "../evaluation/data-set.ts";
import { inOwnTenant, renderFigures } from "../evaluation/running.ts";
import { answerMeasures, retrievalMeasures } from "../evaluation/measures.ts";
import { addQuestionnaire } from "../evaluation/questionnaire.ts";
import { addTables } from "../evaluation/tables.ts";
import { listDocuments } from "../files/documents.ts";
import { uploadScope } from "../files/upload.ts";
import { describeRetrieval, Searcher } from "../searcher.ts";
import { note } from "../terminal.ts";

const CONCURRENT_RUNS = 16;
const PROGRESS_EVERY = 25;

interface Bench {
  readonly set: DataSet;
  readonly client: Client;
  readonly scope: Scope;
  readonly searcher: Searcher;
}

interface Evaluation {
  readonly description: string;
  readonly roles: readonly Role[];
  casesOf(set: DataSet): readonly Case[];
  measure(cases: readonly Case[], bench: Bench, tick: () => void): Promise<object>;
}

const EVALUATIONS: Record<string, Evaluation> = {
  retrieval: {
    description: "score search by recall@5 and nDCG@10",
    roles: ["library"],
    casesOf: ({ cases }) => cases.filter(({ relevant }) => relevant.length > 0),
    async measure(cases, { searcher }, tick) {
      const searches = cases.map(async ({ question, relevant }) => {
        const { hits } = await searcher.search(question, MAX_HITS).finally(tick);
        return { relevant, sources: hits.map(({ source }) => source) };
      });
      return retrievalMeasures(await Promise.all(searches));
    },
  },
  answers: {
    description: "score extractive answers by gold answers quoted and unanswerables refused",
    roles: Role.options,
    casesOf: ({ cases }) => cases,
    async measure(cases, { set, client, scope }, tick) {
      const runs = await pLimit(CONCURRENT_RUNS).map(cases, async (one) => {
        const request = { id: newId(), question: one.question, documentSets: scope };
        const result = await client.ask({ ...request, mode: "extractive" }).finally(tick);
        return { ...one, result };
      });
      return answerMeasures(runs, set.texts);
    },
  },
};

export function addEval(program: Command, contextOf: ContextOf): void {
  const parent = program.command("eval").description("score Cotejo on labelled data");
  addClaims(parent, contextOf);
  addQuestionnaire(parent, contextOf);
  addTables(parent, contextOf);
  for (const [name, evaluation] of Object.entries(EVALUATIONS)) {
    parent
      .command(name)
      .description(evaluation.description)
      .argument("<dir>", "a folder with corpus.jsonl and questions.jsonl")
      .option("--questions <file>", "other questions for this corpus, such as a translation")
      .action(async (folder: string, options: { questions?: string }, command: Command) => {
        const context = inOwnTenant(contextOf(command), command);
        const set = await readDataSet(folder, options.questions);
        await evaluate(context, evaluation, set, folder);
      });
  }
}

async function evaluate(context: Context, evaluation: Evaluation, set: DataSet, name: string) {
  const cases = evaluation.casesOf(set);
  if (cases.length === 0) throw invalid("No question has a relevant document to find.");
  const files = await listDocuments([set.corpusPath]);
  await withClient(context, evaluation.roles, async (_, { bus }) => {
    const client = batchClient(context, bus);
    const scope = await uploadScope(client, files);
    const searcher = new Searcher(client, scope);
    const { documents, gaps, retrieval } = await searcher.index();
    for (const { reason } of gaps) note(`${set.corpusPath}: ${reason}`);
    if (documents < set.texts.size) {
      throw invalid(`Only ${documents} of the corpus's ${set.texts.size} rows could be read.`);
    }
    note(describeRetrieval(retrieval));

    let done = 0;
    const tick = () => {
      if (++done % PROGRESS_EVERY === 0) note(`  ${done}/${cases.length}`);
    };
    const startedAt = performance.now();
    const measures = await evaluation.measure(cases, { set, client, scope, searcher }, tick);
    const seconds = Number(((performance.now() - startedAt) / 1_000).toFixed(1));
    const figures = { set: name, documents, questions: cases.length, ...measures, seconds };
    show(context, { ...figures, retrieval }, () => renderFigures(figures));
  });
}
