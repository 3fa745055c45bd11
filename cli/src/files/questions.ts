import { readFile } from "node:fs/promises";
import type { Row } from "#checklists";
import { cannotRead } from "./documents.ts";

export type { Row };

export async function readQuestions(path: string): Promise<Row[]> {
  const bytes = await readFile(path).catch(cannotRead(path));
  // Loaded only here, since its XML and encoding libraries would slow every other command's start.
  return (await import("#checklists")).parseQuestions(bytes, path);
}
