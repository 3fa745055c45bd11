import type { Postings } from "./bm25.ts";
import { Lexicon } from "./lexicon.ts";

/**
 * The index of one file. A search ranks over the segments in scope and no others, so documents
 * outside it cannot affect a score, and a new file needs no rebuild.
 */
export class Segment<Item> implements Postings {
  readonly items: Item[] = [];
  readonly lengths: number[] = [];
  readonly lexicon: Lexicon;
  totalLength = 0;
  /** One for each term of each item, in order: the stem's number × `#packed` + the item's index. */
  #keys: Uint32Array | Float64Array = new Uint32Array(0);
  #packed = 0;
  /** The stems' numbers for each item that was added since. */
  #added: Uint32Array[] = [];

  /** Many segments should share a lexicon, so that each stem is held once. */
  constructor(lexicon = new Lexicon()) {
    this.lexicon = lexicon;
  }

  add(item: Item, text: string): void {
    const numbers = this.lexicon.numbersOf(text);
    this.items.push(item);
    this.lengths.push(numbers.length);
    this.totalLength += numbers.length;
    this.#added.push(numbers);
  }

  /** Sorts what was added. Otherwise the next search does. */
  pack(): void {
    if (this.#added.length === 0) return;
    const [before, count] = [this.#packed, this.items.length];
    const Keys = this.lexicon.stems.length * count < 2 ** 32 ? Uint32Array : Float64Array;
    const keys = new Keys(this.totalLength);
    let at = 0;
    for (const key of this.#keys) keys[at++] = Math.floor(key / before) * count + (key % before);
    this.#added.forEach((numbers, index) => {
      for (const number of numbers) keys[at++] = number * count + before + index;
    });
    [this.#keys, this.#packed, this.#added] = [keys.sort(), count, []];
  }

  each(stem: string, visit: (index: number, times: number) => void): void {
    const number = this.lexicon.numberOf(stem);
    if (number === undefined) return;
    this.pack();
    const [keys, first] = [this.#keys, number * this.#packed];
    let at = 0;
    for (let end = keys.length; at < end;) {
      const middle = (at + end) >>> 1;
      if ((keys[middle] ?? 0) < first) at = middle + 1;
      else end = middle;
    }
    for (; at < keys.length && (keys[at] ?? 0) < first + this.#packed; at++)
      visit((keys[at] ?? 0) - first, 1);
  }

  /** Visits each stem of each item once, by its number in the lexicon. */
  all(visit: (number: number, index: number, times: number) => void): void {
    this.pack();
    const [keys, count] = [this.#keys, this.#packed];
    for (let at = 0, times = 1; at < keys.length; at++, times++) {
      const key = keys[at] ?? 0;
      if (at + 1 < keys.length && keys[at + 1] === key) continue;
      const number = Math.floor(key / count);
      visit(number, key - number * count, times);
      times = 0;
    }
  }
}
