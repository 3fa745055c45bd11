import { setImmediate as yieldTurn } from "node:timers/promises";
import { LIMITS, type Gap, type Hit, type Passage, type Span, type Structure } from "#contracts";
import {
  byWords,
  byWordsAndMeaning,
  headed,
  languageOf,
  merged,
  queryTermsOf,
  scoreWords,
  Segment,
  toBytes,
  varied,
  VectorIndex,
  type Language,
  type Postings,
  type Scored,
} from "#search";
import type { FileEntry, ParsedFile } from "../files/catalogue.ts";
import { sentOf, touching, type StoredPassage } from "../snapshots/snapshots.ts";
import { countsOf, distinctNames } from "../files/source-names.ts";

const LANGUAGE_SAMPLE = 100;
/** Under this many passages, the files' own indexes are searched in a few milliseconds. */
const MERGED_FROM = 5_000;

type Document = ParsedFile["documents"][number] & { readonly passages: StoredPassage[] };

/** One passage of one file. Every index that holds the file shares it, and so its vector. */
export interface Entry {
  readonly document: Document;
  readonly passage: StoredPassage;
  readonly heading: string;
  readonly text: string;
  readonly structure: Structure | undefined;
  /** A character for each dimension, which takes half of the memory that a small array would. */
  vector: string | undefined;
}

export interface IndexedFile {
  readonly documents: Document[];
  readonly segment: Segment<Entry>;
}

/** A document, under the name that one scope gives it. */
export interface Member {
  readonly source: string;
  readonly fileName: string;
  readonly document: Document;
  readonly segment: Segment<Entry>;
}

/** The documents of one scope, ready to search. A row is a passage's place in `entries`. */
export class SearchIndex {
  readonly gaps: Gap[];
  readonly documents: number;
  readonly collections: string[];
  readonly members: Member[] = [];
  readonly entries: readonly Entry[];
  readonly vectors: VectorIndex;
  /** By the id of their reading. */
  readonly files = new Map<string, IndexedFile>();
  readonly #segments: Segment<Entry>[];
  /** For each row. */
  readonly #fileNames: string[];
  readonly #nameCounts: Map<string, number>;
  readonly #bySnapshot = new Map<string, Member[]>();
  readonly #ofOne = new Map<Member, SearchIndex>();
  #postings: readonly Postings[];
  #merging: Promise<void> | undefined;
  #searches = 0;
  #tables: number[] | undefined;
  #languages: Language[] | undefined;

  constructor(files: (IndexedFile & FileEntry)[], collections: string[] = []) {
    this.collections = collections;
    const names = distinctNames(files);
    const named = files.map((file, index) => ({ ...file, name: names[index] ?? file.name }));
    this.#nameCounts = countsOf(named.flatMap((f) => f.documents.map((d) => d.rowId ?? f.name)));
    for (const file of named) {
      const { reading, documents, segment } = file;
      if (reading) this.files.set(reading, { documents, segment });
      for (const document of file.documents) {
        const source = this.#sourceOf(file.name, document);
        const member = { source, fileName: file.name, document, segment: file.segment };
        const copies = this.#bySnapshot.get(document.snapshot) ?? [];
        copies.push(member);
        this.members.push(member);
        this.#bySnapshot.set(document.snapshot, copies);
      }
    }
    this.#segments = named.map(({ segment }) => segment);
    this.#postings = this.#segments;
    this.#fileNames = named.flatMap(({ name, segment }) => segment.items.map(() => name));
    this.entries = this.#segments.flatMap(({ items }) => items);
    this.vectors = new VectorIndex(this.entries.length);
    this.documents = named.reduce((sum, file) => sum + file.documents.length, 0);
    this.gaps = gapsOf(named);
  }

  get passages(): number {
    return this.entries.length;
  }

  entryAt(row: number): Entry {
    return this.entries[row] as Entry;
  }

  scoreWords(query: string) {
    // A scope that is searched only once would not repay the work.
    if (++this.#searches > 1 && this.passages >= MERGED_FROM) void this.merge();
    return scoreWords(this.#postings, queryTermsOf(query));
  }

  /** The words are scored while the model, in its own process, embeds the query. */
  async rank(query: string, embedding: Promise<Float32Array[]>) {
    const scoring = yieldTurn().then(() => {
      const words = this.scoreWords(query);
      return { words, best: byWords(words) };
    });
    const [[vector], { words, best }] = await Promise.all([embedding, scoring]);
    const ranking = byWordsAndMeaning(words, this.vectors, toBytes(vector as Float32Array), best);
    return { ranking, rarity: words.rarity };
  }

  /** Makes searches quicker, and changes no score. They go on meanwhile. */
  merge(): Promise<void> {
    return (this.#merging ??= merged(this.#segments).then((all) => void (this.#postings = [all])));
  }

  varied(ranking: readonly Scored[]): Scored[] {
    return varied(ranking, (row) => this.entryAt(row).document);
  }

  /** The best passages of tables. A scope with few gives all, since a synonym may name a row. */
  ofTables(ranking: readonly Scored[], limit: number): Scored[] {
    const isTable = (row: number) => this.entryAt(row).structure?.table;
    const ranked = ranking.filter(({ row }) => isTable(row)).slice(0, limit);
    this.#tables ??= [...this.entries.keys()].filter(isTable);
    if (this.#tables.length > limit) return ranked;
    const rest = this.#tables.filter((row) => !ranked.some((one) => one.row === row));
    return [...ranked, ...rest.map((row) => ({ row, score: 0 }))];
  }

  hitsOf(ranking: readonly Scored[]): Hit[] {
    return ranking.map(({ row, score }) => {
      const { document, passage } = this.entryAt(row);
      const source = this.#sourceOf(this.#fileNames[row] ?? "", document);
      return { ...passageOf(source, document, passage), score };
    });
  }

  /** The share of the passages that are in a language, from an even sample. */
  shareIn(language: Language): number {
    const step = Math.ceil(this.passages / LANGUAGE_SAMPLE);
    this.#languages ??= this.entries
      .filter((_, row) => row % step === 0)
      .map(({ text }) => languageOf(text));
    return this.#languages.filter((one) => one === language).length / this.#languages.length;
  }

  /** An index of one document, whose passages keep their vectors. */
  only(member: Member): SearchIndex {
    const known = this.#ofOne.get(member);
    if (known) return known;
    const { source: name, document } = member;
    let { segment } = member;
    if (document.rowId !== undefined) {
      const entries = segment.items.filter((entry) => entry.document === document);
      segment = new Segment();
      for (const entry of entries) segment.add(entry, headed(entry));
    }
    const file = { name, origin: name, status: "read" as const, documents: [document], segment };
    this.#ofOne.set(member, new SearchIndex([file]));
    return this.only(member);
  }

  /** Nothing, if the span's snapshot is not in this scope. */
  around(span: Span, before: number, after: number): Passage[] {
    const copies = this.#bySnapshot.get(span.snapshot) ?? [];
    const copy = copies.find(({ source }) => source === span.source) ?? copies[0];
    const touched = copy && touching(copy.document.passages, span);
    if (!copy || !touched) return [];
    return copy.document.passages
      .slice(Math.max(0, touched.first - before), touched.last + after + 1)
      .map((passage) => passageOf(copy.source, copy.document, passage));
  }

  #sourceOf(fileName: string, { rowId }: Document): string {
    if (rowId === undefined) return fileName;
    return this.#nameCounts.get(rowId) === 1 ? rowId : `${fileName}#${rowId}`;
  }
}

/** Without those that are kept out of answers. */
export const passagesOf = ({ source, document }: Member): Passage[] =>
  document.passages.filter(({ aside }) => !aside).map((one) => passageOf(source, document, one));

function passageOf(source: string, document: Document, passage: StoredPassage): Passage {
  const heading = passage.heading || document.title;
  return { source, snapshot: document.snapshot, ...sentOf(passage), heading };
}

function gapsOf(files: readonly FileEntry[]): Gap[] {
  const gaps = files.flatMap(({ name, reason }) => (reason ? [{ source: name, reason }] : []));
  const shown = LIMITS.gapsPerRun - 10;
  if (gaps.length <= shown) return gaps;
  const reason = `${gaps.length - shown} more files could not be read in full.`;
  return [...gaps.slice(0, shown), { reason }];
}
