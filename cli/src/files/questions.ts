import { readFile } from "node:fs/promises";
import { parseQuestions, type Row } from "#checklists";
import { cannotRead } from "./documents.ts";

export type { Row };

export async function readQuestions(path: string): Promise<Row[]> {
  const bytes = await readFile(path).catch(cannotRead(path));
  return parseQuestions(bytes, path);
}
