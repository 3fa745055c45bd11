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

/** About a second's work, which is what another copy of the model takes to start. */
const WORTH_COPIES = 16;

/** Its id is the tenant, the model's id and a digest of the text. Each byte is one dimension. */
interface StoredVector {
  readonly tenant: string;
  readonly base64: string;
}

export interface Filling {
  readonly startedAt: number;
  /** Resolves once the index has every vector that was stored before. */
  readonly loaded: Promise<void>;
  /** For a caller that waits: resolves once it has them all, and rejects if anything fails. */
  readonly hurry: () => Promise<void>;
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
    const reads = chunksOf(missingIn(searchIndex), VECTORS_PER_READ);
    // Two at once, so that MongoDB finds some while others are unpacked.
    const loaded = this.#inSteps(searchIndex, reads, 2, signal, (some) => this.#load(some, idOf));
    const done = loaded.then(() =>
      this.#inSteps(searchIndex, stepsOf(searchIndex), STEPS_AT_ONCE, signal, (some) =>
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
    let hurried: Promise<void> | undefined;
    const onEveryCore = async () => {
      await loaded;
      if (searchIndex.passages - searchIndex.vectors.filled > WORTH_COPIES) this.#model.addCopies();
      return done;
    };
    const filling = { startedAt: Date.now(), loaded, hurry: () => (hurried ??= onEveryCore()) };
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
    steps: number[][],
    atOnce: number,
    signal: AbortSignal,
    step: (entries: Entry[]) => Promise<void>,
  ): Promise<void> {
    const waiting = steps.values();
    const work = async () => {
      for (const some of waiting) {
        signal.throwIfAborted();
        await step(some.map((row) => searchIndex.entryAt(row)).filter(({ vector }) => !vector));
        for (const row of some) {
          const { vector } = searchIndex.entryAt(row);
          if (vector) searchIndex.vectors.set(row, bytesOf(vector));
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
        if (stored) entry.vector = Buffer.from(stored.base64, "base64").toString("latin1");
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
        const bytes = Buffer.from((vectors[at] as Int8Array).buffer);
        await this.#stored.insert(idOf(entry), { tenant, base64: bytes.toString("base64") });
        entry.vector = bytes.toString("latin1");
      }),
    );
  }
}

function bytesOf(vector: string): Int8Array {
  const { buffer, byteOffset, length } = Buffer.from(vector, "latin1");
  return new Int8Array(buffer, byteOffset, length);
}

const missingIn = ({ entries, vectors }: SearchIndex) =>
  [...entries.keys()].filter((row) => !vectors.has(row));

const chunksOf = (rows: number[], size: number) =>
  Array.from({ length: Math.ceil(rows.length / size) }, (_, n) =>
    rows.slice(n * size, (n + 1) * size),
  );

/**
 * Passages of like lengths share a step, and so a batch. The steps come in a chance order, since
 * replicas that went the same way would each embed every passage.
 */
function stepsOf(searchIndex: SearchIndex): number[][] {
  const charsAt = (row: number) => searchIndex.entryAt(row).text.length;
  const rows = missingIn(searchIndex).sort((a, b) => charsAt(a) - charsAt(b));
  return chunksOf(rows, PASSAGES_PER_STEP)
    .map((step) => ({ step, place: Math.random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ step }) => step);
}
