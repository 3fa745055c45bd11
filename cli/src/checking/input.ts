import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { formatOf } from "#contracts";
import { decodeText, invalid } from "#runtime";
import { cannotRead } from "../files/documents.ts";
import { readClaims, type ClaimsFile } from "./claims-file.ts";
import { resolveLinks, type LinkedFile } from "./linked-files.ts";

const MAX_MIB = { report: 4, claims: 256 };

export interface Input extends ClaimsFile {
  readonly path: string;
  readonly files: readonly LinkedFile[];
}

export async function claimsInput(path: string): Promise<Input> {
  // A model often hands over its JSON in a code fence.
  const text = (await textOf(path, MAX_MIB.claims)).replace(/^```\w*$/gm, "");
  return { path, files: [], ...readClaims(text, path) };
}

export async function reportInput(path: string, elsewhere: boolean): Promise<Input> {
  if (/\.(jsonl?|ndjson)$/i.test(path)) throw invalid(`For claims as JSON, use --claims ${path}.`);
  if (!["markdown", "text"].includes(formatOf(path) ?? "")) {
    throw invalid(`A report must be Markdown or text. Convert ${path}, with pandoc for example.`);
  }
  // The Markdown parser would slow the start of every other command.
  const { claimsOfReport } = await import("./report.ts");
  const claims = claimsOfReport(stripVTControlCharacters(await textOf(path, MAX_MIB.report)));
  if (claims.length === 0) throw invalid(`${path} has no claims.`);
  return { path, asked: {}, ...(await resolveLinks(claims, path, elsewhere)) };
}

/** It counts as it reads, since standard input and a pipe have no size to ask for. */
async function bytesOf(path: string, maxMib: number): Promise<Buffer> {
  const stream: AsyncIterable<Buffer> = path === "-" ? process.stdin : createReadStream(path);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > maxMib * 2 ** 20) throw new Error(`it is over ${maxMib} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function textOf(path: string, maxMib: number): Promise<string> {
  const bytes = await bytesOf(path, maxMib).catch(cannotRead(path));
  const text = decodeText(bytes);
  // Valid UTF-8 may hold U+FFFD itself, as text copied from the web often does.
  const garbled = isUtf8(bytes) ? text.indexOf("\0") : text.search(/[\0\uFFFD]/);
  if (garbled < 0) return text;
  const line = text.slice(0, garbled).split("\n").length;
  throw invalid(`Line ${line} of ${path} is not UTF-8 text. Save the file as UTF-8.`);
}
