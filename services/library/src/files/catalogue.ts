import { CotejoError, digest } from "#runtime";
import { keyOf, keysOf, Versioned, type Collection, type Store } from "#store";
import { withFile, withoutFile, withSent, type FileEntry, type FileRecord } from "./versions.ts";
import { ParsedFiles, type FetchedPage, type ParsedPage, type ParsedFile } from "./parsed-files.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";

export type { FileEntry, ParsedFile };

const SWEPT_AT_ONCE = 500;
const SETS_CONSULTED = 20;

interface Collections {
  readonly files: Collection<FileRecord & { version: number }>;
  /** Counts changes to a tenant's files, so that a replica can tell when its view is stale. */
  readonly revisions: Versioned<{ revision: number }>;
  readonly sets: Collection<{ files: FileEntry[] }>;
}

/** Which files a tenant has, and what was read from each. */
export class Catalogue {
  readonly parsedFiles: ParsedFiles;
  /** Registers a cache of what is catalogued, so that an erased tenant leaves it. */
  readonly erasing: Store["erasing"];
  readonly #stored: Collections;
  readonly #files: Versioned<FileRecord>;

  private constructor(stored: Collections, parsedFiles: ParsedFiles) {
    this.parsedFiles = parsedFiles;
    this.erasing = (cache) => stored.files.erasing(cache);
    this.#stored = stored;
    this.#files = new Versioned(stored.files);
  }

  static async open(store: Store, snapshots: Snapshots): Promise<Catalogue> {
    const stored: Collections = {
      files: await store.collection({
        name: "library_files",
        indexes: [{ key: { tenant: 1 } }, { key: { unsentSince: 1 }, sparse: true }],
      }),
      revisions: new Versioned(await store.collection({ name: "library_revisions" })),
      sets: await store.collection({
        name: "library_sets",
        indexes: [{ key: { "files.snapshot": 1 } }],
      }),
    };
    return new Catalogue(stored, await ParsedFiles.open(store, snapshots));
  }

  /** Makes these the current versions of their files. */
  async put(tenant: string, files: readonly FileEntry[], collection?: string) {
    const now = Date.now();
    const records = files.map((file) =>
      this.#files.update(idOf(tenant, file), (old) => {
        const record = withFile(old, { ...file, tenant, collection }, now);
        return [record, record];
      }),
    );
    return this.#revised(await Promise.all(records));
  }

  async remove(tenant: string, file: FileEntry, collection?: string) {
    const records = await this.#files.update(idOf(tenant, file), (old) => {
      const record = old && withoutFile(old, collection, Date.now());
      return [record, record ? [record] : []];
    });
    return this.#revised(records);
  }

  /** The records whose change a crash may have left unannounced, and unseen by other replicas. */
  async unannounced(before: number): Promise<FileRecord[]> {
    const filter = { unsentSince: { $lt: before } };
    return this.#revised(await this.#stored.files.find(filter, { limit: SWEPT_AT_ONCE }));
  }

  async markAnnounced(record: FileRecord): Promise<void> {
    await this.#files.update(idOf(record.tenant, record), (old) => [
      old && withSent(old, record.changes),
      undefined,
    ]);
  }

  /** A set is named by its contents, and so never changes. */
  async setOf(tenant: string, files: FileEntry[]): Promise<string> {
    const set = digest(files);
    await this.#stored.sets.insert(keyOf(tenant, set), { files });
    return set;
  }

  async revision(tenant: string): Promise<number> {
    return (await this.#stored.revisions.read(tenant))?.revision ?? 0;
  }

  allFiles(tenant: string): Promise<FileRecord[]> {
    return this.#stored.files.find({ tenant, removed: { $ne: true } });
  }

  async filesOf(tenant: string, set: string): Promise<FileEntry[]> {
    const stored = await this.#stored.sets.get(keyOf(tenant, set));
    if (!stored) throw new CotejoError("not_found", `There is no document set ${set}.`);
    return stored.files;
  }

  /** The present records, removed or not, of the files that once had this text. */
  async filesOnceAt(tenant: string, snapshot: string): Promise<FileRecord[]> {
    const filter = { ...keysOf(tenant), "files.snapshot": snapshot };
    const sets = await this.#stored.sets.find(filter, { limit: SETS_CONSULTED });
    const versions = sets.flatMap(({ files }) => files).filter((f) => f.snapshot === snapshot);
    const ids = new Set(versions.map((file) => idOf(tenant, file)));
    const records = await Promise.all([...ids].map((id) => this.#stored.files.get(id)));
    return records.filter((record) => record !== undefined);
  }

  async reading(tenant: string, id: string): Promise<ParsedFile> {
    const reading = await this.parsedFiles.get(tenant, id);
    if (!reading) throw new Error(`Reading ${id} is missing.`);
    return reading;
  }

  /** Reads a fetched page into a snapshot, without listing it among the tenant's documents. */
  readPage(tenant: string, page: FetchedPage): Promise<ParsedPage> {
    return this.parsedFiles.readPage(tenant, page);
  }

  /** Returns the records that have events to publish. Without any, every cache stays valid. */
  async #revised(records: readonly FileRecord[]): Promise<FileRecord[]> {
    const changed = records.filter(({ unsent }) => unsent.length > 0);
    const raises = [...new Set(changed.map(({ tenant }) => tenant))].map((tenant) =>
      this.#stored.revisions.update(tenant, (old) => [{ revision: (old?.revision ?? 0) + 1 }, 0]),
    );
    await Promise.all(raises);
    return changed;
  }
}

const idOf = (tenant: string, { origin }: FileEntry) => keyOf(tenant, digest(origin));
