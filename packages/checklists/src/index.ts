// Files of questions: plain lists, JSON Lines, and questionnaires laid out as tables.
import { extname } from "node:path";
import { z } from "zod";
import { Row } from "#contracts";
import { invalid, parseInput, parseJson } from "#runtime";
import { textOf } from "./formats/text.ts";
import { rankOf } from "./headers.ts";
import { isOfficeFile, readQuestionnaire } from "./questionnaire.ts";

export type { LayoutChoices } from "./layout.ts";
export { fillQuestionnaire, readQuestionnaire, type Filling } from "./questionnaire.ts";
export { typedAnswersIn } from "./typed-answers.ts";
export type { Row };

const Entry = Row.pick({ question: true, answerType: true, choices: true })
  .extend({ id: z.union([Row.shape.ref, z.number().transform(String), z.null()]).optional() })
  .transform(({ id, ...asked }): Row => ({ ...asked, ref: id || undefined }));

/** The questions of a checklist. `path` gives its format, and names it in errors. */
export function parseQuestions(bytes: Buffer, path: string): Row[] {
  const rows = rowsIn(bytes, path);
  if (rows.length === 0) throw invalid(`${path} has no questions.`);
  return rows;
}

const isHeader = (cells: readonly string[]) =>
  cells.some((cell) => rankOf(cell, "question") === 0) && !/[?{]/.test(cells.join());

function rowsIn(bytes: Buffer, path: string): Row[] {
  const kind = extname(path).toLowerCase();
  const ofTables = () => readQuestionnaire(bytes, path).questions.map(({ asked }) => asked);
  if (isOfficeFile(path)) return ofTables();
  const { text } = textOf(bytes, path, kind === ".csv");
  if (!text.trim()) return [];
  if (kind === ".csv" || kind === ".tsv") return ofTables();
  if (/^\s*\[\s*[{"]/.test(text)) {
    throw invalid(
      `${path} is a JSON list. Write JSON Lines instead: one {"id", "question"} a line.`,
    );
  }
  const lines = text.split(/\r\n?|\n/);
  const isJson = kind === ".jsonl" || kind === ".ndjson" || text.trimStart().startsWith("{");
  // Excel saves "Unicode text" as a table with tabs, and names it .txt.
  const isTable = lines.some(
    (line) => /[\t,;]/.test(line.trim()) && isHeader(line.split(/[\t,;]/)),
  );
  if (isTable && !isJson) return ofTables();
  // Whatever is above a header is a title, unless it asks something.
  const header = lines.findIndex((line) => isHeader([line]));
  const titled = lines.slice(0, Math.max(0, header)).some((line) => line.includes("?"))
    ? -1
    : header;
  return lines.flatMap((line, index) => {
    if (!line.trim() || index <= titled || isHeader([line])) return [];
    const where = `line ${index + 1} of ${path}`;
    return isJson ? parseJson(Entry, line, where) : parseInput(Entry, { question: line }, where);
  });
}
