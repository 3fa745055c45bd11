import {
  formatOf,
  isCostly,
  LIMITS,
  unknownFormat,
  type FileUpload,
  type Format,
} from "#contracts";
import { allSettled, CotejoError, currentDate, invalid, sha256 } from "#runtime";
import { keyOf, type Collection, type Store } from "#store";
import { unread } from "../readers/contents.ts";
import type { NewEntry } from "./identity.ts";
import type { Originals } from "./originals.ts";
import { parsedIdOf, type NamedParsedFile, type ParsedFiles } from "./parsed-files.ts";

const CHUNK_LIFETIME_SECONDS = 24 * 60 * 60;

type Chunks = Collection<{ base64: string; at: Date; original?: string }>;
export type Labels = Pick<NewEntry, "name" | "origin" | "replacing">;

/** A file whose original is kept, and which is still to be read. */
export interface StoredFile extends Labels {
  readonly format: Format;
  readonly original: string;
  readonly size: number;
  readonly charset?: string | undefined;
}

export const isRead = (file: NewEntry | StoredFile) => "status" in file;

/** Whether a file goes through the queue. Small text takes less time to read than to journal. */
export const isSlow = ({ format, size }: Pick<StoredFile, "format" | "size">) =>
  isCostly(format) || size > LIMITS.chunkBytes;

export function entryFrom(
  { name, origin, replacing, original, charset }: Labels & Pick<NewEntry, "original" | "charset">,
  { id: reading, documents, status, reason }: NamedParsedFile,
): NewEntry {
  const snapshot = documents[0]?.rowId === undefined ? documents[0]?.snapshot : undefined;
  return { name, origin, replacing, status, reason, reading, snapshot, original, charset };
}

/** The ways in which a client can hand over a file: inline, in chunks, or by a known hash. */
export class Uploads {
  readonly #chunks: Chunks;
  readonly #parsedFiles: ParsedFiles;
  readonly #originals: Originals;

  private constructor(chunks: Chunks, parsedFiles: ParsedFiles, originals: Originals) {
    this.#chunks = chunks;
    this.#parsedFiles = parsedFiles;
    this.#originals = originals;
  }

  static async open(store: Store, parsedFiles: ParsedFiles, originals: Originals) {
    const indexes = [{ key: { at: 1 }, expireAfterSeconds: CHUNK_LIFETIME_SECONDS }];
    const chunks: Chunks = await store.collection({ name: "library_chunks", indexes });
    return new Uploads(chunks, parsedFiles, originals);
  }

  async storeChunk(tenant: string, upload: string, index: number, base64: string): Promise<void> {
    await this.#chunks.replace(keyOf(tenant, upload, index), { base64, at: currentDate() });
  }

  /** The indexes of the files whose reading or original the library lacks. */
  async missing(tenant: string, files: readonly { name: string; sha256: string }[]) {
    const [sizes, read] = await allSettled([
      this.#originals.sizesOf(
        tenant,
        files.map((file) => file.sha256),
      ),
      allSettled(
        files.map(async (file) => {
          const format = formatOf(file.name);
          return format && this.#parsedFiles.get(tenant, parsedIdOf(format, file.sha256));
        }),
      ),
    ]);
    return files.flatMap((file, index) =>
      formatOf(file.name) && !(read[index] && sizes.has(file.sha256)) ? [index] : [],
    );
  }

  /** Keeps the files' originals, and reads those files that are known or quick. */
  async receive(tenant: string, files: readonly (FileUpload & Labels)[]) {
    const hashes = files.flatMap((file) => ("sha256" in file ? [file.sha256] : []));
    const sizes = await this.#originals.sizesOf(tenant, hashes);
    return allSettled(files.map((file) => this.#receive(tenant, file, sizes)));
  }

  /** Reads a kept original, unless it must wait in the queue. */
  async readIfQuick(
    tenant: string,
    file: StoredFile,
    bytes?: Buffer,
  ): Promise<NewEntry | StoredFile> {
    const { format, original, size, charset } = file;
    if (bytes && !isSlow(file))
      return entryFrom(file, await this.#parsedFiles.read(tenant, { format, bytes, charset }));
    const known = await this.#parsedFiles.get(tenant, parsedIdOf(format, original, charset));
    if (known) return entryFrom(file, known);
    if (isSlow(file)) return file;
    return this.readIfQuick(tenant, file, await this.#originals.whole(tenant, original, size));
  }

  async #receive(tenant: string, file: FileUpload & Labels, sizes: ReadonlyMap<string, number>) {
    const { name, origin, replacing } = file;
    const labels = { name, origin, replacing };
    if ("unread" in file)
      return entryFrom(labels, unread(file.unread.toWellFormed() || "It was not sent."));
    const format = formatOf(name);
    if (!format) return entryFrom(labels, unread(unknownFormat(name)));
    if ("sha256" in file) {
      const size = sizes.get(file.sha256);
      if (size !== undefined)
        return this.readIfQuick(tenant, { ...labels, format, original: file.sha256, size });
      const known = await this.#parsedFiles.get(tenant, parsedIdOf(format, file.sha256));
      if (known) return entryFrom(labels, known);
      throw new CotejoError("not_found", `No file with hash ${file.sha256} was sent. Send it.`);
    }
    // The text is decoded already, whatever charset a page declares inside it.
    const charset = "text" in file && format === "html" ? "utf-8" : undefined;
    const bytes = await this.#bytesOf(tenant, file);
    const stored = { ...labels, format, original: sha256(bytes), size: bytes.length, charset };
    // So that a purge finds them. They stay for the day, in case the request is sent again.
    if ("upload" in file) await this.#nameChunks(tenant, file, stored.original);
    const [received] = await allSettled([
      this.readIfQuick(tenant, stored, bytes),
      this.#originals.keep(tenant, stored.original, bytes),
    ]);
    return received;
  }

  async #nameChunks(tenant: string, file: { upload: string; chunks: number }, original: string) {
    const keys = Array.from({ length: file.chunks }, (_, index) =>
      keyOf(tenant, file.upload, index),
    );
    await allSettled(keys.map((key) => this.#chunks.patch(key, { $set: { original } }, {})));
  }

  async #bytesOf(
    tenant: string,
    file: Exclude<FileUpload, { unread: string } | { sha256: string }>,
  ) {
    if ("text" in file) return Buffer.from(file.text);
    if ("base64" in file) return Buffer.from(file.base64, "base64");
    const pieces = Array.from({ length: file.chunks }, async (_, index) => {
      const chunk = await this.#chunks.get(keyOf(tenant, file.upload, index));
      if (!chunk) throw invalid(`Chunk ${index} of upload ${file.upload} was not sent.`);
      return Buffer.from(chunk.base64, "base64");
    });
    return Buffer.concat(await Promise.all(pieces));
  }
}
