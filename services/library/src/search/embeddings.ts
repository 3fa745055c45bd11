import { setImmediate as yieldTurn } from "node:timers/promises";
import type { Worker } from "#bus";
import { MAX_COPIES, type LocalModel } from "#local-models";
import { allSettled, digest, messageOf } from "#runtime";
import { headed, toBytes } from "#search";
import { keyOf, type Collection, type Store } from "#store";
import type { Entry, SearchIndex } from "./search-index.ts";

const VECTORS_PER_READ = 2_000;
/** Few enough that a command that exits loses little, and that other scopes get their turn. */
const PASSAGES_PER_STEP = 4;
/** One step more than the model can run, so that it never waits for MongoDB. */
const STEPS_AT_ONCE = MAX_COPIES + 1;

/** Its id is the tenant, the model's id and a digest of the text. Each byte is one dimension. */
interface StoredVector {
  readonly tenant: string;
  readonly base64: string;
}

export interface Filling {
  readonly startedAt: number;
  /** Resolves once the index has every vector that was stored before. */
  readonly loaded: Promise<void>;
  /** Resolves once it has them all, and rejects if the model or MongoDB fails. */
  readonly done: Promise<void>;
}

/** Gives an index's passages their vectors, from MongoDB where it can and else from the model. */
export class Embeddings {
  readonly #stored: Collection<StoredVector>;
  readonly #model: LocalModel;
  readonly #log: Worker["log"];
  readonly #fillings = new WeakMap<SearchIndex, Filling>();
  readonly #running = new Map<Promise<unknown>, { tenant: string; halt: AbortController }>();
  /** Scopes overlap, and must not embed the same passage side by side. */
  readonly #inHand = new Map<Entry, Promise<void>>();
  #stopped = false;

  private constructor(stored: Collection<StoredVector>, model: LocalModel, log: Worker["log"]) {
    this.#stored = stored;
    this.#model = model;
    this.#log = log;
  }

  static async open(store: Store, model: LocalModel, log: Worker["log"]): Promise<Embeddings> {
    const stored = await store.collection<StoredVector>({ name: "library_vectors" });
    const embeddings = new Embeddings(stored, model, log);
    store.onErase((erased) => {
      for (const { tenant, halt } of embeddings.#running.values()) {
        if (tenant === erased) halt.abort();
      }
    });
    return embeddings;
  }

  /** Starts to fill the index in the background, unless that has begun. */
  fill(tenant: string, searchIndex: SearchIndex, modelId: string): Filling {
    const known = this.#fillings.get(searchIndex);
    if (known) return known;
    const idOf = (entry: Entry) => keyOf(tenant, modelId, digest(headed(entry)));
    const halt = new AbortController();
    if (this.#stopped) halt.abort();
    const { signal } = halt;
    const loaded = this.#inSteps(searchIndex, VECTORS_PER_READ, 1, signal, (some) =>
      this.#load(some, idOf),
    );
    const done = loaded.then(() =>
      this.#inSteps(searchIndex, PASSAGES_PER_STEP, STEPS_AT_ONCE, signal, (some) =>
        this.#once(some, (own) => this.#embed(tenant, own, idOf, signal)),
      ),
    );
    const running = done
      .catch((error: unknown) => {
        // The next search takes it up again.
        this.#fillings.delete(searchIndex);
        if (signal.aborted) return;
        this.#log.warn({ tenant, reason: messageOf(error) }, "embedding stopped");
      })
      .finally(() => this.#running.delete(running));
    this.#running.set(running, { tenant, halt });
    const filling = { startedAt: Date.now(), loaded, done };
    this.#fillings.set(searchIndex, filling);
    return filling;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const { halt } of this.#running.values()) halt.abort();
    await Promise.all(this.#running.keys());
  }

  /** Hands `step` the entries that lack a vector, and puts the vectors that it finds on the index. */
  async #inSteps(
    searchIndex: SearchIndex,
    size: number,
    atOnce: number,
    signal: AbortSignal,
    step: (entries: Entry[]) => Promise<void>,
  ): Promise<void> {
    const rows = [...searchIndex.entries.keys()].filter((row) => !searchIndex.vectors.has(row));
    let next = 0;
    const work = async () => {
      while (next < rows.length) {
        signal.throwIfAborted();
        const some = rows.slice(next, (next += size));
        await step(some.map((row) => searchIndex.entryAt(row)).filter(({ vector }) => !vector));
        for (const row of some) {
          const { vector } = searchIndex.entryAt(row);
          if (vector) searchIndex.vectors.set(row, vector);
        }
        // Heartbeats and leases share this thread.
        await yieldTurn();
      }
    };
    await allSettled(Array.from({ length: atOnce }, work));
  }

  async #once(entries: Entry[], work: (own: Entry[]) => Promise<void>): Promise<void> {
    const others = entries.flatMap((entry) => this.#inHand.get(entry) ?? []);
    const own = entries.filter((entry) => !this.#inHand.has(entry));
    const working = work(own).finally(() => own.forEach((entry) => this.#inHand.delete(entry)));
    for (const entry of own) this.#inHand.set(entry, working);
    await allSettled([working, ...others]);
  }

  async #load(entries: Entry[], idOf: (entry: Entry) => string): Promise<void> {
    await Promise.all(
      entries.map(async (entry) => {
        const stored = await this.#stored.get(idOf(entry));
        if (stored) entry.vector = new Int8Array(Buffer.from(stored.base64, "base64"));
      }),
    );
  }

  async #embed(
    tenant: string,
    entries: Entry[],
    idOf: (entry: Entry) => string,
    signal: AbortSignal,
  ): Promise<void> {
    // Another replica may have come this way since the index was loaded.
    await this.#load(entries, idOf);
    const missing = entries.filter(({ vector }) => !vector);
    if (missing.length === 0) return;
    const { prefixes } = await this.#model.load();
    const texts = missing.map((entry) => [prefixes.document + headed(entry)] as const);
    const vectors = (await this.#model.run(texts, "background")).map(toBytes);
    signal.throwIfAborted();
    await allSettled(
      missing.map(async (entry, at) => {
        const vector = vectors[at] as Int8Array;
        const base64 = Buffer.from(vector.buffer).toString("base64");
        await this.#stored.insert(idOf(entry), { tenant, base64 });
        entry.vector = vector;
      }),
    );
  }
}
