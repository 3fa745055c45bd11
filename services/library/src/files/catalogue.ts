import { LIMITS } from "#contracts";
import { allSettled, CotejoError, digest, invalid, newId, systemClock } from "#runtime";
import { keyOf, keysOf, Versioned, type Collection, type Store } from "#store";
import { place, type NewEntry, type Placed, type Placing } from "./identity.ts";
import {
  entryOf,
  fileNamesOf,
  purged,
  withFile,
  withoutFile,
  withSent,
  type FileEntry,
  type FileRecord,
} from "./versions.ts";
import { ParsedFiles, type FetchedPage, type ParsedPage, type ParsedFile } from "./parsed-files.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";

export type { FileEntry, ParsedFile };

const SWEPT_AT_ONCE = 500;
const SETS_CONSULTED = 20;

export interface DocumentSet {
  readonly files: FileEntry[];
  /** The collection whose files these were, so that a follow-up can ask it as it is now. */
  readonly collection?: string | undefined;
  /** It holds one document of that collection, and takes in no other. */
  readonly single?: true | undefined;
  /** The user who sent these unlisted files. */
  readonly owner?: string | undefined;
  /** A purge has taken a file out of it. */
  readonly purged?: true;
}

export type OwnedEntry = FileEntry & Pick<DocumentSet, "owner">;

interface Collections {
  readonly files: Collection<FileRecord & { version: number }>;
  /** Counts changes to a tenant's files, so that a replica can tell when its view is stale. */
  readonly revisions: Versioned<{ revision: number }>;
  readonly sets: Collection<DocumentSet>;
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
        indexes: [{ key: { tenant: 1, fileNames: 1 } }, { key: { unsentSince: 1 }, sparse: true }],
      }),
      revisions: new Versioned(await store.collection({ name: "library_revisions" })),
      sets: await store.collection({
        name: "library_sets",
        indexes: [{ key: { "files.snapshot": 1 } }],
      }),
    };
    return new Catalogue(stored, await ParsedFiles.open(store, snapshots));
  }

  /** Makes each file the current version of a document, which `place` chooses. */
  async put(
    tenant: string,
    files: readonly NewEntry[],
    placing: Placing = { request: newId(), acceptedAt: systemClock.now() },
  ) {
    const placed: Placed[] = [];
    const written: FileRecord[] = [];
    const companions = new Set(files.map(({ origin }) => origin));
    // A file whose document changes between the decision and the write is decided again.
    for (let left = [...files.entries()]; left.length > 0;) {
      const namesakesOf = await this.#namesakes(
        tenant,
        left.map(([, file]) => file),
      );
      const writes = left.map(async ([index, file]) => {
        const context = { ...placing, tenant, companions, now: systemClock.now() };
        const { before, after, ...outcome } = place(file, namesakesOf(file), context);
        if (after) {
          const record = await this.#files.update(
            idOf(tenant, after),
            (old) => {
              if (old?.changes !== before?.changes) return [undefined, undefined];
              const next = after === before ? old : after;
              return [next, next];
            },
            !before,
          );
          if (!record) return;
          written.push(record);
        }
        placed[index] = outcome;
      });
      await allSettled(writes);
      left = left.filter(([index]) => !placed[index]);
    }
    return { placed, changed: await this.#revised(written) };
  }

  /** Gives documents a newer reading, unless they have been replaced or removed meanwhile. */
  async renew(tenant: string, files: readonly FileEntry[]) {
    const records = files.map((file) =>
      this.#files.update(idOf(tenant, file), (old) => {
        if (!old || old.removed || old.original !== file.original) return [undefined, []];
        const record = withFile(
          old,
          { ...entryOf(file), name: old.name, tenant },
          systemClock.now(),
        );
        return [record, [record]];
      }),
    );
    return this.#revised((await allSettled(records)).flat());
  }

  async remove(tenant: string, file: FileEntry, collection?: string) {
    const records = await this.#files.update(idOf(tenant, file), (old) => {
      const record = old && withoutFile(old, collection, systemClock.now());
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

  /** A set is named by its contents. Only a purge changes one, and those contents then get a new name. */
  async setOf(tenant: string, files: FileEntry[], from?: Omit<DocumentSet, "files">) {
    const { sets } = this.#stored;
    for (let set = digest(from ? [files, from] : files); ; set = digest(set)) {
      const key = keyOf(tenant, set);
      if ((await sets.insert(key, { files, ...from })) || !(await sets.get(key))?.purged)
        return set;
    }
  }

  /** Leaves a removed file its names and its count of changes. */
  async purgeRecord(tenant: string, file: FileEntry): Promise<void> {
    await this.#files.update(idOf(tenant, file), (old) => [
      old?.removed ? purged(old) : undefined,
      undefined,
    ]);
  }

  /** Notes which file a purge means, since another may have its name once it is removed. */
  async beginPurge(tenant: string, file: FileEntry, purgedBy: string): Promise<void> {
    await this.#files.update(idOf(tenant, file), (old) => [old && { ...old, purgedBy }, undefined]);
  }

  /** Removed or not. */
  records(tenant: string, fields: Record<string, unknown>): Promise<FileRecord[]> {
    return this.#stored.files.find({ tenant, ...fields });
  }

  async revision(tenant: string): Promise<number> {
    return (await this.#stored.revisions.read(tenant))?.revision ?? 0;
  }

  allFiles(tenant: string): Promise<FileRecord[]> {
    return this.#stored.files.find({ tenant, removed: { $ne: true } });
  }

  async set(tenant: string, set: string): Promise<DocumentSet> {
    const stored = await this.#stored.sets.get(keyOf(tenant, set));
    if (!stored) throw new CotejoError("not_found", `There is no document set ${set}.`);
    return stored;
  }

  async filesOf(tenant: string, set: string): Promise<FileEntry[]> {
    return (await this.set(tenant, set)).files;
  }

  /** A version of a file that had this text, and whose original is kept. */
  async originalOf(tenant: string, snapshot: string): Promise<FileEntry | undefined> {
    const files = { $elemMatch: { snapshot, original: { $exists: true } } };
    const [set] = await this.#stored.sets.find({ ...keysOf(tenant), files }, { limit: 1 });
    return set?.files.find((file) => file.snapshot === snapshot && file.original);
  }

  /** Every version that any set has had with these fields, each once. */
  async versionsWith(
    tenant: string,
    fields: Record<string, unknown>,
    sentBy?: string,
  ): Promise<OwnedEntry[]> {
    const inFiles = Object.fromEntries(
      Object.entries(fields).map(([name, value]) => [`files.${name}`, value]),
    );
    const found = await this.#stored.sets.aggregate<{ _id: { file: FileEntry; owner?: string } }>([
      { $match: { ...keysOf(tenant), ...(sentBy && { owner: sentBy }), ...inFiles } },
      { $unwind: "$files" },
      { $match: inFiles },
      { $group: { _id: { file: "$files", owner: "$owner" } } },
    ]);
    return found.map(({ _id: { file, owner } }) => ({ ...file, owner }));
  }

  /** An empty collection has an empty set, since no sets at all might be taken for the library. */
  async setsOf(tenant: string, collection: string, members: readonly FileEntry[]) {
    const size = LIMITS.filesPerSet;
    if (members.length > size * LIMITS.setsPerRun) {
      throw invalid(`A run can use a collection of at most ${size * LIMITS.setsPerRun} files.`);
    }
    const sets = Array.from({ length: Math.ceil(members.length / size) || 1 }, (_, index) => {
      const files = members.slice(index * size, (index + 1) * size).map(entryOf);
      return this.setOf(tenant, files, { collection });
    });
    return Promise.all(sets);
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

  /** Loads the records, removed or not, that share a file name with any of these files. */
  async #namesakes(tenant: string, files: readonly FileEntry[]) {
    // Null finds the records from before `fileNames`, which are given theirs here, once.
    const fileNames = { $in: [...files.flatMap(fileNamesOf), null] };
    const records = await this.#stored.files.find({ tenant, fileNames });
    const unnamed = records.filter((record) => !record.fileNames);
    await allSettled(
      unnamed.map((record) =>
        this.#files.update(idOf(tenant, record), (old) => [
          old && { ...old, fileNames: fileNamesOf(old) },
          undefined,
        ]),
      ),
    );
    const byName = new Map<string, FileRecord[]>();
    for (const { version: _, ...record } of records) {
      for (const name of fileNamesOf(record)) {
        if (!byName.has(name)) byName.set(name, []);
        byName.get(name)?.push(record);
      }
    }
    return (file: FileEntry) => [
      ...new Set(fileNamesOf(file).flatMap((name) => byName.get(name) ?? [])),
    ];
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
