import { LRUCache } from "lru-cache";
import type { Document } from "mongodb";
import { batchedByKey, outage, systemClock, systemRandom, type Clock, type Random } from "#runtime";
import type { Collection } from "./collection.ts";

const CONTENTION_DEADLINE_MS = 10_000;

/** A pure decision. It may run again on newer state, and must not alter the state it is given. */
export type Change<T, Answer> = (state: T | undefined) => readonly [T | undefined, Answer];

interface Queued<T> {
  readonly change: Change<T, unknown>;
  readonly likelyNew: boolean;
}

interface Loaded<T> {
  readonly state: T;
  readonly version: number;
  readonly outdated: boolean;
}

/** What `Versioned` needs of a collection. */
export type Rows<T> = Pick<
  Collection<T & { version: number }>,
  "format" | "getWithFormat" | "insert" | "replace" | "patch" | "erasing"
>;

export interface VersionedOptions<T> {
  readonly cachedDocuments?: number;
  /** How many ordinary documents a big one counts as in the cache, besides itself. */
  readonly extraOf?: (state: T) => number;
  readonly clock?: Clock;
  readonly random?: Random;
}

/**
 * Documents that any replica may change, by compare-and-set. Changes that queue for one document
 * are decided together and share a write, which is what lets a hot ledger keep up.
 */
export class Versioned<T extends object> {
  readonly #rows: Rows<T>;
  readonly #clock: Clock;
  readonly #random: Random;
  readonly #apply: (id: string, change: Queued<T>) => Promise<{ answer: unknown }>;
  /** Only a guess at the stored state: the version check catches a stale one. */
  readonly #lastSeen: LRUCache<string, Loaded<T>>;

  constructor(rows: Rows<T>, options: VersionedOptions<T> = {}) {
    const { cachedDocuments = 2_000, extraOf = () => 0 } = options;
    this.#rows = rows;
    this.#clock = options.clock ?? systemClock;
    this.#random = options.random ?? systemRandom;
    this.#apply = batchedByKey((id, changes) => this.#decideAndWrite(id, changes), this.#clock);
    this.#lastSeen = rows.erasing(
      new LRUCache<string, Loaded<T>>({
        max: cachedDocuments,
        maxSize: cachedDocuments,
        sizeCalculation: ({ state }) => 1 + Math.floor(extraOf(state)),
      }),
    );
  }

  /**
   * Answers only when a journaled write has confirmed the state that the answer rests on. For a
   * document that is `likelyNew`, it tries to insert before it reads.
   */
  async update<Answer>(id: string, change: Change<T, Answer>, likelyNew = false): Promise<Answer> {
    const { answer } = await this.#apply(id, { change, likelyNew });
    return answer as Answer;
  }

  /** It caches nothing new, since most of what is only read will never be changed. */
  async read(id: string): Promise<T | undefined> {
    return (await this.#load(id, this.#lastSeen.has(id)))?.state;
  }

  /** Possibly stale, and so never the grounds for a decision. */
  async peek(id: string): Promise<T | undefined> {
    return (this.#lastSeen.get(id) ?? (await this.#load(id)))?.state;
  }

  forget(id: string): void {
    this.#lastSeen.delete(id);
  }

  async #decideAndWrite(id: string, changes: readonly Queued<T>[]) {
    const giveUpAt = this.#clock.elapsed() + CONTENTION_DEADLINE_MS;
    let loaded = this.#lastSeen.get(id);
    if (!loaded && !changes.every(({ likelyNew }) => likelyNew)) loaded = await this.#load(id);
    for (;;) {
      let state = loaded?.state;
      const answers = changes.map(({ change }) => {
        try {
          const [next, answer] = change(state);
          state = next ?? state;
          return { answer };
        } catch (error) {
          return error instanceof Error ? error : new Error(String(error));
        }
      });
      if (!state || (await this.#write(id, loaded, state))) return answers;
      if (this.#clock.elapsed() > giveUpAt)
        throw outage("MongoDB is unavailable: too many writers.");
      loaded = await this.#load(id);
    }
  }

  async #load(id: string, keep = true): Promise<Loaded<T> | undefined> {
    const row = await this.#rows.getWithFormat(id);
    if (!row) return void this.#lastSeen.delete(id);
    const { version, ...state } = row.document;
    const loaded = { state: state as T, version, outdated: row.format < this.#rows.format };
    if (keep) this.#lastSeen.set(id, loaded);
    return loaded;
  }

  async #write(id: string, before: Loaded<T> | undefined, state: T): Promise<boolean> {
    // An unchanged document keeps its version, so that confirming it disturbs no other writer.
    const unchanged = before?.state === state && !before.outdated;
    // A new one is random. A read can see a write that a crash or a failover then undoes, and a
    // counter would give that write's number to a different state.
    const version = unchanged ? before.version : this.#random.below(2 ** 48 - 1);
    // Null matches a document from before its collection had versions.
    const condition = { version: before?.version ?? null };
    let written: boolean;
    if (!before) written = await this.#rows.insert(id, { ...state, version });
    else if (before.outdated)
      written = await this.#rows.replace(id, { ...state, version }, condition);
    else written = await this.#rows.patch(id, difference(before.state, state, version), condition);
    if (written) this.#lastSeen.set(id, { state, version, outdated: false });
    return written;
  }
}

/** Sends only the fields that changed, and only the new end of a list that grew. */
function difference(before: Document, after: Document, version: number): Document {
  const update: Record<string, Document> = { $set: { version } };
  const add = (operator: string, field: string, value: unknown) => {
    (update[operator] ??= {})[field] = value;
  };
  for (const field in before) {
    if (after[field] === undefined && before[field] !== undefined) add("$unset", field, "");
  }
  for (const field in after) {
    const old: unknown = before[field];
    const value: unknown = after[field];
    if (old === value || value === undefined) continue;
    if (Array.isArray(old) && Array.isArray(value) && old.every((x, i) => x === value[i])) {
      add("$push", field, { $each: value.slice(old.length) });
    } else add("$set", field, value);
  }
  return update;
}
