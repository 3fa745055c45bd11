import pLimit from "p-limit";
import { NoResponder } from "#bus";
import {
  AddDocuments,
  FindMissingDocuments,
  formatOf,
  isCostly,
  LIMITS,
  UploadChunk,
  type FileReport,
  type FileUpload,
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

export type LocalFile = { name: string; origin: string } & ({ bytes: Buffer } | { unread: string });
export type LocalFiles = AsyncIterable<LocalFile> | Iterable<LocalFile>;
type Sendable = Extract<LocalFile, { bytes: Buffer }>;

export interface AddOptions {
  readonly collection?: string | undefined;
  /** The files are in the sets, but do not join the library. */
  readonly unlisted?: boolean | undefined;
  /** Called with the number of files that are done. */
  readonly onProgress?: (done: number) => void;
}

export interface Added {
  /** They limit a run to these versions of the files. */
  readonly sets: string[];
  readonly reports: FileReport[];
  /** How many files had contents that were new to the library, and so were sent. */
  readonly sent: number;
}

export const TOO_BIG = `It is over the limit of ${LIMITS.fileBytes / 2 ** 20} MiB. Split it into several files.`;

/** Sends what the library lacks. The same files give the same sets, whatever was sent before. */
export async function addFiles(
  client: Caller,
  files: LocalFiles,
  { onProgress, ...placing }: AddOptions,
  signal: AbortSignal | undefined,
): Promise<Added> {
  const sets: string[] = [];
  const reports: FileReport[] = [];
  let sent = 0;

  async function add(uploads: FileUpload[]) {
    const giveUpAt = Date.now() + READING_PATIENCE_MS;
    for (;;) {
      try {
        return await client.call(AddDocuments, { files: uploads, ...placing }, ATTEMPT_MS);
      } catch (error) {
        // The reason of an abort may itself be an outage, and would then be retried with no pause.
        signal?.throwIfAborted();
        if (!isOutage(error) || error instanceof NoResponder || Date.now() > giveUpAt) throw error;
      }
    }
  }

  for await (const group of groupsOf(files)) {
    const hashed = new Map<Sendable, { name: string; origin: string; sha256: string }>();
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
    };
    await limit.map(batchesOf(missing), send).finally(() => limit.clearQueue());
    sent += missing.length;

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

const namesOf = ({ name, origin }: LocalFile) => ({ name, origin });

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

/** Small texts share a call. A file that may be slow goes alone, so that no call has much to read. */
function batchesOf(files: readonly Sendable[]): Sendable[][] {
  const batches: Sendable[][] = [];
  let shared: Sendable[] = [];
  let room = 0;
  for (const file of files) {
    if (isCostly(formatOf(file.name)) || file.bytes.length > LIMITS.chunkBytes) {
      batches.push([file]);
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
  return batches;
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
