import { LRUCache } from "lru-cache";
import {
  collectionTitleOf,
  collectionTitlesOf,
  LIMITS,
  type ListedDocument,
  type Scope,
} from "#contracts";
import { clip, CotejoError, digest, inOneMessage, invalid, isOutage } from "#runtime";
import { keyOf } from "#store";
import type { Catalogue, ParsedFile } from "./catalogue.ts";
import { entryOf, type FileEntry, type FileRecord } from "./versions.ts";
import { countsOf, distinctNames, endsIn } from "./source-names.ts";

const CANDIDATES_NAMED = 5;

type Member = Pick<FileRecord, "collections" | "addedAs">;
export type ListedFile = FileEntry & Member & { readonly source: string };

/** A whole file, or one of its rows. */
export interface Item {
  readonly source: string;
  readonly file: ListedFile;
  readonly row?: ParsedFile["documents"][number];
}

const notFound = (message: string) => new CotejoError("not_found", message);
const quoted = (source: string) => `"${clip(source, 200)}"`;

/** The files of one scope in order of origin, under the names that citations give them. */
export class Listing {
  readonly files: ListedFile[];
  readonly #readingOf: (id: string) => Promise<ParsedFile>;
  #documents: Item[] | undefined;
  #snapshots: Set<string> | undefined;

  constructor(
    entries: readonly (FileEntry & Partial<Member>)[],
    readingOf: (id: string) => Promise<ParsedFile>,
  ) {
    const files = [...new Map(entries.map((file) => [file.origin, file])).values()];
    files.sort((a, b) => (a.origin < b.origin ? -1 : 1));
    const names = distinctNames(files);
    this.files = files.map((file, index) => ({
      ...entryOf(file),
      source: names[index] ?? file.name,
      collections: file.collections ?? [],
      addedAs: file.addedAs,
    }));
    this.#readingOf = readingOf;
  }

  inCollection(collection: string | undefined): ListedFile[] {
    if (collection === undefined) return this.files;
    const members = this.files.filter(({ collections }) => collections.includes(collection));
    if (members.length > 0) return members;
    const known = [...new Set(this.files.flatMap(({ collections }) => collections))].sort();
    const hint = known.length > 0 ? ` There are: ${clip(collectionTitlesOf(known), 300)}.` : "";
    throw notFound(`There is no collection named ${collectionTitleOf(collection)}.${hint}`);
  }

  /** A file without text counts as a document, so that a run over it reports the gap. */
  async documents(): Promise<Item[]> {
    if (this.#documents) return this.#documents;
    const perFile = this.files.map(async (file): Promise<Item[]> => {
      const whole = [{ source: file.source, file }];
      if (!file.reading || file.snapshot) return whole;
      const { documents } = await this.#readingOf(file.reading);
      if (documents[0]?.rowId === undefined) return whole;
      return documents.map((row) => ({ source: row.rowId ?? "", file, row }));
    });
    const items = (await Promise.all(perFile)).flat();
    const counts = countsOf(items.map(({ source }) => source));
    return (this.#documents = items.map((item) =>
      item.row && counts.get(item.source) !== 1 ? { ...item, source: qualified(item) } : item,
    ));
  }

  async snapshots(): Promise<ReadonlySet<string>> {
    return (this.#snapshots ??= new Set(
      (await this.documents()).flatMap(({ file, row }) => (row ?? file).snapshot ?? []),
    ));
  }

  /** The one file or row that a source names. */
  async find(source: string): Promise<Item> {
    const exact =
      this.files.find((file) => file.source === source) ??
      this.files.find((file) => file.origin === source);
    if (exact) return { source: exact.source, file: exact };
    // An old citation may have more folders than are needed now, but it always has the whole name.
    const files = this.files.filter(
      ({ name, origin }) =>
        endsIn(source, name) && (endsIn(name, source) || endsIn(origin, source)),
    );
    const rows = (await this.documents()).filter(
      (item) => item.row && (item.row.rowId === source || qualified(item) === source),
    );
    const matches = rows.length > 0 ? rows : files.map((file) => ({ source: file.source, file }));
    if (matches.length > 1) {
      const names = matches.slice(0, CANDIDATES_NAMED).map((match) => quoted(match.source));
      throw invalid(
        `${quoted(source)} names ${matches.length} documents. Give one, such as ${names.join(" or ")}.`,
      );
    }
    if (!matches[0]) throw notFound(`There is no document ${quoted(source)}.`);
    return matches[0];
  }

  /** The whole file that a source names. A collection's own names come before other collections'. */
  async findFile(source: string, collection?: string): Promise<ListedFile> {
    const own = this.#membersCalled(source, collection);
    // A document that a file of another format replaced has its earlier name only in its origin.
    const renamed = this.files.filter(
      ({ name, origin }) => !endsIn(origin, name) && endsIn(origin, source),
    );
    const { file, row } = await this.find(source).catch((error: unknown): Item => {
      const [only, ...others] = own.length > 0 ? own : renamed;
      if (!only || others.length > 0 || isOutage(error)) throw error;
      return { source, file: only };
    });
    if (row) throw invalid(`That is a row of ${file.source}. Edit the file, and add it again.`);
    const isElsewhere = file.collections.length > 0 && !file.collections.includes(collection ?? "");
    return (isElsewhere && own.length === 1 && own[0]) || file;
  }

  async findMember(source: string, collection: string | undefined): Promise<ListedFile> {
    const file = await this.findFile(source, collection);
    if (!collection || file.collections.includes(collection)) return file;
    const [own, ...others] = this.#membersCalled(source, collection);
    if (own && others.length === 0) return own;
    throw notFound(`${file.source} is not in collection ${collectionTitleOf(collection)}.`);
  }

  #membersCalled(source: string, collection = ""): ListedFile[] {
    return this.files.filter(
      ({ name, addedAs, collections }) =>
        collections.includes(collection) && (source === name || source === addedAs),
    );
  }
}

const qualified = ({ file, row }: Item) => `${file.source}#${row?.rowId}`;

export const reportOf = (source: string, { status, reason }: FileEntry) => ({
  source,
  status,
  reason,
});

export function describe(file: ListedFile): ListedDocument {
  const { source, status, reason, origin, snapshot, collections } = file;
  return { source, status, reason, origin, snapshot, collections };
}

/** As many items from `start` as fit in one message. */
export const pageOf = <T>(items: readonly T[], start: number): T[] =>
  inOneMessage(items.slice(start, start + LIMITS.filesPerSet));

/** The files after an origin, which unlike a position holds its place while files come and go. */
export function pageAfter(files: readonly ListedFile[], cursor: string | undefined) {
  const start = cursor === undefined ? 0 : files.findIndex(({ origin }) => origin > cursor);
  const page = start < 0 ? [] : pageOf(files, start);
  return { page, next: page.at(-1) === files.at(-1) ? undefined : page.at(-1)?.origin };
}

function membersOf(files: FileRecord[], collections: readonly string[] | undefined): FileRecord[] {
  if (!collections) return files;
  return files
    .map((file) => ({
      ...file,
      collections: file.collections.filter((name) => collections.includes(name)),
    }))
    .filter((file) => file.collections.length > 0);
}

/** Keeps recent listings, or each page of a long one would load every file again. */
export class Listings {
  readonly #catalogue: Catalogue;
  readonly #recent = new LRUCache<string, Listing>({
    max: 8,
    ttl: 60_000,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
  readonly #fingerprints = new LRUCache<string, string>({ max: 10_000 });

  constructor(catalogue: Catalogue) {
    this.#catalogue = catalogue;
    catalogue.erasing(this.#recent);
    catalogue.erasing(this.#fingerprints);
  }

  /** The same for the same texts under the same names, wherever they were uploaded from. */
  async fingerprint(tenant: string, scope: Scope): Promise<string> {
    const key = await this.#keyOf(tenant, scope);
    const known = this.#fingerprints.get(key);
    if (known) return known;
    const lines = (await this.get(tenant, scope)).files.map(
      ({ source, snapshot, reading, reason }) =>
        JSON.stringify([source, snapshot ?? reading, reason]),
    );
    const fingerprint = digest(lines.sort());
    this.#fingerprints.set(key, fingerprint);
    return fingerprint;
  }

  /** With `collections` and no scope, it is as if the library held nothing but those. */
  async get(tenant: string, scope?: Scope, collections?: readonly string[]): Promise<Listing> {
    const catalogue = this.#catalogue;
    const key = keyOf(await this.#keyOf(tenant, scope), ...(collections ?? []));
    const recent = this.#recent.get(key);
    if (recent) return recent;
    const files = scope
      ? (await Promise.all(scope.map((set) => catalogue.filesOf(tenant, set)))).flat()
      : membersOf(await catalogue.allFiles(tenant), collections);
    const listing = new Listing(files, (id) => catalogue.reading(tenant, id));
    this.#recent.set(key, listing);
    return listing;
  }

  async #keyOf(tenant: string, scope: Scope): Promise<string> {
    return keyOf(tenant, scope ? digest(scope) : await this.#catalogue.revision(tenant));
  }
}
