import type { Binary } from "mongodb";
import { LIMITS } from "#contracts";
import { allSettled } from "#runtime";
import { keyOf, type Collection, type Store } from "#store";

/** Writes share a commit, so a big file goes in steps and holds up nobody else's for long. */
const CHUNKS_PER_WRITE = 4;

interface Chunk {
  /** The size of the whole file. */
  readonly size: number;
  readonly data: Uint8Array | Binary;
}

export const chunksIn = (size: number) => Math.max(1, Math.ceil(size / LIMITS.chunkBytes));

/** The bytes of files as they were sent, each under its hash, in chunks that fit in a message. */
export class Originals {
  readonly #chunks: Collection<Chunk>;

  private constructor(chunks: Collection<Chunk>) {
    this.#chunks = chunks;
  }

  static async open(store: Store): Promise<Originals> {
    return new Originals(await store.collection({ name: "library_originals" }));
  }

  /** The first chunk goes last, so an original that exists is whole. */
  async keep(tenant: string, hash: string, bytes: Buffer): Promise<void> {
    const size = bytes.length;
    const write = (index: number) => {
      const data = bytes.subarray(index * LIMITS.chunkBytes, (index + 1) * LIMITS.chunkBytes);
      return this.#chunks.insert(keyOf(tenant, hash, index), { size, data });
    };
    const later = Array.from({ length: chunksIn(size) - 1 }, (_, index) => index + 1);
    if (later.length > 0 && (await this.sizesOf(tenant, [hash])).has(hash)) return;
    while (later.length > 0) await allSettled(later.splice(0, CHUNKS_PER_WRITE).map(write));
    await write(0);
  }

  /** The size of each of these originals that is kept. */
  async sizesOf(tenant: string, hashes: readonly string[]): Promise<Map<string, number>> {
    if (hashes.length === 0) return new Map();
    const hashOf = new Map(hashes.map((hash) => [keyOf(tenant, hash, 0), hash]));
    const found = await this.#chunks.aggregate<{ _id: string; size: number }>([
      { $match: { _id: { $in: [...hashOf.keys()] } } },
      { $project: { size: 1 } },
    ]);
    return new Map(found.map(({ _id, size }) => [hashOf.get(_id) ?? "", size]));
  }

  async chunk(tenant: string, hash: string, index: number) {
    const chunk = await this.#chunks.get(keyOf(tenant, hash, index));
    if (!chunk) return undefined;
    const { size, data } = chunk;
    return { size, data: Buffer.from(data instanceof Uint8Array ? data : data.value()) };
  }

  async whole(tenant: string, hash: string, size: number): Promise<Buffer> {
    const chunks = Array.from({ length: chunksIn(size) }, async (_, index) => {
      const chunk = await this.chunk(tenant, hash, index);
      if (!chunk) throw new Error(`A chunk of original ${hash} is missing.`);
      return chunk.data;
    });
    return Buffer.concat(await allSettled(chunks));
  }
}
