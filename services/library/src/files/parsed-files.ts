import { MIMEType } from "node:util";
import { formatOf, LIMITS, type Format } from "#contracts";
import { clip, digest, sha256 } from "#runtime";
import { keyOf, keysOf, type Collection, type Store } from "#store";
import { unread, type ReadStatus } from "../readers/contents.ts";
import { ReaderProcesses, type Parsed } from "../readers/processes.ts";
import type { Input } from "../readers/read.ts";
import { READER_VERSION, type Snapshots } from "../snapshots/snapshots.ts";

const DOCUMENTS_PER_WRITE = 500;
/** A parsed file is one MongoDB document. */
const MAX_READING_BYTES = 14_000_000;

const MEDIA_TYPES = new Map<string, Format>([
  ["text/html", "html"],
  ["application/xhtml+xml", "html"],
  ["application/pdf", "pdf"],
  ["text/markdown", "markdown"],
  ["text/csv", "csv"],
  ["application/json", "code"],
  ["application/xml", "code"],
]);

/** What came out of some bytes. Equal files share it. */
export interface ParsedFile extends ReadStatus {
  readonly documents: readonly { rowId?: string | undefined; title: string; snapshot: string }[];
}

/** A parsed file has no id if it was not kept, so that the file is tried again when next added. */
export type NamedParsedFile = ParsedFile & { readonly id?: string };

export interface FetchedPage {
  readonly url: string;
  readonly contentType: string | undefined;
  readonly bytes: Uint8Array;
}

export type ParsedPage = ReadStatus & { readonly title: string; readonly snapshot?: string };

export const parsedIdOf = (
  format: Format,
  hash: string,
  charset?: string,
  reader = READER_VERSION,
) => digest([reader, format, hash, charset]);

/** Runs a reader. The queue gives its own, which waits for a turn and reports progress. */
export type Parse = () => Promise<Parsed>;

/** Turns bytes into snapshots, once for each tenant and content. */
export class ParsedFiles {
  readonly #rows: Collection<ParsedFile>;
  readonly #snapshots: Snapshots;
  readonly #processes = new ReaderProcesses();
  /** A client that tires of waiting asks again, and joins the work that is under way. */
  readonly #underWay = new Map<string, Promise<NamedParsedFile>>();

  private constructor(rows: Collection<ParsedFile>, snapshots: Snapshots) {
    this.#rows = rows;
    this.#snapshots = snapshots;
  }

  static async open(store: Store, snapshots: Snapshots): Promise<ParsedFiles> {
    return new ParsedFiles(await store.collection({ name: "library_readings" }), snapshots);
  }

  async get(tenant: string, id: string): Promise<NamedParsedFile | undefined> {
    const reading = await this.#rows.get(keyOf(tenant, id));
    return reading && { ...reading, id };
  }

  /** Whether a snapshot was ever a row of JSON Lines. It scans, so ask only about one that is gone. */
  async hasRow(tenant: string, snapshot: string): Promise<boolean> {
    const documents = { $elemMatch: { snapshot, rowId: { $exists: true } } };
    const found = await this.#rows.find(
      { ...keysOf(tenant), documents },
      { limit: 1, fields: ["status"] },
    );
    return found.length > 0;
  }

  /** Keeps a parsed file of documents whose snapshots exist already. */
  async keep(tenant: string, reading: ParsedFile, id = digest(reading)): Promise<string> {
    await this.#rows.insert(keyOf(tenant, id), reading);
    return id;
  }

  read(tenant: string, input: Input): Promise<NamedParsedFile> {
    const id = parsedIdOf(input.format, sha256(input.bytes), input.charset);
    return this.readWith(tenant, id, () => this.#processes.read(input));
  }

  readWith(tenant: string, id: string, parse: Parse): Promise<NamedParsedFile> {
    const key = keyOf(tenant, id);
    const reading =
      this.#underWay.get(key) ??
      this.get(tenant, id)
        .then((known) => known ?? this.#parse(tenant, id, parse))
        .finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, reading);
    return reading;
  }

  async readPage(tenant: string, { url, contentType, bytes }: FetchedPage): Promise<ParsedPage> {
    const type = mediaTypeOf(contentType);
    const format = pageFormatOf(type, url);
    const refuse = (reason: string): ParsedPage => ({ status: "unread", reason, title: "" });
    if (!format) return refuse(`Cotejo cannot read ${clip(type?.essence ?? "such", 80)} pages.`);
    if (bytes.length > LIMITS.fileBytes) {
      return refuse(`It is over the limit of ${LIMITS.fileBytes / 2 ** 20} MiB.`);
    }
    const charset = type?.params.get("charset") ?? undefined;
    const { status, reason, documents } = await this.read(tenant, { format, bytes, charset });
    const [document] = documents;
    if (!document) return refuse(reason ?? "The page is empty.");
    return {
      status,
      ...(reason && { reason }),
      title: document.title,
      snapshot: document.snapshot,
    };
  }

  close(): void {
    this.#processes.close();
  }

  /** Writes snapshots before the parsed file that names them, so an interruption breaks nothing. */
  async #parse(tenant: string, id: string, parse: Parse): Promise<NamedParsedFile> {
    const { passing, documents: cuts, ...outcome } = await parse();
    if (passing) return { ...outcome, documents: [] };
    const documents = cuts.map(({ rowId, title, snapshot }) => ({ rowId, title, snapshot }));
    if (Buffer.byteLength(JSON.stringify(documents)) > MAX_READING_BYTES) {
      return unread("Its rows' ids and titles are too many. Split it into several files.");
    }
    for (let at = 0; at < cuts.length; at += DOCUMENTS_PER_WRITE) {
      const batch = cuts.slice(at, at + DOCUMENTS_PER_WRITE);
      await Promise.all(batch.map((cut) => this.#snapshots.add(tenant, cut)));
    }
    const reading = { ...outcome, documents };
    return { ...reading, id: await this.keep(tenant, reading, id) };
  }
}

function mediaTypeOf(header = ""): MIMEType | undefined {
  try {
    return new MIMEType(header);
  } catch {
    return undefined;
  }
}

function pageFormatOf(type: MIMEType | undefined, url: string): Format | undefined {
  if (type && type.subtype !== "octet-stream" && !/^vnd\.(?:openxml|oasis)/.test(type.subtype)) {
    return MEDIA_TYPES.get(type.essence) ?? (type.type === "text" ? "text" : undefined);
  }
  const format = formatOf(URL.parse(url)?.pathname ?? "");
  // A page is one document.
  return format === "jsonl" ? "text" : format;
}
