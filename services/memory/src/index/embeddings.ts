import { EmbedTexts, type BodyOf } from "#contracts";
import { CotejoError, messageOf } from "#runtime";
import { keyOf, type Store } from "#store";
import { bytesOf } from "../item/item.ts";
import type { Entry, Partition } from "./partition.ts";
import type { Replica } from "./replica.ts";
import { textOf } from "./tenant-index.ts";

const PATIENCE_MS = 2_000;
const BACKGROUND_PATIENCE_MS = 60_000;
const ITEMS_PER_STEP = 16;

/** Texts about nothing that anyone stores. How near a query is to them is what "unrelated" measures. */
const UNRELATED = [
  "The lighthouse keeper painted the door green.",
  "A cactus needs very little water in winter.",
  "El violinista perdió su bufanda en el tren.",
  "Los pingüinos incuban sus huevos sobre el hielo.",
];

export interface EmbeddedQuery {
  readonly model: string;
  readonly query: Int8Array;
  readonly unrelated: readonly Int8Array[];
}

export interface NotEmbedded {
  readonly reason: string;
  readonly loading: boolean;
}

/** Embeds queries and items with the library's model. Recall can do without, and never waits long. */
export class Embeddings {
  readonly #replica: Replica;
  readonly #unrelated = new Map<string, Int8Array[]>();
  /** The owners whose items are being embedded. Taking one out stops the work. */
  readonly #filling = new Map<string, symbol>();

  constructor(replica: Replica, store: Store) {
    this.#replica = replica;
    store.erasing(this.#filling);
  }

  async embedQuery(
    tenant: string,
    text: string,
    download: boolean,
  ): Promise<EmbeddedQuery | NotEmbedded> {
    const reply = await this.#embed(tenant, { as: "query", texts: [text], download }, PATIENCE_MS);
    if ("reason" in reply) return reply;
    const { model, vectors } = reply;
    let unrelated = this.#unrelated.get(model);
    if (!unrelated) {
      // As queries, since documents wait behind whatever the library is embedding.
      const others = await this.#embed(
        tenant,
        { as: "query", texts: UNRELATED, download },
        PATIENCE_MS,
      );
      if ("reason" in others) return others;
      this.#unrelated.set(model, (unrelated = others.vectors.map(bytesOf)));
    }
    return { model, query: bytesOf(vectors[0] ?? ""), unrelated };
  }

  /** Starts to embed the items that lack a vector. Resolves when that ends, or if it had begun. */
  async fill(tenant: string, partition: Partition, model: string): Promise<void> {
    const key = keyOf(tenant, partition.entries[0]?.user ?? "*");
    if (this.#filling.has(key)) return;
    const token = Symbol();
    this.#filling.set(key, token);
    const missing = partition.entries.filter(({ vector }) => vector?.model !== model);
    try {
      while (missing.length > 0 && this.#filling.get(key) === token) {
        if (!(await this.#step(tenant, missing.splice(-ITEMS_PER_STEP), model))) break;
      }
    } catch (error) {
      // The next recall takes it up again.
      this.#replica.worker.log.debug({ tenant, reason: messageOf(error) }, "embedding stopped");
    } finally {
      if (this.#filling.get(key) === token) this.#filling.delete(key);
    }
  }

  stop(): void {
    this.#filling.clear();
  }

  async #step(tenant: string, entries: readonly Entry[], model: string): Promise<boolean> {
    const { items, indexes } = this.#replica;
    const ids = entries.map(({ id }) => id);
    const stored = await items.getAll(tenant, ids);
    // Another replica may have come this way.
    const lacking = stored.filter(({ vector }) => vector?.model !== model);
    const request = { as: "document" as const, texts: lacking.map(textOf), download: false };
    const reply = await this.#embed(tenant, request, BACKGROUND_PATIENCE_MS);
    if ("reason" in reply || reply.model !== model) return false;
    const vectors = lacking.map(
      ({ id }, at) => [id, { model, base64: reply.vectors[at] ?? "" }] as const,
    );
    await Promise.all(vectors.map(([id, vector]) => items.setVector(tenant, id, vector)));
    await items.changes.record(tenant, ids);
    await indexes.of(tenant);
    return true;
  }

  #embed(tenant: string, request: BodyOf<typeof EmbedTexts>, timeoutMs: number) {
    return this.#replica.worker.bus
      .call(EmbedTexts, tenant, request, timeoutMs)
      .catch((error: unknown): NotEmbedded => {
        if (!(error instanceof CotejoError)) throw error;
        return {
          reason: "The library, which runs the embedding model, did not answer.",
          loading: false,
        };
      });
  }
}
