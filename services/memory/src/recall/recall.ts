import { LRUCache } from "lru-cache";
import {
  DescribeScope,
  isFromOutside,
  markOf,
  type BodyOf,
  type Evidence,
  type ReplyOf,
  type Scope,
  type SearchMemory,
} from "#contracts";
import { digest, outage, plural, within } from "#runtime";
import { keyOf, type Store } from "#store";
import { refreshed, UNCONFIRMED } from "../consistency/staleness.ts";
import type { Embeddings, EmbeddedQuery } from "../index/embeddings.ts";
import type { Entry, Partition } from "../index/partition.ts";
import type { Replica } from "../index/replica.ts";
import {
  isVisibleTo,
  memoryOf,
  supportsOf,
  topicKeyOf,
  withSupports,
  wordingOf,
  type Item,
} from "../item/item.ts";
import type { Sight } from "./limits.ts";
import { rankEntries } from "./ranking.ts";

/** A few new items are worth a short wait for their vectors. */
const FEW_ITEMS = 16;
const FEW_ITEMS_MS = 200;
const WAITED_MS = 2_000;
/** Each round replaces what the one before found to be stale. */
const ROUNDS = 20;

type Search = BodyOf<typeof SearchMemory>;
type Marks = ReadonlySet<string>;

const TOO_MANY_DOCUMENTS = "The scope is too large to sort facts by, so some may lie outside it.";

/** Scope, permission and validity come first, and relevance second. */
export class Recaller {
  readonly #replica: Replica;
  readonly #embeddings: Embeddings;
  /** Sets never change. */
  readonly #scopes = new LRUCache<string, { marks: Marks | undefined }>({
    maxSize: 500_000,
    sizeCalculation: ({ marks }) => 100 + (marks?.size ?? 0),
  });

  constructor(replica: Replica, embeddings: Embeddings, store: Store) {
    this.#replica = replica;
    this.#embeddings = embeddings;
    store.erasing(this.#scopes);
  }

  async search(
    tenant: string,
    search: Search,
    sight: Sight,
  ): Promise<ReplyOf<typeof SearchMemory>> {
    const { items, indexes } = this.#replica;
    const { query, user, limit, documentSets } = search;
    let index = await indexes.of(tenant);
    if (index.partitionsOf(user).length === 0)
      return { memories: [], recall: { method: "lexical" } };
    const [marks, { embedded, notes }] = await Promise.all([
      documentSets ? this.#marksOf(tenant, documentSets) : sight.marks,
      this.#embedQuery(tenant, search, index.partitionsOf(user)),
    ]);
    if (documentSets && !marks) notes.add(TOO_MANY_DOCUMENTS);

    const isWanted = filterOf(search, marks);
    const tried = new Set<string>();
    const isEligible = (entry: Entry) =>
      isWanted(entry) && (tried.size === 0 || !tried.has(entry.id));
    // The same words can be both shared and the user's own.
    const found = new Map<string, { item: Item; score: number }>();
    for (let round = 0; round < ROUNDS && found.size < limit; round++) {
      const wanted = round === 0 ? limit : 2 * limit;
      const ranked = rankEntries(index.partitionsOf(user), isEligible, query, embedded).slice(
        0,
        wanted,
      );
      const scores = new Map(ranked.map(({ entry, score }) => [entry.id, score]));
      const stored = await items.getAll(tenant, [...scores.keys()]);
      const fresh = await refreshed(this.#replica, tenant, stored);
      if (!fresh.confirmed) notes.add(UNCONFIRMED);
      for (const item of fresh.items
        .flatMap(sight.sees)
        .flatMap((one) => inScope(one, marks, search.web))) {
        const isValid = item.status === "active" && isVisibleTo(item, user);
        if (isValid && !found.has(wordingOf(item)))
          found.set(wordingOf(item), { item, score: scores.get(item.id) ?? 0 });
      }
      if (ranked.length < wanted) break;
      for (const id of scores.keys()) tried.add(id);
    }
    const best = [...found.values()].slice(0, limit);
    // What contradicts them may just have been retired.
    if (best.some(({ item }) => item.conflicts?.length)) index = await indexes.of(tenant);
    return {
      memories: best.map(({ item, score }) => ({
        ...memoryOf(item, index.shownTo(user)),
        alsoIn: undefined,
        score,
      })),
      recall: {
        method: embedded ? "hybrid" : "lexical",
        reason: [...notes].join(" ") || undefined,
      },
    };
  }

  async #embedQuery(
    tenant: string,
    { query, wait }: Search,
    partitions: readonly Partition[],
  ): Promise<{ embedded?: EmbeddedQuery; notes: Set<string> }> {
    const embedded = await this.#embeddings.embedQuery(tenant, query, wait === "download");
    if ("reason" in embedded) {
      if (wait && embedded.loading) throw outage(embedded.reason);
      return { notes: new Set([embedded.reason]) };
    }
    const lacking = (partition: Partition) =>
      partition.entries.length - partition.vectors(embedded.model).filled;
    const missing = () => partitions.reduce((sum, partition) => sum + lacking(partition), 0);
    if (missing() === 0) return { embedded, notes: new Set() };
    const filling = partitions
      .filter((one) => lacking(one) > 0)
      .map((one) => this.#embeddings.fill(tenant, one, embedded.model));
    if (wait || missing() <= FEW_ITEMS) {
      await within(wait ? WAITED_MS : FEW_ITEMS_MS, Promise.all(filling)).catch(() => {});
      await this.#replica.indexes.of(tenant);
    }
    if (missing() === 0) return { embedded, notes: new Set() };
    const reason = `${plural(missing(), "item")} cannot be searched by meaning yet.`;
    if (wait) throw outage(reason);
    return { embedded, notes: new Set([reason]) };
  }

  async #marksOf(tenant: string, scope: Scope): Promise<Marks | undefined> {
    if (!scope) return undefined;
    const key = keyOf(tenant, digest(scope));
    const known = this.#scopes.get(key);
    if (known) return known.marks;
    const reply = await this.#replica.worker.bus.call(DescribeScope, tenant, {
      scope,
      withMarks: true,
    });
    const marks = reply.marks && new Set(reply.marks);
    this.#scopes.set(key, { marks });
    return marks;
  }
}

/** A quote passes by its source's name too, since it may carry over to the version in scope. */
function filterOf({ types, topic, web }: Search, marks: Marks | undefined) {
  const topicKey = topicKeyOf(topic);
  const mayBeInScope = ({ supports }: Entry) =>
    !marks ||
    supports.length === 0 ||
    supports.some((quotes) =>
      quotes.every((q) => marks.has(q.snapshot) || (q.source ? marks.has(q.source) : web)),
    );
  return (entry: Entry) =>
    (!types || types.includes(entry.type)) &&
    (!topicKey || entry.topicKey === topicKey) &&
    mayBeInScope(entry);
}

/** The item with the evidence that is in scope, or nothing if it has evidence and none is. */
function inScope(item: Item, marks: Marks | undefined, web = false): Item[] {
  if (!marks || item.evidence.length === 0) return [item];
  const isInScope = (quote: Evidence) =>
    marks.has(markOf(quote.snapshot)) || (web && isFromOutside(quote));
  const quotes = supportsOf(item).find((support) => support.every(isInScope));
  return quotes ? [withSupports(item, [quotes])] : [];
}
