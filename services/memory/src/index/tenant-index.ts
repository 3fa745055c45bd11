import { isFromOutside, markOf } from "#contracts";
import { digest } from "#runtime";
import { termsOf } from "#search";
import { isVisibleTo, supportsOf, wordingOf, type Item } from "../item/item.ts";
import { withoutTilde } from "../text/normalize.ts";
import { Partition, type Entry } from "./partition.ts";

/** Two texts are alike when they share this much of their words. */
const ALIKE = 0.5;
const RAREST_TERMS = 4;
const HOLDERS_COMPARED = 200;

export const textOf = ({ topic, content }: Item) => (topic ? `${topic}\n${content}` : content);

function entryOf(item: Item): Entry {
  const { id, user, type, topicKey, runId, createdAt, expiresAt, vector } = item;
  return {
    id,
    user,
    type,
    topicKey,
    runId,
    createdAt,
    wording: wordingOf(item),
    terms: termsOf(withoutTilde(textOf(item))),
    supports: supportsOf(item).map((quotes) =>
      quotes.map((e) => ({
        snapshot: markOf(e.snapshot),
        ...(!isFromOutside(e) && { source: markOf(digest(e.source)) }),
      })),
    ),
    expiresAtMs: expiresAt ? Date.parse(expiresAt) : Infinity,
    vector,
    row: -1,
  };
}

/** A tenant's active items, apart for each user. It only finds ids: what is recalled is read afresh. */
export class TenantIndex {
  readonly #partitions = new Map<string | undefined, Partition>();
  readonly #byId = new Map<string, Entry>();
  readonly #byWording = new Map<string, Entry[]>();
  /** By id, the findings that a person rejected. They are few. */
  readonly #rejected = new Map<string, Entry>();
  #nextExpiryMs = Infinity;

  /** Takes an item as it now stands, or its absence. */
  set(id: string, item: Item | undefined): void {
    const old = this.#byId.get(id);
    if (old) this.#remove(old);
    this.#rejected.delete(id);
    if (item?.status === "retracted" && item.type === "fact") this.#rejected.set(id, entryOf(item));
    if (item?.status !== "active") return;
    const entry = entryOf(item);
    const partition = this.#partitions.get(entry.user) ?? new Partition();
    this.#partitions.set(entry.user, partition);
    partition.add(entry);
    this.#byId.set(id, entry);
    this.#byWording.set(entry.wording, [...this.withWording(entry.wording), entry]);
    this.#nextExpiryMs = Math.min(this.#nextExpiryMs, entry.expiresAtMs);
  }

  dropExpired(now: number): void {
    if (now < this.#nextExpiryMs) return;
    this.#nextExpiryMs = Infinity;
    for (const entry of this.#byId.values()) {
      if (entry.expiresAtMs <= now) this.#remove(entry);
      else this.#nextExpiryMs = Math.min(this.#nextExpiryMs, entry.expiresAtMs);
    }
  }

  get(id: string): Entry | undefined {
    return this.#byId.get(id);
  }

  /** Whether an id is of an active item that the user may see. */
  shownTo(user: string | undefined): (id: string) => boolean {
    return (id) => {
      const entry = this.#byId.get(id);
      return entry !== undefined && isVisibleTo(entry, user);
    };
  }

  /** The user's own partition, and then the shared one. */
  partitionsOf(user: string | undefined): Partition[] {
    return [...new Set([user, undefined])].flatMap((owner) => this.#partitions.get(owner) ?? []);
  }

  /** Of any owner. */
  withWording(wording: string): readonly Entry[] {
    return this.#byWording.get(wording) ?? [];
  }

  /** Whether a person rejected these words from one of these snapshots, in anyone's run. */
  isRejected(wording: string, marks: readonly string[]): boolean {
    return [...this.#rejected.values()].some(
      (one) =>
        one.wording === wording && one.supports.flat().some((q) => marks.includes(q.snapshot)),
    );
  }

  /** The entries most like this one, of those that someone could recall along with it. */
  alike(entry: Entry, limit: number): Entry[] {
    const partitions = entry.user ? this.partitionsOf(entry.user) : [...this.#partitions.values()];
    // Numbers are left out, since it is often they that differ.
    const wordsIn = ({ terms }: Entry) => new Set(terms.filter((term) => !/^\d+$/.test(term)));
    const own = wordsIn(entry);
    const candidates = partitions.flatMap((partition) =>
      Array.from(own, (term) => partition.rowsWith(term))
        .filter((rows) => rows.some((row) => partition.entries[row] !== entry))
        .sort((a, b) => a.length - b.length)
        .slice(0, RAREST_TERMS)
        .flatMap((rows) => rows.slice(-HOLDERS_COMPARED))
        .flatMap((row) => partition.entries[row] ?? []),
    );
    return [...new Set(candidates)]
      .filter((other) => other.wording !== entry.wording)
      .filter(({ terms }) => terms.filter((term) => own.has(term)).length * 3 >= own.size)
      .map((other) => {
        const words = wordsIn(other);
        const shared = [...words].filter((word) => own.has(word)).length;
        return { other, likeness: (2 * shared) / (own.size + words.size) };
      })
      .filter(({ likeness }) => likeness >= ALIKE)
      .sort((a, b) => b.likeness - a.likeness)
      .slice(0, limit)
      .map(({ other }) => other);
  }

  #remove(entry: Entry): void {
    const partition = this.#partitions.get(entry.user);
    partition?.remove(entry);
    if (partition?.entries.length === 0) this.#partitions.delete(entry.user);
    this.#byId.delete(entry.id);
    const twins = this.withWording(entry.wording).filter((twin) => twin !== entry);
    if (twins.length > 0) this.#byWording.set(entry.wording, twins);
    else this.#byWording.delete(entry.wording);
  }
}
