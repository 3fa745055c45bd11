import { LRUCache } from "lru-cache";
import { oneLine } from "#runtime";
import { fold, labelledRow, leadInsOf, overlap, sentencesOf, termsOf, type Range } from "#search";
import type { Place, Source } from "../claim/case.ts";
import { layoutOf, type Layout } from "./layout.ts";

/** Past this, only the blocks that share most words with the claim are split into sentences. */
const WHOLE_CHARS = 200_000;
const BLOCKS = { chars: 5_000, kept: 12 };
/** How far from a quote its surroundings reach. */
const SURROUNDING_CHARS = 1_500;
/** A "sentence" longer than this that has line breaks is usually a menu or a table. */
const LINES_CHARS = 250;
/** A longer row holds prose, and is read by its sentences. */
const ROW_CHARS = 1_000;
/** Stems that agree this far are taken for the same word: "regulator" and "regulation". */
const STEM_CHARS = 6;

/** A sentence of a source, or one line of a long one. */
export interface Statement extends Range {
  readonly text: string;
  readonly terms: ReadonlySet<string>;
  /** The whole sentence. */
  readonly sentence: Range;
  /** Present for a table's row, whose `text` has each value after its headers. */
  readonly caption?: string;
}

/** A source, split as far as one claim needs. */
export interface SplitSource extends Source, Layout {
  readonly index: number;
  readonly statements: readonly Statement[];
}

/** A statement that a claim may rest on: `of.statements[at]`. */
export interface Candidate extends Statement {
  readonly of: SplitSource;
  readonly at: number;
}

export const stemsOf = (text: string) =>
  new Set(termsOf(text).map((term) => (/\d/.test(term) ? term : term.slice(0, STEM_CHARS))));

export const placeOf = ({ of, start, end }: Candidate): Place => ({ source: of.index, start, end });

/** The statements that a quote touches, or all of them where there is none. */
export const candidatesOf = (sources: readonly SplitSource[]): Candidate[] =>
  sources.flatMap((of) =>
    of.statements.flatMap((statement, at) =>
      !of.quote || overlap(of.quote, statement.sentence) ? [{ ...statement, of, at }] : [],
    ),
  );

/** The sentences that introduce the list item at `start`, outermost first. */
export function introductionsOf({ text }: Source, { start, end }: Range): Range[] {
  const shift = Math.max(0, start - BLOCKS.chars);
  return leadInsOf(text.slice(shift, end), start - shift).map((range) => ({
    start: range.start + shift,
    end: range.end + shift,
  }));
}

/** Splits sources into statements. A report cites one source many times, so the work is kept. */
export class Splitter {
  readonly #known = new LRUCache<string, Split & Pick<Source, "parts">>({
    maxSize: 10 * WHOLE_CHARS,
    sizeCalculation: (_, text) => text.length + 1,
  });

  split(claim: string, sources: readonly Source[]): SplitSource[] {
    return sources.map((source, index) => ({ ...source, index, ...this.#split(claim, source) }));
  }

  clear(): void {
    this.#known.clear();
  }

  #split(claim: string, source: Source): Split {
    const { text, quote, parts } = source;
    if (quote) return splitWithin(source, [around(text, quote, SURROUNDING_CHARS)]);
    if (text.length > WHOLE_CHARS) return splitWithin(source, likelyBlocks(claim, text));
    const known = this.#known.get(text);
    if (known && known.parts === parts) return known;
    const whole = { ...splitWithin(source, [{ start: 0, end: text.length }]), parts };
    this.#known.set(text, whole);
    return whole;
  }
}

type Split = Layout & Pick<SplitSource, "statements">;

/** A table's row is one statement, whatever stops and line breaks it has. */
function splitWithin(source: Source, ranges: readonly Range[]): Split {
  const { headings, tables: all } = layoutOf(source);
  const isRead = (row: Range) => ranges.some((range) => overlap(range, row));
  const tables = all.filter(({ table }) => table.rows.some(isRead));
  const rows = tables.flatMap(({ table }) =>
    table.rows.filter(isRead).flatMap(({ start, end, ...row }): Statement | [] => {
      const text = labelledRow(table, row);
      if (text.length > ROW_CHARS) return [];
      const caption = table.caption ?? "";
      return { start, end, text, terms: stemsOf(text), sentence: { start, end }, caption };
    }),
  );
  const sentences = ranges
    .flatMap((range) => split(source.text, range))
    .filter((one) => !rows.some((row) => overlap(row, one)));
  return {
    headings,
    tables,
    statements: [...sentences, ...rows].sort((a, b) => a.start - b.start),
  };
}

const around = (text: string, { start, end }: Range, chars: number) => ({
  start: Math.max(0, start - chars),
  end: Math.min(text.length, end + chars),
});

function split(text: string, within: Range): Statement[] {
  const sentences = sentencesOf(text, within).flatMap((one) => cutAt(/(?<=^#+ .*)\n/g, text, one));
  // A sentence at a cut edge may have lost its "it is false that".
  const whole = sentences.slice(
    Number(within.start > 0),
    within.end < text.length ? -1 : undefined,
  );
  return whole.flatMap((sentence) => {
    const isLong = sentence.end - sentence.start > LINES_CHARS;
    return (isLong ? cutAt(/\n(?=[^\p{Ll}])/gu, text, sentence) : [sentence]).map((range) => {
      const words = oneLine(text.slice(range.start, range.end));
      return { ...range, text: words, terms: stemsOf(words), sentence };
    });
  });
}

function cutAt(breaks: RegExp, text: string, range: Range): Range[] {
  const inner = text.slice(range.start, range.end);
  if (!inner.includes("\n")) return [range];
  const cuts = Array.from(inner.matchAll(breaks), ({ index }) => range.start + index);
  return [range.start - 1, ...cuts]
    .map((cut, i) => ({ start: cut + 1, end: cuts[i] ?? range.end }))
    .filter(({ start, end }) => text.slice(start, end).trim());
}

/** In order, each with a margin for the sentences at its edges, and joined where they touch. */
function likelyBlocks(claim: string, text: string): Range[] {
  const stems = [...stemsOf(claim)].map((stem) => stem.replace(/(?<=...)i$/, ""));
  const blocks = Array.from({ length: Math.ceil(text.length / BLOCKS.chars) }, (_, n) => {
    const range = { start: n * BLOCKS.chars, end: (n + 1) * BLOCKS.chars };
    const words = fold(text.slice(range.start, range.end + LINES_CHARS));
    return { range, held: stems.filter((stem) => words.includes(stem)) };
  });
  const blocksWith = new Map<string, number>();
  for (const stem of blocks.flatMap(({ held }) => held)) {
    blocksWith.set(stem, (blocksWith.get(stem) ?? 0) + 1);
  }
  const rarity = (stem: string) => Math.log(1 + blocks.length / (blocksWith.get(stem) ?? 1));
  const best = blocks
    .map(({ range, held }) => ({ range, score: held.reduce((sum, one) => sum + rarity(one), 0) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, BLOCKS.kept)
    .map(({ range }) => range);
  // Where every block has the claim's words, the one that has the claim itself must still be read.
  const exact = text.indexOf(claim);
  if (exact >= 0) best.push({ start: exact, end: exact + claim.length });
  const joined: Range[] = [];
  for (const range of best.sort((a, b) => a.start - b.start)) {
    const { start, end } = around(text, range, SURROUNDING_CHARS);
    const last = (joined.at(-1)?.end ?? -1) >= start ? joined.pop() : undefined;
    joined.push({ start: last?.start ?? start, end: Math.max(end, last?.end ?? 0) });
  }
  return joined;
}

const JOINT = /;\s|,?\s(?:and|but|while|whereas|y|pero|mientras que)\s/g;
/** Fewer content words make a list or a pair of names, and not a clause. */
const LEAST_TERMS = 3;

/** The parts of a sentence that "and", "but" or a semicolon joins. Each must hold for it to hold. */
export function clausesOf(sentence: string): string[] {
  const clauses: string[] = [];
  let start = 0;
  for (const { index, 0: joint } of sentence.matchAll(JOINT)) {
    const [clause, rest] = [sentence.slice(start, index), sentence.slice(index + joint.length)];
    if (stemsOf(clause).size < LEAST_TERMS || stemsOf(rest).size < LEAST_TERMS) continue;
    clauses.push(clause.trim());
    start = index + joint.length;
  }
  return [...clauses, sentence.slice(start).trim()];
}
