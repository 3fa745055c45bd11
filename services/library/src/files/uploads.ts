import { formatOf, unknownFormat, type FileUpload } from "#contracts";
import { CotejoError, invalid } from "#runtime";
import { keyOf, type Collection, type Store } from "#store";
import { entryOf, type FileEntry } from "./versions.ts";
import { unread } from "../readers/contents.ts";
import { parsedIdOf, type NamedParsedFile, type ParsedFiles } from "./parsed-files.ts";

const CHUNK_LIFETIME_SECONDS = 24 * 60 * 60;

type Chunks = Collection<{ base64: string; at: Date }>;

/** The ways in which a client can hand over a file: inline, in chunks, or by a known hash. */
export class Uploads {
  readonly #chunks: Chunks;
  readonly #parsedFiles: ParsedFiles;

  private constructor(chunks: Chunks, parsedFiles: ParsedFiles) {
    this.#chunks = chunks;
    this.#parsedFiles = parsedFiles;
  }

  static async open(store: Store, parsedFiles: ParsedFiles): Promise<Uploads> {
    const indexes = [{ key: { at: 1 }, expireAfterSeconds: CHUNK_LIFETIME_SECONDS }];
    return new Uploads(await store.collection({ name: "library_chunks", indexes }), parsedFiles);
  }

  async storeChunk(tenant: string, upload: string, index: number, base64: string): Promise<void> {
    await this.#chunks.replace(keyOf(tenant, upload, index), { base64, at: new Date() });
  }

  async isMissing(tenant: string, file: { name: string; sha256: string }): Promise<boolean> {
    const format = formatOf(file.name);
    return !!format && !(await this.#parsedFiles.get(tenant, parsedIdOf(format, file.sha256)));
  }

  async read(tenant: string, upload: FileUpload): Promise<FileEntry> {
    const { id, documents, ...outcome } = await this.#readingOf(tenant, upload);
    const name = upload.name.toWellFormed();
    const origin = upload.origin?.toWellFormed() || name;
    const snapshot = documents[0]?.rowId === undefined ? documents[0]?.snapshot : undefined;
    return entryOf({ ...outcome, name, origin, reading: id, snapshot });
  }

  async #readingOf(tenant: string, file: FileUpload): Promise<NamedParsedFile> {
    if ("unread" in file) return unread(file.unread.toWellFormed() || "It was not sent.");
    const format = formatOf(file.name);
    if (!format) return unread(unknownFormat(file.name));
    if ("sha256" in file) {
      const known = await this.#parsedFiles.get(tenant, parsedIdOf(format, file.sha256));
      if (known) return known;
      throw new CotejoError("not_found", `No file with hash ${file.sha256} was sent. Send it.`);
    }
    if ("text" in file) {
      // The text is decoded already, whatever charset a page declares inside it.
      const charset = format === "html" ? "utf-8" : undefined;
      return this.#parsedFiles.read(tenant, { format, bytes: Buffer.from(file.text), charset });
    }
    const bytes =
      "base64" in file ? Buffer.from(file.base64, "base64") : await this.#joined(tenant, file);
    return this.#parsedFiles.read(tenant, { format, bytes });
  }

  async #joined(tenant: string, { upload, chunks }: { upload: string; chunks: number }) {
    const pieces = Array.from({ length: chunks }, async (_, index) => {
      const chunk = await this.#chunks.get(keyOf(tenant, upload, index));
      if (!chunk) throw invalid(`Chunk ${index} of upload ${upload} was not sent.`);
      return Buffer.from(chunk.base64, "base64");
    });
    return Buffer.concat(await Promise.all(pieces));
  }
}
