import pLimit from "p-limit";
import type { z } from "zod";
import { NoResponder } from "#bus";
import {
  AddDocuments,
  FindMissingDocuments,
  formatOf,
  GetReadingQueue,
  isCostly,
  LIMITS,
  UploadChunk,
  type AddedFile,
  type FileUpload,
  type ReplyOf,
  type RereadDocuments,
} from "#contracts";
import { isOutage, newId, sha256 } from "#runtime";
import type { Caller } from "./caller.ts";

const MESSAGE_BYTES = 800_000;
/** How much of the files is in memory at a time, give or take one. */
const GROUP_BYTES = 64 * 2 ** 20;
const CONCURRENT_CALLS = 2;
/** Short, so that a replica which died is noticed. A live one goes on with the file meanwhile. */
const ATTEMPT_MS = 20_000;
const READING_PATIENCE_MS = 5 * LIMITS.readingSeconds * 1_000;

interface Labels {
  name: string;
  origin: string;
  replaces?: string | undefined;
}

export type LocalFile = Labels & ({ bytes: Buffer } | { unread: string });
export type LocalFiles = AsyncIterable<LocalFile> | Iterable<LocalFile>;
type Sendable = Extract<LocalFile, { bytes: Buffer }>;

export interface AddOptions {
  readonly collection?: string | undefined;
  /** The files are in the sets, but do not join the library. */
  readonly unlisted?: boolean | undefined;
  /** Whose unlisted files they are, so that they can be erased with that user's runs. */
  readonly user?: string | undefined;
  /** A file that may be a new version of a document is left out, and reported with `candidates`. */
  readonly unlessAmbiguous?: boolean | undefined;
  /** Adding the same files again under one id gives the same reports. */
  readonly id?: string | undefined;
  /** Called with the number of files that are done. */
  readonly onProgress?: (done: number) => void;
}

export interface Added {
  /** They limit a run to these versions of the files. */
  readonly sets: string[];
  readonly reports: AddedFile[];
  /** How many files had contents that were new to the library, and so were sent. */
  readonly sent: number;
}

export const TOO_BIG = `It is over the limit of ${LIMITS.fileBytes / 2 ** 20} MiB. Split it into several files.`;

/** Makes a call that has files read, and waits for as long as the library is at work on some. */
export async function awaitReading<C extends typeof AddDocuments | typeof RereadDocuments>(
  client: Caller,
  contract: C,
  body: z.input<C["body"]>,
  signal: AbortSignal | undefined,
): Promise<ReplyOf<C>> {
  for (let giveUpAt = Date.now() + READING_PATIENCE_MS; ;) {
    try {
      return await client.call(contract, body, ATTEMPT_MS);
    } catch (error) {
      // The reason of an abort may itself be an outage, and would then be retried with no pause.
      signal?.throwIfAborted();
      if (!isOutage(error) || error instanceof NoResponder) throw error;
      if (Date.now() < giveUpAt) continue;
      if ((await client.call(GetReadingQueue, {})).files.length === 0) throw error;
      giveUpAt = Date.now() + READING_PATIENCE_MS;
    }
  }
}

/** Sends what the library lacks. The same files give the same sets, whatever was sent before. */
export async function addFiles(
  client: Caller,
  files: LocalFiles,
  { onProgress, id = newId(), ...placing }: AddOptions,
  signal: AbortSignal | undefined,
): Promise<Added> {
  const sets: string[] = [];
  const reports: AddedFile[] = [];
  let sent = 0;

  const add = (uploads: FileUpload[]) =>
    awaitReading(client, AddDocuments, { files: uploads, id, ...placing }, signal);

  for await (const group of groupsOf(files)) {
    const hashed = new Map<Sendable, Labels & { sha256: string }>();
    for (const file of group) {
      if ("bytes" in file) hashed.set(file, { ...namesOf(file), sha256: sha256(file.bytes) });
    }
    const findMissing = async (candidates: Sendable[]) => {
      if (candidates.length === 0) return [];
      const known = candidates.flatMap((file) => hashed.get(file) ?? []);
      const { missing } = await client.call(FindMissingDocuments, { files: known });
      return missing.flatMap((index) => candidates[index] ?? []);
    };
    const missing = await findMissing([...hashed.keys()]);
    let done = reports.length + group.length - missing.length;
    onProgress?.(done);

    const reasons = new Map<Sendable, string>();
    const limit = pLimit(CONCURRENT_CALLS);
    const send = async (batch: Sendable[]) => {
      const added = await add(await Promise.all(batch.map((file) => uploadOf(client, file))));
      for (const [index, file] of batch.entries()) {
        const report = added.files[index];
        if (report?.status === "unread") reasons.set(file, report.reason ?? "");
      }
      onProgress?.((done += batch.length));
      return added;
    };
    const [first] = await limit.map(batchesOf(missing), send).finally(() => limit.clearQueue());
    sent += missing.length;
    if (first?.files.length === group.length) {
      sets.push(first.set);
      reports.push(...first.files);
      continue;
    }

    // A file that went over a limit leaves no reading behind, and so cannot be named by its hash.
    const forgotten = new Set(await findMissing([...reasons.keys()]));
    const added = await add(
      group.map((file) => {
        if ("unread" in file) return file;
        const known = !forgotten.has(file) && hashed.get(file);
        return known || { ...namesOf(file), unread: reasons.get(file) ?? "" };
      }),
    );
    sets.push(added.set);
    reports.push(...added.files);
  }
  return { sets, reports, sent };
}

const namesOf = ({ name, origin, replaces }: LocalFile): Labels => ({ name, origin, replaces });

/** What a file takes in a message besides its contents, with room for a hash or a reason. */
const labelBytes = (file: LocalFile) =>
  Buffer.byteLength(JSON.stringify(namesOf(file))) + LIMITS.reasonChars * 3;

/** The files of each set. */
async function* groupsOf(files: LocalFiles): AsyncGenerator<LocalFile[]> {
  let group: LocalFile[] = [];
  let [labels, contents] = [0, 0];
  for await (const file of files) {
    const isTooBig = "bytes" in file && file.bytes.length > LIMITS.fileBytes;
    group.push(isTooBig ? { ...namesOf(file), unread: TOO_BIG } : file);
    labels += labelBytes(file);
    contents += "bytes" in file ? file.bytes.length : 0;
    if (group.length === LIMITS.filesPerSet || labels > MESSAGE_BYTES || contents > GROUP_BYTES) {
      yield group;
      [group, labels, contents] = [[], 0, 0];
    }
  }
  if (group.length > 0) yield group;
}

/** Small texts share a call. A file that may be slow goes alone, and last, so that none waits for it. */
function batchesOf(files: readonly Sendable[]): Sendable[][] {
  const batches: Sendable[][] = [];
  const alone: Sendable[][] = [];
  let shared: Sendable[] = [];
  let room = 0;
  for (const file of files) {
    if (isCostly(formatOf(file.name)) || file.bytes.length > LIMITS.chunkBytes) {
      alone.push([file]);
      continue;
    }
    const bytes = labelBytes(file) + (file.bytes.length * 4) / 3;
    if (bytes > room) {
      batches.push((shared = []));
      room = MESSAGE_BYTES;
    }
    shared.push(file);
    room -= bytes;
  }
  return [...batches, ...alone];
}

async function uploadOf(client: Caller, file: Sendable): Promise<FileUpload> {
  const { bytes } = file;
  if (bytes.length <= LIMITS.chunkBytes) {
    return { ...namesOf(file), base64: bytes.toString("base64") };
  }
  const upload = newId();
  const chunks = Math.ceil(bytes.length / LIMITS.chunkBytes);
  for (let index = 0; index < chunks; index++) {
    const start = index * LIMITS.chunkBytes;
    const base64 = bytes.toString("base64", start, start + LIMITS.chunkBytes);
    await client.call(UploadChunk, { upload, index, base64 });
  }
  return { ...namesOf(file), upload, chunks };
}
