import { setImmediate as yieldTurn } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Passage } from "#contracts";
import { digest } from "#runtime";
import { headed, queryTermsOf, rank, Segment } from "#search";
import { keyOf } from "#store";
import { WebError, type Web } from "#web";
import type { Library } from "./library.ts";
import { sentOf } from "../snapshots/snapshots.ts";

/** Long enough for a run to put several queries to one version of a page. */
const FRESH_MS = 10 * 60 * 1_000;
const CACHED_PASSAGES = 20_000;

interface IndexedPage {
  readonly source: string;
  readonly gap: string | undefined;
  readonly segment: Segment<Passage>;
}

/** Web pages as snapshots. They are evidence, but never join a tenant's documents. */
export class WebPages {
  readonly #library: Library;
  readonly #web: () => Promise<Web>;
  readonly #recent = new LRUCache<string, IndexedPage, { tenant: string; url: string }>({
    ttl: FRESH_MS,
    maxSize: CACHED_PASSAGES,
    // Capped, or a page bigger than the cache would be fetched for every query.
    sizeCalculation: ({ segment }) => Math.min(CACHED_PASSAGES / 2, segment.items.length + 1),
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => this.#read(context.tenant, context.url),
  });

  constructor(library: Library, web: () => Promise<Web>) {
    this.#library = library;
    this.#web = web;
    library.store.erasing(this.#recent);
  }

  /** Rejects with a `WebError` when the page cannot be fetched or read. */
  async search(tenant: string, url: string, query: string, limit: number) {
    const { source, gap, segment } = await this.#recent.forceFetch(keyOf(tenant, digest(url)), {
      context: { tenant, url },
    });
    const { hits, rarity } = rank([segment], queryTermsOf(query), limit);
    // A page in another language may share no word with the query and still answer it.
    const passages = hits.length > 0 ? hits.map(({ item }) => item) : segment.items.slice(0, limit);
    return { source, passages, rarity, gap };
  }

  async #read(tenant: string, url: string): Promise<IndexedPage> {
    const { catalogue, snapshots } = this.#library;
    const fetched = await (await this.#web()).pages.fetch(tenant, url);
    const { reason, title, snapshot } = await catalogue.readPage(tenant, fetched);
    const passages = (snapshot && (await snapshots.get(tenant, snapshot))) || [];
    if (!snapshot || passages.length === 0) throw new WebError(reason ?? "The page has no text.");

    const source = fetched.url;
    const segment = new Segment<Passage>();
    for (const stored of passages.filter(({ aside }) => !aside)) {
      const passage = { ...sentOf(stored), source, snapshot, heading: stored.heading || title };
      segment.add(passage, headed(passage));
      // Heartbeats and leases share this thread.
      if (segment.items.length % 200 === 0) await yieldTurn();
    }
    return { source, gap: reason, segment };
  }
}
