import type { BatchRequest } from "#contracts";
import { api, type Row } from "../api.ts";
import { newId } from "../attempts.ts";
import { t } from "../words/index.ts";

const MAX_QUESTIONS = 2_000;
/** So many of the longest questions fit in one request. */
const ROWS_AT_ONCE = 50;
const FILLABLE = /\.(?:xlsx|xlsm|docx|csv|tsv)$/i;
const TITLE_CHARS = 200;

/** The id is chosen when the file is read, so confirming twice starts one batch. */
export interface Picked {
  readonly id: string;
  readonly file: File;
  readonly rows: readonly Row[];
}

export const isFillable = ({ name }: File) => FILLABLE.test(name);

export async function pickedFrom(file: File): Promise<Picked> {
  const { questions } = await api.readChecklist(file);
  if (questions.length > MAX_QUESTIONS)
    throw new Error(t.checklist.tooLong(questions.length, MAX_QUESTIONS));
  return { id: newId(), file, rows: questions };
}

export async function startChecklist({ id, file, rows }: Picked, settings: BatchRequest) {
  const source = file.name;
  const kept = isFillable(file) && (await api.addFile(file, { name: source, unlisted: true }));
  const parts = [];
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE)
    parts.push((await api.addPart(id, rows.slice(at, at + ROWS_AT_ONCE))).part);
  const title = source.slice(0, TITLE_CHARS).toWellFormed();
  await api.submitBatch({
    ...settings,
    id,
    title,
    parts,
    ...(kept && { workbook: { set: kept.set, source } }),
  });
}
