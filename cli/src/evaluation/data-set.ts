import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { Question } from "#contracts";
import { decodeText, invalid, parseJson, sha256 } from "#runtime";
import { cannotRead } from "../files/documents.ts";

export const Id = z
  .union([z.string().min(1), z.number()], "must be text or a number")
  .transform(String);
export const CorpusRow = z.object({ id: Id, text: z.string("must be text") });
const Case = z.object({
  id: Id,
  question: Question,
  answers: z.array(z.string().min(1)).default([]),
  relevant: z.array(Id, "must list corpus ids, or be empty if the question is unanswerable"),
});
export type Case = z.infer<typeof Case>;

export interface DataSet {
  readonly corpusPath: string;
  /** The text of each corpus id. */
  readonly texts: ReadonlyMap<string, string>;
  readonly cases: readonly Case[];
}

/** Refuses a set that would give a wrong figure, such as one whose labels name no document. */
export async function readDataSet(folder: string, questionsPath?: string): Promise<DataSet> {
  const corpusPath = join(folder, "corpus.jsonl");
  const corpus = await readRows(CorpusRow, corpusPath);
  const cases = await readRows(Case, questionsPath ?? join(folder, "questions.jsonl"));
  const texts = new Map(corpus.map(({ id, text }) => [id, text]));
  for (const { id, relevant } of cases) {
    const unknown = relevant.find((one) => !texts.has(one));
    if (unknown) throw invalid(`Question ${id} names ${unknown}, which is not in ${corpusPath}.`);
  }
  return { corpusPath, texts, cases };
}

const CellQuestion = z.object({
  id: Id,
  file: z.string("must name a file of the folder").min(1),
  question: Question,
  answer: z.string("must be the cell as printed, or null if no cell answers").nullable(),
});

export const readCellQuestions = (path: string) => readRows(CellQuestion, path);

const KnownAnswer = z
  .object({
    id: Id,
    question: Question,
    answer: z.string().trim().min(1).nullish(),
    answers: z.array(z.string().min(1)).optional(),
  })
  .refine(
    ({ answer, answers }) => answer !== undefined || answers,
    'needs its "answer", which is "unknown" if the documents do not say',
  )
  .transform(({ id, question, answer, answers }) => ({
    id,
    question,
    answers: answers ?? (answer && answer !== "unknown" ? [answer] : []),
  }));
export type KnownAnswer = z.infer<typeof KnownAnswer>;

export const readKnownAnswers = (path: string) => readRows(KnownAnswer, path);

export const HALVES = ["fit", "test"] as const;

/** The critic's weights were fitted on one half of each set, so only the other half tests them. */
export const halfOf = ({ id }: { id: string }) => HALVES[parseInt(sha256(id).slice(0, 2), 16) % 2];

export async function readRows<Row extends { id: string }>(schema: z.ZodType<Row>, path: string) {
  const bytes = await readFile(path).catch(cannotRead(path));
  const rows = new Map<string, Row>();
  for (const [index, line] of decodeText(bytes).split("\n").entries()) {
    if (!line.trim()) continue;
    const where = `line ${index + 1} of ${path}`;
    const row = parseJson(schema, line, `row on ${where}`);
    if (rows.has(row.id)) throw invalid(`The id ${row.id} is used again on ${where}.`);
    rows.set(row.id, row);
  }
  if (rows.size === 0) throw invalid(`${path} has no rows.`);
  return [...rows.values()];
}
