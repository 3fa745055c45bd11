import { languageOf } from "../language.ts";
import { likenessOf, wordsIn, type Word } from "./words.ts";

/** What a word counts for. */
const WEIGHT = { general: 0.3, generalLabel: 0.15, totalOrScale: 0.6, change: 1.5, bracketed: 0.4 };
/** How well initials match the words that they may stand for. */
const INITIALS = 0.75;

/** How one header, or one row's label, compares with a question. */
export interface Fit {
  /** For each word of the question, how well the label has it. */
  readonly hits: readonly number[];
  /** The share of the label that the question has. */
  readonly share: number;
  /** From 0 to 1: how much of it was not asked for. "Total" is little, since it goes unsaid. */
  readonly unasked: number;
  /** How many of its words follow each other as they do in the question. */
  readonly pairs: number;
  /** It says nothing but "Total", "Number" or the like. */
  readonly isGeneral: boolean;
  /** The question's words that stand where the label has others, as "Korea" for "South Africa". */
  readonly swapped: readonly number[];
  readonly words: readonly Word[];
  /** Those of its words that the question lacks, but for general ones. */
  readonly extra: readonly Word[];
}

/** A question, and how each label that it is compared with fits it. */
export class Asked {
  readonly words: readonly Word[];
  readonly weights: readonly number[];
  /** Where a word's modifier stands: before it in English, and after it in Spanish. */
  readonly modifierSide: -1 | 1;
  /** The word that says what is asked for, as "percentage" in "What percentage of…". */
  readonly focus: number;
  readonly #fits = new Map<string, Fit>();

  constructor(question: string) {
    this.words = wordsIn(question);
    this.modifierSide = languageOf(question) === "es" ? 1 : -1;
    const opening = /\b(?:what|which|who|when|where|how|qu[eé]|cu[aá]|qui[eé]n|d[oó]nde)/i.exec(
      question,
    );
    this.focus = wordsIn(question.slice(0, opening?.index ?? 0)).length;
    const years = new Set(this.words.filter(({ kind }) => kind === "year").map(({ text }) => text));
    this.weights = this.words.map(({ kind, meanings, text }, at) => {
      // "From 2022 to 2023" asks for neither year's own column.
      if (kind === "year") return 1 / years.size;
      if (meanings.includes("change")) {
        return this.words.findIndex((w) => w.meanings.includes("change")) === at
          ? WEIGHT.change
          : 0.5;
      }
      if (text === "total" || meanings.some((one) => /^(?:thousand|million)$/.test(one)))
        return WEIGHT.totalOrScale;
      return kind === "general" ? WEIGHT.general : 1;
    });
  }

  fit(label: string): Fit {
    const known = this.#fits.get(label) ?? this.#compare(wordsIn(label));
    this.#fits.set(label, known);
    return known;
  }

  #compare(words: readonly Word[]): Fit {
    const asked = this.words;
    const table = words.map((word) => asked.map((one) => likenessOf(one, word)));
    this.#addCompounds(words, table);
    this.#addInitials(words, table);
    const matched = table.map((row) => Math.max(0, ...row));
    // A word of the label answers for one word of the question, and for its repeats.
    const hits = asked.map((_, q) =>
      Math.max(
        0,
        ...table.map((row, w) => (row[q] === matched[w] ? (row[q] ?? 0) : (row[q] ?? 0) / 2)),
      ),
    );

    const weights = words.map(({ kind, bracketed, text }) =>
      kind === "general"
        ? WEIGHT.generalLabel
        : bracketed && text !== "percent"
          ? WEIGHT.bracketed
          : 1,
    );
    const sum = (of: (w: number) => number) =>
      weights.reduce((all, one, w) => all + one * of(w), 0);
    const [whole, missing] = [sum(() => 1), sum((w) => Number(!matched[w]))];
    let pairs = 0;
    const swapped: number[] = [];
    for (const [w, row] of table.entries()) {
      if (row.some((like, q) => like > 0 && (table[w + 1]?.[q + 1] ?? 0) > 0)) pairs++;
      for (const q of row.keys()) {
        if (!row[q] || words[w]?.kind === "general") continue;
        for (const step of [-1, 1]) {
          const isOpen = matched[w + step] === 0 && weights[w + step] === 1;
          // Any word may stand beside a date.
          const isBeside =
            /month|year/.test(words[w]?.kind ?? "") && asked[q + step]?.kind === "word";
          if (isOpen && !isBeside && hits[q + step] === 0) swapped.push(q + step);
        }
      }
    }
    return {
      hits,
      share: whole > 0 ? 1 - missing / whole : 0,
      unasked: whole > 0 ? (missing / whole) * Math.min(1, missing) : 0,
      pairs,
      isGeneral: words.every(({ kind }) => kind === "general"),
      swapped,
      words,
      extra: words.filter(({ kind }, w) => !matched[w] && kind !== "general"),
    };
  }

  /** "Multi-family" is "multifamily", either way round. */
  #addCompounds(words: readonly Word[], table: number[][]): void {
    const joined = (list: readonly Word[], at: number) => `${list[at]?.text}${list[at + 1]?.text}`;
    for (const [w, row] of table.entries()) {
      for (const [q, { text }] of this.words.entries()) {
        if (words[w]?.text.replace(/s$/, "") === joined(this.words, q).replace(/s$/, ""))
          row.fill(1, q, q + 2);
        if (text === joined(words, w)) for (const one of table.slice(w, w + 2)) one[q] = 1;
      }
    }
  }

  /** "EPS" is "earnings per share", either way round. */
  #addInitials(words: readonly Word[], table: number[][]): void {
    for (const [q, word] of this.words.entries()) {
      for (const w of spelledBy(word, words)) table[w]?.fill(INITIALS, q, q + 1);
    }
    for (const [w, word] of words.entries()) {
      for (const q of spelledBy(word, this.words)) table[w]?.fill(INITIALS, q, q + 1);
    }
  }
}

/** The run of words whose first letters make a word. The letter of "per" or "of" has no word. */
function spelledBy({ isInitials, text }: Word, words: readonly Word[]): number[] {
  if (!isInitials || words.some((word) => word.text === text)) return [];
  const firsts = words
    .map((word) => (word.isInitials || word.kind === "month" ? " " : word.text[0]))
    .join("");
  for (const letters of [text, text.replace(/(?<=.)[op](?=.)/g, "")]) {
    const at = letters.length > 1 ? firsts.indexOf(letters) : -1;
    if (at >= 0) return Array.from({ length: letters.length }, (_, n) => at + n);
  }
  return [];
}
