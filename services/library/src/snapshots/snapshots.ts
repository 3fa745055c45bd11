import { LRUCache } from "lru-cache";
import { jsonBytes, type Structure } from "#contracts";
import { sha256 } from "#runtime";
import { codePointLength } from "#search";
import { keyOf, type Collection, type Store } from "#store";

/** Raise this when a reader changes, so that files are read afresh when they are next added. */
export const READER_VERSION = 3;

/** These keep each part far below MongoDB's 16 MiB, whatever its characters. */
const PASSAGES_PER_PART = 500;
const CHARS_PER_PART = 1_000_000;
const STRUCTURE_BYTES_PER_PART = 2_000_000;
const CACHED_CHARS = 32_000_000;

/** A line's offsets in the snapshot, in code points, and its box. */
export type StoredLine = readonly [
  start: number,
  end: number,
  page: number,
  x: number,
  y: number,
  width: number,
  height: number,
];

export interface StoredPassage {
  /** Offsets in code points. */
  readonly start: number;
  readonly end: number;
  readonly heading: string;
  /** The text between the passage before and this one, such as a heading's line. */
  readonly lead: string;
  readonly text: string;
  /** The page on which it starts, counted from 1, in formats that have pages. */
  readonly page?: number;
  readonly structure?: Structure;
  /** Where its lead and its text are printed. */
  readonly lines?: readonly StoredLine[];
  /** It is kept out of searches, and so of answers. */
  readonly aside?: true;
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
  /** The version of the reader that made the cut. Those before 3 kept no structure, and left it out. */
  readonly reader?: number;
  readonly passages: StoredPassage[];
  readonly tail: string;
}

type Cut = ChunkedText & { readonly reader: number };

/**
 * Immutable texts, each named by its hash, and stored already cut into passages. The cut and its
 * structure are a layer over the text: a newer reader's replaces it, and every offset stays valid.
 */
export class Snapshots {
  readonly #parts: Collection<Part>;
  readonly #cache = new LRUCache<string, Cut>({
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
    const later = groups.slice(1).map((group) => sha256(JSON.stringify(group)));
    const cutId = sha256(later.join()).slice(0, 16);
    await Promise.all(
      Array.from({ length: parts - 1 }, (_, index) =>
        this.#parts.insert(keyOf(tenant, snapshot, cutId, index + 1), partOf(index + 1)),
      ),
    );
    const key = keyOf(tenant, snapshot);
    const first = { ...partOf(0), cutId, reader: READER_VERSION };
    if (await this.#parts.insert(key, first)) return;
    await this.#parts.replace(key, first, { reader: { $not: { $gte: READER_VERSION } } });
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
    if (cached && !(await this.#isReplaced(key, cached))) return cached;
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
    const cut = {
      snapshot,
      passages,
      tail: (rest.at(-1) ?? first).tail,
      reader: first.reader ?? 0,
    };
    this.#cache.set(key, cut);
    return cut;
  }

  /** Any replica may read the file again, so an older reader's cut is checked at each use. */
  async #isReplaced(key: string, { reader }: Cut): Promise<boolean> {
    if (reader >= READER_VERSION) return false;
    return (await this.#parts.count({ _id: key, reader: { $gt: reader } })) > 0;
  }
}

function inParts(passages: readonly StoredPassage[]): StoredPassage[][] {
  let part: StoredPassage[] = [];
  const parts = [part];
  let bytes = 0;
  for (const passage of passages) {
    const chars = passage.end - (part[0] ?? passage).start;
    const isFull = part.length === PASSAGES_PER_PART || bytes > STRUCTURE_BYTES_PER_PART;
    if (isFull || chars > CHARS_PER_PART) {
      parts.push((part = []));
      bytes = 0;
    }
    bytes += jsonBytes([passage.structure, passage.lines]);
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

/** A passage as other services get it. */
export const sentOf = ({ lead: _lead, lines: _lines, aside: _aside, ...passage }: StoredPassage) =>
  passage;
