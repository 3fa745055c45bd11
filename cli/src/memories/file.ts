import { readFile, stat } from "node:fs/promises";
import { ImportedMemory, MEMORY_LIMITS } from "#contracts";
import { decodeText, invalid, parseJson } from "#runtime";
import { z } from "zod";
import { cannotRead } from "../files/documents.ts";

const FILE_MIB = 400;
const BATCH_BYTES = 700_000;

/** Many tools write null for a field that has no value, and a space between a date and its time. */
function tidied(row: unknown): unknown {
  if (!row || typeof row !== "object" || Array.isArray(row)) return row;
  const fields = Object.entries<unknown>(row as Record<string, unknown>).filter(
    ([, value]) => value !== null,
  );
  return Object.fromEntries(
    fields.map(([name, value]) => [
      name,
      name.endsWith("At") && typeof value === "string" ? value.replace(" ", "T") : value,
    ]),
  );
}

/** Strict, since a misspelt `user` would make a private memory shared. */
const Row = z.preprocess(tidied, ImportedMemory.strict());

/** The whole file is checked first, so that a bad line imports nothing. */
export async function readMemories(path: string): Promise<ImportedMemory[]> {
  const unreadable = cannotRead(path);
  if ((await stat(path).catch(unreadable)).size > FILE_MIB * 2 ** 20) {
    throw invalid(`${path} is over the limit of ${FILE_MIB} MiB. Split it between lines.`);
  }
  const text = decodeText(await readFile(path).catch(unreadable));
  if (/^\s*(?:\[|\{\s*\n)/.test(text)) {
    throw invalid(`${path} is not JSON Lines. Write one memory a line, as \`memory export\` does.`);
  }
  return text.split("\n").flatMap((line, index) => {
    const where = `line ${index + 1} of ${path}`;
    if (line.includes("\uFFFD"))
      throw invalid(`Invalid ${where}: it is not UTF-8. Save the file as UTF-8.`);
    return line.trim() ? parseJson(Row, line, where) : [];
  });
}

/** Each fits in one message. */
export function* batchesOf(rows: readonly ImportedMemory[]): Generator<ImportedMemory[]> {
  let [batch, bytes] = [new Array<ImportedMemory>(), 0];
  for (const row of rows) {
    const size = Buffer.byteLength(JSON.stringify(row));
    if (
      batch.length === MEMORY_LIMITS.itemsPerCall ||
      (batch.length > 0 && bytes + size > BATCH_BYTES)
    ) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(row);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

/** The character that stands for bad bytes is escaped, so that an import can tell it from them. */
export const lineOf = (row: ImportedMemory) => JSON.stringify(row).replaceAll("\uFFFD", "\\ufffd");
