import { createRequire } from "node:module";
import type * as USearch from "usearch";
import { bestIndexes } from "./best.ts";

/** Below this, a scan in JavaScript takes a few milliseconds. */
const NATIVE_FROM_ROWS = 4_000;

/** A direction, in a quarter of the space. Its length is lost, which a cosine does not need. */
export function toBytes(vector: Float32Array): Int8Array {
  const peak = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return Int8Array.from(vector, (value) => Math.round((value / peak) * 127));
}

let native: typeof USearch | null | undefined;

/** The same scan with SIMD. It is an optional dependency, since not every platform has a build. */
function nativeScan() {
  if (native === undefined) {
    try {
      native = createRequire(import.meta.url)("usearch") as typeof USearch;
    } catch {
      native = null;
    }
  }
  return native;
}

function dot(matrix: Int8Array, offset: number, vector: Int8Array): number {
  let sum = 0;
  for (let i = 0; i < vector.length; i++) sum += (matrix[offset + i] ?? 0) * (vector[i] ?? 0);
  return sum;
}

const lengthOf = (vector: Int8Array) => Math.sqrt(dot(vector, 0, vector));

/** One vector for each passage of a scope, filled in as they become known. Its scan is exact. */
export class VectorIndex {
  #matrix = new Int8Array(0);
  /** Zero for a row that has no vector yet. */
  readonly #lengths: Float32Array;
  #filled = 0;

  constructor(rows: number) {
    this.#lengths = new Float32Array(rows);
  }

  get filled(): number {
    return this.#filled;
  }

  has(row: number): boolean {
    return Boolean(this.#lengths[row]);
  }

  /** Leaves the row without a vector. */
  clear(row: number): void {
    if (!this.has(row)) return;
    const width = this.#matrix.length / this.#lengths.length;
    this.#matrix.fill(0, row * width, (row + 1) * width);
    this.#lengths[row] = 0;
    this.#filled--;
  }

  set(row: number, vector: Int8Array): void {
    if (this.#filled === 0) this.#matrix = new Int8Array(this.#lengths.length * vector.length);
    if (!this.has(row)) this.#filled++;
    this.#matrix.set(vector, row * vector.length);
    this.#lengths[row] = lengthOf(vector) || 1;
  }

  /** The cosine of each row with the query. A row without a vector has none. */
  similarityTo(query: Int8Array): (row: number) => number | undefined {
    const queryLength = lengthOf(query) || 1;
    return (row) => {
      const length = this.#lengths[row];
      if (!length) return undefined;
      return dot(this.#matrix, row * query.length, query) / (length * queryLength);
    };
  }

  /** The rows nearest to the query, nearest first. */
  nearest(query: Int8Array, limit: number): number[] {
    const count = Math.min(limit, this.#filled);
    if (count === 0) return [];
    const usearch = this.#filled >= NATIVE_FROM_ROWS && nativeScan();
    if (usearch) {
      const { Cos } = usearch.MetricKind;
      const { keys } = usearch.exactSearch(this.#matrix, query, query.length, count, Cos, 1);
      return Array.from(keys, Number).filter((row) => this.has(row));
    }
    const similarity = this.similarityTo(query);
    return bestIndexes(
      this.#lengths.map((_, row) => similarity(row) ?? -Infinity),
      count,
    );
  }
}
