import { LRUCache } from "lru-cache";
import { Memory, type Finding, type RunAddress } from "#contracts";
import { batchedByKey, digest } from "#runtime";
import { queryTermsOf, rank, Segment, wordsOf } from "#search";
import { keyOf, type Collection, type Store } from "#store";

const CACHED_TENANTS = 200;
/** Replicas' clocks differ and writes take time, so a refresh also reads a little way back. */
const OVERLAP_MS = 60_000;

/** A retracted fact stays stored, so that no later run can bring it back. */
type Fact = Pick<Memory, "id" | "content" | "evidence" | "runId" | "createdAt"> & {
  readonly tenant: string;
  readonly retracted?: boolean;
};

interface Index {
  readonly ids: Set<string>;
  readonly segment: Segment<string>;
  readUpTo: number;
}

/** The findings that the critic has passed, for each tenant. */
export class Facts {
  readonly #facts: Collection<Fact>;
  readonly #indexes = new LRUCache<string, Index>({ max: CACHED_TENANTS });

  private constructor(facts: Collection<Fact>) {
    this.#facts = facts;
  }

  static async open(store: Store): Promise<Facts> {
    const indexes = [{ key: { tenant: 1, createdAt: 1 } }];
    return new Facts(await store.collection<Fact>({ name: "memory_items", indexes }));
  }

  /** The same claim on the same evidence is one fact, however many runs find it. */
  async remember({ tenant, runId }: RunAddress, findings: readonly Finding[]): Promise<void> {
    const createdAt = new Date().toISOString();
    await Promise.all(
      findings.map(async ({ claim, evidence, verdict, reviewed }) => {
        const id = digest([wordsOf(claim), evidence.map((e) => [e.snapshot, e.start, e.end])]);
        const fact = { id, tenant, content: claim, evidence, runId, createdAt };
        // A person's verdict outranks whatever is stored.
        if (reviewed)
          await this.#facts.replace(keyOf(tenant, id), {
            ...fact,
            retracted: verdict !== "supported",
          });
        else if (verdict === "supported") await this.#facts.insert(keyOf(tenant, id), fact);
      }),
    );
  }

  async recall(
    tenant: string,
    query: string,
    limit: number,
  ): Promise<(Memory & { score: number })[]> {
    const { segment } = await this.#refreshed(tenant);
    // The index only finds ids. What is recalled comes from MongoDB, which knows of retractions.
    const { hits } = rank([segment], queryTermsOf(query), 2 * limit);
    const facts = await Promise.all(hits.map(({ item: id }) => this.#facts.get(keyOf(tenant, id))));
    return facts
      .flatMap((fact) =>
        fact && !fact.retracted
          ? [
              {
                ...Memory.parse({
                  ...fact,
                  type: "fact",
                  class: "semantic",
                  scope: "tenant",
                  status: "active",
                  trust: "checked",
                  confidence: 0.9,
                  updatedAt: fact.createdAt,
                }),
                score: 1,
              },
            ]
          : [],
      )
      .slice(0, limit);
  }

  /** Recalls that arrive together share one look for new facts. */
  readonly #refreshed = batchedByKey<void, Index>(async (tenant, waiting) => {
    const index = this.#indexes.get(tenant) ?? {
      ids: new Set<string>(),
      segment: new Segment<string>(),
      readUpTo: 0,
    };
    const now = Date.now();
    const since = new Date(index.readUpTo - OVERLAP_MS).toISOString();
    const recent = await this.#facts.find(
      { tenant, createdAt: { $gte: since } },
      { fields: ["id", "content"] },
    );
    for (const { id, content } of recent) {
      if (!index.ids.has(id)) index.segment.add(id, content);
      index.ids.add(id);
    }
    index.readUpTo = now;
    this.#indexes.set(tenant, index);
    return waiting.map(() => index);
  });
}
