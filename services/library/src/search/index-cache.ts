import { setImmediate as yieldTurn } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Scope } from "#contracts";
import { digest } from "#runtime";
import { headed, Lexicon, Segment } from "#search";
import { keyOf } from "#store";
import type { Catalogue, FileEntry } from "../files/catalogue.ts";
import { SearchIndex, type IndexedFile } from "./search-index.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";

const CACHED_PASSAGES = 200_000;
/** A lexicon forgets nothing, so past this size later files get a new one. */
const MOST_STEMS = 2_000_000;
/** Each holds its whole text until it is indexed, and together they share MongoDB's replies. */
const FILES_AT_ONCE = 500;

/** A replica's cache of indexes. MongoDB holds the truth, and all of this is rebuilt from it. */
export class IndexCache {
  readonly #catalogue: Catalogue;
  readonly #snapshots: Snapshots;
  readonly #indexCache = loadingCache<SearchIndex>((searchIndex) => searchIndex.passages, 100);
  readonly #indexes = loadingCache<IndexedFile>((file) => file.segment.items.length);
  /** For each tenant, while any of its segments is in memory. */
  readonly #lexicons = new Map<string, WeakRef<Lexicon>>();

  constructor(catalogue: Catalogue, snapshots: Snapshots) {
    this.#catalogue = catalogue;
    this.#snapshots = snapshots;
    catalogue.erasing(this.#indexCache.cache);
    catalogue.erasing(this.#indexes.cache);
    catalogue.erasing(this.#lexicons);
  }

  async get(tenant: string, scope: Scope): Promise<SearchIndex> {
    // Sets never change. The whole library does, so each use of it checks the revision.
    const whole = keyOf(tenant, "whole", "");
    const key = scope
      ? keyOf(tenant, digest(scope))
      : whole + (await this.#catalogue.revision(tenant));
    return this.#indexCache.get(key, async () => {
      const sets =
        scope && (await Promise.all(scope.map((set) => this.#catalogue.set(tenant, set))));
      const listed =
        sets?.flatMap(({ files }) => files) ?? (await this.#catalogue.allFiles(tenant));
      const collections = new Set(sets?.flatMap(({ collection }) => collection ?? []));
      const files = [...new Map(listed.map((file) => [file.origin, file])).values()];
      files.sort((a, b) => (a.origin < b.origin ? -1 : 1));
      // A large library's files do not fit their own cache, but its last index has them.
      const { cache } = this.#indexCache;
      const others = [...cache.entries()].filter(([other]) => other.startsWith(keyOf(tenant, "")));
      const inOthers = ({ reading = "" }: FileEntry) =>
        others.find(([, other]) => other.files.has(reading))?.[1].files.get(reading);
      const all = await pLimit(FILES_AT_ONCE).map(files, async (file) => ({
        ...file,
        ...(inOthers(file) ?? (await this.#index(tenant, file))),
      }));
      // No search will ask for an earlier revision again.
      for (const [other] of scope ? [] : others) if (other.startsWith(whole)) cache.delete(other);
      return new SearchIndex(all, [...collections]);
    });
  }

  async #index(tenant: string, { reading: id }: FileEntry): Promise<IndexedFile> {
    if (!id) return { documents: [], segment: new Segment() };
    return this.#indexes.get(keyOf(tenant, id), async () => {
      const reading = await this.#catalogue.reading(tenant, id);
      const documents = await Promise.all(
        reading.documents.map(async (document) => {
          const passages = await this.#snapshots.get(tenant, document.snapshot);
          if (!passages) throw new Error(`Snapshot ${document.snapshot} is missing.`);
          return { ...document, passages };
        }),
      );
      return indexed(documents, this.#lexiconOf(tenant));
    });
  }

  #lexiconOf(tenant: string): Lexicon {
    const known = this.#lexicons.get(tenant)?.deref();
    if (known && known.stems.length < MOST_STEMS) return known;
    const lexicon = new Lexicon();
    this.#lexicons.set(tenant, new WeakRef(lexicon));
    return lexicon;
  }
}

export async function indexed(documents: IndexedFile["documents"], lexicon: Lexicon) {
  const segment: IndexedFile["segment"] = new Segment(lexicon);
  for (const document of documents) {
    for (const passage of document.passages) {
      if (passage.aside) continue;
      const { text, structure } = passage;
      const heading = passage.heading || document.title;
      const entry = { document, passage, heading, text, structure, vector: undefined };
      segment.add(entry, headed(entry));
      // Heartbeats and leases share this thread.
      if (segment.items.length % 500 === 0) await yieldTurn();
    }
  }
  segment.pack();
  return { documents, segment };
}

/** Loads each key once, however many callers want it at the same time. */
function loadingCache<Value extends object>(passagesIn: (value: Value) => number, max = 50_000) {
  const cache = new LRUCache<string, Value, () => Promise<Value>>({
    max,
    maxSize: CACHED_PASSAGES,
    // Capped, or an entry bigger than the cache would be rebuilt for every search.
    sizeCalculation: (value) => Math.min(CACHED_PASSAGES / 2, passagesIn(value) + 1),
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: load }) => load(),
  });
  const get = (key: string, load: () => Promise<Value>) => cache.forceFetch(key, { context: load });
  return { cache, get };
}
