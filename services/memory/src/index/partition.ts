import type { MemoryType } from "#contracts";
import { VectorIndex, type Postings } from "#search";
import { bytesOf, type Item } from "../item/item.ts";

/** What ranking and filtering need of an active item. Its text stays in MongoDB. */
export interface Entry {
  readonly id: string;
  readonly user: string | undefined;
  readonly type: MemoryType;
  readonly topicKey: string | undefined;
  readonly wording: string;
  readonly runId: string | undefined;
  readonly terms: readonly string[];
  /** For each set of quotes, the marks of each quote's snapshot and, if it is a document's, source. */
  readonly supports: readonly (readonly { snapshot: string; source?: string }[])[];
  readonly createdAt: string;
  readonly expiresAtMs: number;
  /** Kept as text, since so many small buffers would slow every garbage collection. */
  readonly vector: Item["vector"];
  /** Its place in its partition. */
  row: number;
}

/**
 * The index of one owner's items. Nobody else's can affect a score, and unlike a file's segment it
 * can lose an item without a trace.
 */
export class Partition implements Postings {
  readonly entries: Entry[] = [];
  readonly lengths: number[] = [];
  totalLength = 0;
  /** Few, and needed by every run. */
  readonly preferences = new Set<Entry>();
  readonly lessons = new Set<Entry>();
  /** A row is listed once for each time that it has the stem. */
  readonly #postings = new Map<string, number[]>();
  #vectors: { model: string; capacity: number; index: VectorIndex } | undefined;

  add(entry: Entry): void {
    entry.row = this.entries.push(entry) - 1;
    this.lengths.push(entry.terms.length);
    this.totalLength += entry.terms.length;
    if (entry.type === "preference") this.preferences.add(entry);
    if (entry.type === "lesson") this.lessons.add(entry);
    for (const term of entry.terms) {
      const holders = this.#postings.get(term);
      if (holders) holders.push(entry.row);
      else this.#postings.set(term, [entry.row]);
    }
    if (entry.row === this.#vectors?.capacity) this.#vectors = undefined;
    this.#setVector(entry.row, entry);
  }

  /** The last entry takes its row, so that the statistics are those of an index that never had it. */
  remove(entry: Entry): void {
    const last = this.entries.pop() as Entry;
    this.lengths.pop();
    this.totalLength -= entry.terms.length;
    this.preferences.delete(entry);
    this.lessons.delete(entry);
    for (const term of entry.terms) {
      const holders = this.#postings.get(term) ?? [];
      holders.splice(holders.lastIndexOf(entry.row), 1);
      if (holders.length === 0) this.#postings.delete(term);
    }
    this.#clearVector(entry);
    if (last === entry) return;
    this.#clearVector(last);
    for (const term of last.terms) {
      const holders = this.#postings.get(term) ?? [];
      holders[holders.lastIndexOf(last.row)] = entry.row;
    }
    last.row = entry.row;
    this.entries[last.row] = last;
    this.lengths[last.row] = last.terms.length;
    this.#setVector(last.row, last);
  }

  each(stem: string, visit: (row: number, times: number) => void): void {
    for (const row of this.rowsWith(stem)) visit(row, 1);
  }

  rowsWith(stem: string): readonly number[] {
    return this.#postings.get(stem) ?? [];
  }

  /** Its vectors from one model, by row. */
  vectors(model: string): VectorIndex {
    if (this.#vectors?.model === model) return this.#vectors.index;
    const capacity = Math.ceil(this.entries.length * 1.1) + 16;
    const index = new VectorIndex(capacity);
    this.#vectors = { model, capacity, index };
    for (const entry of this.entries) this.#setVector(entry.row, entry);
    return index;
  }

  #setVector(row: number, { vector }: Entry): void {
    if (vector && vector.model === this.#vectors?.model)
      this.#vectors.index.set(row, bytesOf(vector.base64));
  }

  #clearVector({ row }: Entry): void {
    this.#vectors?.index.clear(row);
  }
}
