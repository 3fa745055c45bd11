import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { basename, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Client } from "#client";
import { formatOf, LIMITS } from "#contracts";
import { decodeText, invalid } from "#runtime";
import { cannotRead } from "../files/documents.ts";
import { readClaims, type ClaimsFile } from "./claims-file.ts";
import { resolveLinks, type LinkedFile } from "./linked-files.ts";
import type { Text } from "./texts-file.ts";

const MAX_MIB = { report: 4, claims: 256 };
/** The library's text does not mark headings. One is a short paragraph with no stop or citation. */
const TITLE =
  /(?<=^|\n\n)(?![-|]|\d+[.)] )[^\n[\]/:]{0,80}[^\n\s.:;!)\]"”»](?<!\.\w{2,4})(?=\n\n)/g;

export interface Input extends ClaimsFile {
  readonly path: string;
  readonly files: readonly LinkedFile[];
  /** The texts whose claims `rows` are, when the verdicts are wanted text by text. */
  readonly texts?: readonly Text[];
}

export async function claimsInput(path: string): Promise<Input> {
  // A model often hands over its JSON in a code fence.
  const text = (await textOf(path, MAX_MIB.claims)).replace(/^```\w*$/gm, "");
  return { path, files: [], ...readClaims(text, path) };
}

export async function textsInput(path: string): Promise<Input> {
  // The Markdown parser would slow the start of every other command.
  const { readTexts } = await import("./texts-file.ts");
  const { texts, asked } = readTexts(await textOf(path, MAX_MIB.claims), path);
  return { path, files: [], asked, texts, rows: texts.flatMap(({ rows }) => rows) };
}

export const isWordFile = (path: string) => /\.(doc[xm]|odt)$/i.test(path);

/** Reads the file now. The library makes text of it, once there is a client. */
export async function wordReport(path: string, elsewhere: boolean) {
  const bytes = await bytesOf(path, LIMITS.fileBytes / 2 ** 20).catch(cannotRead(path));
  return async (client: Client, user?: string): Promise<Input> => {
    async function* alone() {
      yield { name: basename(path), origin: resolve(path), bytes };
    }
    const { sets, reports } = await client.addDocuments(alone(), { unlisted: true, user });
    const [report] = reports;
    // Claims in a part that was not read would go unchecked, and the report would pass.
    if (report?.status !== "read") throw invalid(`Cannot read all of ${path}: ${report?.reason}`);
    const { text } = await client.showDocument({ source: report.source, set: sets[0] });
    return inputOfReport(text.replace(TITLE, "# $&"), path, elsewhere);
  };
}

export async function reportInput(path: string, elsewhere: boolean): Promise<Input> {
  if (/\.(jsonl?|ndjson)$/i.test(path)) throw invalid(`For claims as JSON, use --claims ${path}.`);
  if (!["markdown", "text"].includes(formatOf(path) ?? "")) {
    throw invalid(
      `A report must be Markdown, text or Word. Convert ${path}, with pandoc for example.`,
    );
  }
  const text = stripVTControlCharacters(await textOf(path, MAX_MIB.report));
  return inputOfReport(text, path, elsewhere);
}

async function inputOfReport(text: string, path: string, elsewhere: boolean): Promise<Input> {
  const { claimsOfReport } = await import("#claims");
  const claims = claimsOfReport(text);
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
