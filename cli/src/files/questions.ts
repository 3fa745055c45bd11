import { readFile } from "node:fs/promises";
import { parseQuestions, type Row } from "#checklists";
import { invalid } from "#runtime";
import { causeOf } from "./documents.ts";

export type { Row };

export async function readQuestions(path: string): Promise<Row[]> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw invalid(`Cannot read ${path}: ${causeOf(error)}.`);
  });
  return parseQuestions(bytes, path);
}
