import { LRUCache } from "lru-cache";
import { sha256 } from "#runtime";
import { codePointLength } from "#search";
import { keyOf, type Collection, type Store } from "#store";

/** These keep each part far below MongoDB's 16 MiB, whatever its characters. */
const PASSAGES_PER_PART = 500;
const CHARS_PER_PART = 1_000_000;
const CACHED_CHARS = 32_000_000;

export interface StoredPassage {
  /** Offsets in code points. */
  readonly start: number;
  readonly end: number;
  readonly heading: string;
  /** The text between the passage before and this one, such as a heading's line. */
  readonly lead: string;
  readonly text: string;
  /** Counted from 1, in formats that have pages. A passage never spans two. */
  readonly page?: number;
}

/** A text as passages and what lies between them. */
export interface ChunkedText {
  readonly snapshot: string;
  readonly passages: StoredPassage[];
  readonly tail: string;
}

/** Joining every `lead` and `text`, and then the last `tail`, gives the text that was hashed. */
interface Part {
  readonly tenant: string;
  readonly parts: number;
  /** In the first part only. */
  readonly cutId?: string;
  readonly passages: StoredPassage[];
  readonly tail: string;
}

/** Immutable texts, each named by its hash, and stored already cut into passages. */
export class Snapshots {
  readonly #parts: Collection<Part>;
  readonly #cache = new LRUCache<string, ChunkedText>({
    maxSize: CACHED_CHARS,
    // Capped, or a text bigger than the cache would be loaded again for each use.
    sizeCalculation: ({ passages, tail }) =>
      Math.min(CACHED_CHARS / 2, (passages.at(-1)?.end ?? 0) + tail.length + 200),
  });

  private constructor(parts: Collection<Part>) {
    this.#parts = parts;
    parts.erasing(this.#cache);
  }

  static async open(store: Store): Promise<Snapshots> {
    return new Snapshots(await store.collection<Part>({ name: "library_snapshots" }));
  }

  async add(tenant: string, { snapshot, passages, tail }: ChunkedText): Promise<void> {
    const groups = inParts(passages);
    const parts = groups.length;
    const partOf = (index: number) => ({
      tenant,
      parts,
      passages: groups[index] ?? [],
      tail: index === parts - 1 ? tail : "",
    });
    // The same text can be cut in two ways, as Markdown and as plain text. Later parts are named
    // by the cut, and the first part goes last, so a snapshot that exists is whole and of one cut.
    const cutId = sha256(JSON.stringify(passages.map((p) => [p.start, p.end, p.heading]))).slice(
      0,
      16,
    );
    await Promise.all(
      Array.from({ length: parts - 1 }, (_, index) =>
        this.#parts.insert(keyOf(tenant, snapshot, cutId, index + 1), partOf(index + 1)),
      ),
    );
    await this.#parts.insert(keyOf(tenant, snapshot), { ...partOf(0), cutId });
  }

  async get(tenant: string, snapshot: string): Promise<StoredPassage[] | undefined> {
    return (await this.#load(tenant, snapshot))?.passages;
  }

  /** The text between two offsets in code points, and the length of the whole. */
  async slice(tenant: string, snapshot: string, from: number, to: number) {
    const cut = await this.#load(tenant, snapshot);
    if (!cut) return undefined;
    const { passages, tail } = cut;
    const pieces: string[] = [];
    let start = 0;
    const take = (piece: string, end: number) => {
      if (end > from && start < to) {
        const points = Array.from(piece).slice(Math.max(0, from - start), to - start);
        pieces.push(points.join(""));
      }
      start = end;
    };
    for (const passage of passages) {
      take(passage.lead, passage.start);
      take(passage.text, passage.end);
    }
    take(tail, start + codePointLength(tail));
    return { text: pieces.join(""), length: start };
  }

  async #load(tenant: string, snapshot: string): Promise<ChunkedText | undefined> {
    const key = keyOf(tenant, snapshot);
    const cached = this.#cache.get(key);
    if (cached) return cached;
    const first = await this.#parts.get(key);
    if (!first) return undefined;
    const rest = await Promise.all(
      Array.from({ length: first.parts - 1 }, (_, index) =>
        this.#parts.get(keyOf(tenant, snapshot, first.cutId ?? "", index + 1)),
      ),
    );
    const passages = [first, ...rest].flatMap((part) => {
      if (!part) throw new Error(`A part of snapshot ${snapshot} is missing.`);
      return part.passages;
    });
    const cut = { snapshot, passages, tail: (rest.at(-1) ?? first).tail };
    this.#cache.set(key, cut);
    return cut;
  }
}

function inParts(passages: readonly StoredPassage[]): StoredPassage[][] {
  let part: StoredPassage[] = [];
  const parts = [part];
  for (const passage of passages) {
    const chars = passage.end - (part[0] ?? passage).start;
    if (part.length === PASSAGES_PER_PART || chars > CHARS_PER_PART) parts.push((part = []));
    part.push(passage);
  }
  return parts;
}

/** The indexes of the first and last passages that a span touches. */
export function touching(passages: readonly StoredPassage[], span: { start: number; end: number }) {
  const first = passages.findIndex(({ end }) => end > span.start);
  if (first < 0) return undefined;
  let last = first;
  while ((passages[last + 1]?.start ?? Infinity) < span.end) last++;
  return { first, last };
}
