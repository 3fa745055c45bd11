import type { Structure, TableRows } from "#contracts";
import { clip, oneLine } from "#runtime";
import { blocksOf, fold, unitsIn, type Range } from "#search";
import { headingOf, type PagedSection } from "../contents.ts";

/** A dozen findings travel in one message, so what evidence says of its place is bounded. */
const MAX = { depth: 8, headingChars: 120, captionChars: 300 };

const TABLE_TITLE = /^\W*(?:table|tabla|cuadro|exhibit|schedule|anexo)\s+[\dA-Z]/i;

const CLAUSE_NUMBER = new RegExp(
  String.raw`^(?:[-*+>] +)?[*_]*(\d\d?(?:\.\d\d?)+\.?(?=[*_]*\s+[*_"“«¿(]*\p{Lu})|` +
    String.raw`(?:\d{1,3}[.)]|\(?(?:[a-z]|[ivx]{2,4}|\d\d?)\))(?=[*_]*\s)|` +
    String.raw`(?:Article|Section|Clause|Art[ií]culo|Cl[aá]usula|Art\.|§) ?\d{1,3}(?:\.\d\d?)*(?=[ºª]?(?:[.:](?!\d)| [-–—])))`,
  "u",
);

export const clauseNumberOf = (text: string) => CLAUSE_NUMBER.exec(text.slice(0, 60))?.[1];

const VERB = /\b(?:is|are|was|were|has|have|must|will|shall|can|es|son|hay|tiene|debe|sera|fue)\b/;

/** A short line that has one states something, and is no title. */
export const hasVerb = (text: string) => VERB.test(fold(text));

type Mark = Structure["marks"][number];
type Printing = Pick<Mark, "page" | "ocr">;

interface Clause {
  readonly number: string;
  /** How it is numbered: "1.1" for 4.2, and "a)" for (b). */
  readonly style: string;
  readonly level: number | undefined;
}

/** Follows a text from its start, and records the headings and clauses that each part is under. */
export class Sections {
  readonly all: PagedSection[] = [];
  #headings: { level: number; title: string }[] = [];
  #clauses: Clause[] = [];
  /** Prose that follows joins this section. */
  #open: (PagedSection & { end: number; marks: Mark[] }) | undefined;

  heading(level: number, title: string): void {
    const above = this.#headings.filter((heading) => heading.level < level);
    this.#headings = [...above, { level, title: headingOf(title) }].filter((one) => one.title);
    this.#clauses = [];
    this.#open = undefined;
  }

  /** Opens a numbered clause. Without a level, its depth follows from how it is numbered. */
  clause(shown: string, level?: number): void {
    const number = shown.trim().replace(/\.$/, "");
    const style = styleOf(number, this.#clauses);
    const sibling = this.#clauses.findIndex((open) =>
      level && open.level ? open.level >= level : open.style === style,
    );
    const above = sibling < 0 ? this.#clauses : this.#clauses.slice(0, sibling);
    // 4.2 is under 4, and never under 3 or (a).
    const kept = above.filter(
      (open) => !isDotted(style) || isNamed(open.style) || number.startsWith(`${open.number}.`),
    );
    this.#clauses = [...kept, { number, style, level }];
  }

  /** A paragraph with no number ends a list. It goes on with a clause such as 4.2. */
  paragraph(): void {
    const last = this.#clauses.findLastIndex(({ style }) => isDotted(style) || isNamed(style));
    this.#clauses = this.#clauses.slice(0, last + 1);
  }

  /** Records a stretch of a file's own text, in which any line may open a clause. */
  written(text: string, offset: number, continues = false): void {
    for (const { start, end } of blocksOf(text, { start: 0, end: text.length })) {
      const number = clauseNumberOf(text.slice(start, end));
      if (number) this.clause(number);
      else if (!continues && !/^[-*+•] /.test(text.slice(start, start + 2))) this.paragraph();
      this.prose({ start: offset + start, end: offset + end });
    }
  }

  /** How many clauses are open. */
  get depth(): number {
    return this.#clauses.length;
  }

  prose(range: Range, printing: Printing = {}): void {
    if (!this.#open || this.#open.page !== printing.page) {
      this.all.push((this.#open = { ...this.#opening(range, printing), marks: [] }));
    }
    this.#open.end = range.end;
    this.mark(range.start, printing);
  }

  /** Says how the latest section is printed from an index on, as where it runs over a page. */
  mark(start: number, { page, ocr }: Printing): void {
    const labels = [...this.#headings.map((h) => h.title), ...this.#clauses.map((c) => c.number)];
    const section = labels.slice(-MAX.depth).map((label) => clip(label, MAX.headingChars));
    const marks = this.all.at(-1)?.marks;
    const mark = {
      ...(page && { page }),
      ...(labels.length > 0 && { section }),
      ...(ocr && { ocr }),
    };
    const { start: since, ...last } = marks?.at(-1) ?? { start: -1 };
    if (since < 0 || JSON.stringify(last) !== JSON.stringify(mark)) marks?.push({ start, ...mark });
  }

  aside(range: Range, printing: Printing = {}): void {
    this.#close({ ...this.#opening(range, printing), aside: true }, printing);
  }

  table(range: Range, { caption, ...table }: TableRows, printing: Printing = {}): void {
    const own = { ...table, ...(caption && { caption: shortCaption(caption) }) };
    this.#close({ ...this.#opening(range, printing), table: own }, printing);
  }

  #opening({ start, end }: Range, { page }: Printing) {
    const heading = headingOf(this.#headings.map(({ title }) => title).join(" > "));
    return { start, end, heading, ...(page && { page }) };
  }

  #close(section: PagedSection, printing: Printing): void {
    this.all.push({ ...section, marks: [] });
    this.mark(section.start, printing);
    this.#open = undefined;
  }
}

const isDotted = (style: string) => style.startsWith("1.1");
/** As "Article 5" is. */
const isNamed = (style: string) => /^(?:\p{L}{3}|§)/u.test(style);

function styleOf(number: string, open: readonly Clause[]): string {
  const bare = number.replace(/^\(|\)$/g, "");
  const closing = number.endsWith(")") ? ")" : "";
  // (i) after (h) is a letter.
  const followsLetter = open.some(
    (clause) =>
      /^a/i.test(clause.style) &&
      bare.length === 1 &&
      clause.number.replace("(", "").charCodeAt(0) + 1 === bare.charCodeAt(0),
  );
  if (/^[ivx]+$/.test(bare) && !followsLetter) return `i${closing}`;
  if (/^[IVX]+$/.test(bare) && !followsLetter) return `I${closing}`;
  if (/^\p{L}{1,2}$/u.test(bare)) return (bare === bare.toLowerCase() ? "a" : "A") + closing;
  return bare.replace(/\d+/g, "1") + closing;
}

/** The units stay, wherever in a long caption they are. */
function shortCaption(caption: string): string {
  const whole = oneLine(caption).toWellFormed();
  const [short, units] = [clip(whole, MAX.captionChars), unitsIn(whole)];
  if (!units || short.includes(units)) return short;
  return `${clip(whole, MAX.captionChars - units.length - 3)} (${units})`;
}

/** Whether a paragraph just above a table is its caption: a title, its units or a lead-in. */
export const isCaption = (text: string) =>
  text.length <= MAX.captionChars &&
  (TABLE_TITLE.test(text) || text.endsWith(":") || (text.length <= 120 && !!unitsIn(text)));
