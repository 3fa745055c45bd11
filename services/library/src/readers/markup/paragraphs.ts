// What the readers of styled text share: from runs of text to paragraphs, headings and clauses.
import { oneLine } from "#runtime";
import type { Block, TableBlock, TextBlock } from "../blocks.ts";
import { clauseNumberOf, hasVerb, isCaption } from "../structure/sections.ts";

const MAX_HEADING_CHARS = 150;
/** A bold line is under every real heading. */
const BOLD_LEVEL = 10;
/** A few words, with no figure and no punctuation that would make them a statement. */
const BOLD_TITLE = /^(?!(?:yes|no|s[ií])(?: |$))[^\s\d:☐☒]+(?: [^\s\d:☐☒]+){0,6}(?<![.,;!])$/i;
const TABLE_TITLE = /^(?:table|tabla|cuadro) \d/i;

/** A paragraph as its file styles it. */
export interface Paragraph extends TextBlock {
  readonly bold?: boolean | undefined;
  /** In any unit that is the same throughout a table. */
  readonly indent?: number | undefined;
  /** The footnotes that it refers to, each with its mark. */
  readonly notes?: readonly string[] | undefined;
}

/** A block that `blocksOf` has yet to see beside its neighbours. */
export type Draft = Paragraph | (TableBlock & Pick<Paragraph, "notes">);

/** Gathers the runs of one paragraph. */
export class Runs {
  readonly notes: string[] = [];
  #text = "";
  #isPlain = false;

  add(text: string, { bold = false, raised = false } = {}): void {
    // Without a sign, 10<sup>3</sup> would read as 103.
    const isPower = raised && /^[-−]?\d+$/.test(text.trim());
    this.#text += isPower ? `^${text.trimStart()}` : text;
    if (!bold && /[\p{L}\p{N}]/u.test(text)) this.#isPlain = true;
  }

  /** A box stands apart from its label, whatever the file's spacing. */
  addBox(isTicked: boolean): void {
    this.#text += isTicked ? " ☒ " : " ☐ ";
  }

  addNote(mark: string, drafts: readonly Draft[]): void {
    this.#text += `[${mark}]`;
    this.notes.push(`[${mark}] ${oneLine(textOf(drafts))}`);
  }

  /** Its spaces are single, also where struck words were left out. */
  paragraph(): Paragraph {
    const lines = this.#text.replace(/[\u00AD\u200B]/g, "").split("\n");
    const text = lines
      .map((line) => line.replace(/[ \t]+/g, " ").trim())
      .join("\n")
      .replace(/\n{3,}/g, "\n\n");
    const indent = /^[ \n\t]*([\u00A0\u2002\u2003]*)/.exec(this.#text)?.[1]?.length;
    return {
      kind: "paragraph",
      text: text.trim(),
      bold: !this.#isPlain,
      indent,
      notes: this.notes,
    };
  }
}

export const isFilled = (draft: Draft) => draft.kind === "table" || draft.text !== "";

export function textOf(drafts: readonly Draft[]): string {
  const parts = drafts.flatMap((draft) =>
    draft.kind === "table" ? draft.cells.map(({ text }) => text) : [draft.number, draft.text],
  );
  return parts.filter(Boolean).join(" ");
}

/** An item of a list that the file numbers or bullets. `depth` counts from 0. */
export function listed(paragraph: Paragraph, number: string | undefined, depth: number): Paragraph {
  if (paragraph.kind === "heading") return { ...paragraph, number };
  if (!number) return { ...paragraph, kind: "item", level: depth + 1 };
  // A list of its own may stand inside a clause, so its first level says nothing of its depth.
  const level = depth > 0 ? depth + 1 : undefined;
  return { ...paragraph, kind: isSubclause(number) ? "item" : "paragraph", number, level };
}

const isSubclause = (number: string) => /^\(?\w{1,4}[.)]$/.test(number);

/** Decides what is a title, finds typed clause numbers, and puts footnotes after their clause. */
export function blocksOf(drafts: readonly Draft[]): Block[] {
  const filled = withCaptions(withBoxes(drafts.filter(isFilled)));
  const blocks: Block[] = [];
  let notes: string[] = [];
  const addNotes = () => {
    for (const text of notes) blocks.push({ kind: "paragraph", text });
    notes = [];
  };
  for (const [at, draft] of filled.entries()) {
    // A title stands over something, and is not the answer to a question or a label.
    const mayBeTitle = at < filled.length - 1 && !isAsking(filled[at - 1]);
    const block = draft.kind === "table" ? draft : asSeen(withNumber(draft), mayBeTitle);
    // A note must not part a list or a table from the words that introduce it.
    if (block.kind === "heading" || block.kind === "paragraph") addNotes();
    blocks.push(block);
    notes.push(...(draft.notes ?? []));
  }
  addNotes();
  return blocks;
}

const isAsking = (draft: Draft | undefined) =>
  draft?.kind !== "table" && /[:?]$/.test(draft?.text ?? "");

function withNumber(paragraph: Paragraph): Paragraph {
  const { kind, text } = paragraph;
  const typed = kind === "paragraph" && !paragraph.number && clauseNumberOf(text);
  if (!typed || !text.startsWith(typed)) return paragraph;
  const [gap, sign] = /^([ºª]?[.:]?)\s+/.exec(text.slice(typed.length)) ?? [];
  if (!gap) return paragraph;
  return { ...paragraph, number: typed + sign, text: text.slice(typed.length + gap.length) };
}

function asSeen(paragraph: Paragraph, mayBeTitle: boolean): TextBlock {
  const { kind, text, number, bold } = paragraph;
  if (kind === "heading") {
    // People give sentences and whole clauses a heading's style, and those must stay citable.
    const states = text.length > MAX_HEADING_CHARS || /\s\S+\s.*[.;]$|:\s*[\d$€£]|[☐☒]/s.test(text);
    if (!states) return { ...paragraph, text: oneLine(text) };
    return withNumber({ ...paragraph, kind: "paragraph", level: undefined });
  }
  const mayHead = kind === "paragraph" || (kind === "item" && /^[\dIVX]+\.$/.test(number ?? ""));
  if (!bold || !mayHead || !mayBeTitle || text.length > 80 || isCaption(text)) return paragraph;
  const words = text.replace(/\b(?:19|20)\d\d\b|(?<=^\p{L}+ )\d{1,3}\b\.?/gu, "");
  if (!BOLD_TITLE.test(oneLine(words)) || hasVerb(text)) return paragraph;
  const depth = number?.match(/\w+/g)?.length ?? 0;
  // A line with no number is over numbered ones if it is in capitals, as a title is.
  const level = BOLD_LEVEL + (depth || (/\p{Ll}/u.test(text) ? 5 : 0));
  return { ...paragraph, kind: "heading", level, text: oneLine(text) };
}

/** Where a file has both a tick and a cross in a box, they are opposites, and stay as they are. */
function withBoxes(drafts: readonly Draft[]): readonly Draft[] {
  const all = textOf(drafts);
  if (!/[☑□]/.test(all)) return drafts;
  const ticked = all.includes("☒") ? "☑" : "☒";
  const drawn = <Part extends { text: string }>(part: Part): Part => ({
    ...part,
    text: part.text.replaceAll("☑", ticked).replaceAll("□", "☐"),
  });
  return drafts.map((one) =>
    one.kind === "table" ? { ...one, cells: one.cells.map(drawn) } : drawn(one),
  );
}

/** A title under its table moves above it, where a caption is looked for. */
function withCaptions(given: readonly Draft[]): Draft[] {
  const drafts = [...given];
  const isTitle = (draft?: Draft) =>
    draft?.kind === "paragraph" &&
    TABLE_TITLE.test(draft.text) &&
    !/^\S+ [\d.]+ \p{Ll}/u.test(draft.text);
  // Where the first table has its title above, so have the rest.
  const first = drafts.findIndex(({ kind }) => kind === "table");
  if (drafts.slice(Math.max(0, first - 2), first).some(isTitle)) return drafts;
  for (let at = 0; at < drafts.length - 1; at++) {
    const [table, title] = [drafts[at], drafts[at + 1]];
    if (table?.kind === "table" && title && isTitle(title)) drafts.splice(at++, 2, title, table);
  }
  return drafts;
}
