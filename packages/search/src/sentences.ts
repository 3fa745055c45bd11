import { segment } from "sentencex";
import { AFTER_LAST_ABBREVIATION, goesOn, opensSentence } from "./abbreviations.ts";
import { FUNCTION_WORDS, languageOf, wordsOf, type Language } from "./language.ts";
import { trimmed, type Range } from "./ranges.ts";

/** One fits in a passage. A longer run of text is cut at a space. */
const MAX_SENTENCE_CHARS = 1_400;

const ITEM_MARKER = /^(?:[-*+•]|\d{1,3}[.)])[ \t]+/;
/** "4.2", "(b)" or "☒", at the start of a line. A wrapped line may start so too, unless one ended. */
const CLAUSE = String.raw`(?:\d\d?(?:\.\d\d?)+\.? +\p{Lu}|\(?(?:[a-z]|[ivx]{2,4}|\d\d?)\) |[☐☒☑])`;
const BLOCK_BREAK = new RegExp(
  [
    String.raw`\n[ \t\f]*\n`,
    String.raw`\n(?=[ \t]*(?:(?:[-*+•]|\d{1,3}[.)])[ \t]|\|))`,
    String.raw`\n(?=[ \t]*${CLAUSE})(?<=(?:[.:;]|[,;] (?:and|or|y|o))[*_ ]{0,3}\n)`,
    // A code fence, and the line under a title.
    String.raw`^[ \t]{0,8}(?:${"```"}.*|(?:={3,}|-{3,})[ \t]*)$`,
  ].join("|"),
  "gmu",
);
/** A short line with no stop, where a sentence could start, over a line that starts one. */
const TITLE_LINE =
  /^(?<=(?<![^])|[.!?]\n)[\p{Lu}\d#*].{1,70}(?<=[\p{L}\p{N})*])[ \t]*$(?=\n[ \t]*([\p{Lu}¿¡"“«].{0,200}))/gmu;
/** "4.2." or "Artículo 5.", with nothing else. */
const CLAUSE_NUMBER =
  /^[*_]*(?:\p{L}{3,9}\.? |§ ?)?(?:\d{1,3}(?:\.\d{1,3})*[ºª]?|[IVX]{1,5})\.[*_]* *$/u;
/** Few people wrap their lines before this column. */
const NARROWEST_WRAP = 40;

/** Paragraphs, titles, list items and table rows. A lone line break is mostly only wrapping. */
export function* blocksOf(text: string, within: Range): Generator<Range> {
  let start = within.start;
  const ends = text.slice(within.start, within.end).matchAll(BLOCK_BREAK);
  for (const { index, 0: separator } of [...ends, { index: within.end - start, 0: "" }]) {
    const block = trimmed(text, { start, end: within.start + index });
    if (block.end > block.start) yield* aroundTitles(text, block);
    start = within.start + index + separator.length;
  }
}

function* aroundTitles(text: string, block: Range): Generator<Range> {
  const paragraph = text.slice(block.start, block.end);
  let { start } = block;
  if (paragraph.includes("\n")) {
    for (const { index, 0: line, 1: next = "" } of paragraph.matchAll(TITLE_LINE)) {
      if (!isTitle(line, next)) continue;
      const title = { start: block.start + index, end: block.start + index + line.length };
      const above = trimmed(text, { start, end: title.start });
      if (above.end > above.start) yield above;
      yield trimmed(text, title);
      start = title.end;
    }
  }
  yield trimmed(text, { start, end: block.end });
}

/** A wrapped line is full, and the line under it seldom starts with "The". */
function isTitle(line: string, next: string): boolean {
  const last = wordsOf(line).at(-1) ?? "";
  const isOpen = FUNCTION_WORDS.en.has(last) || FUNCTION_WORDS.es.has(last);
  if (
    (isOpen && !/ \p{Lu}$/u.test(line)) ||
    /\p{Ll}{2}\. /u.test(line) ||
    (ITEM_MARKER.test(line) && /^\D/.test(line))
  )
    return false;
  if (line.startsWith("#") || (!/\p{Ll}/u.test(line) && /\p{Ll}/u.test(next))) return true;
  const filled = line.length + next.search(/ |$/);
  return (
    filled < 0.7 * Math.max(NARROWEST_WRAP, next.length) ||
    (opensSentence(next) && filled < next.length)
  );
}

export function sentencesOf(text: string, within: Range = { start: 0, end: text.length }): Range[] {
  const language = languageOf(text.slice(within.start, Math.min(within.end, within.start + 2_000)));
  const sentences: Range[] = [];
  for (const block of blocksOf(text, within)) {
    const paragraph = text.slice(block.start, block.end);
    const marker = ITEM_MARKER.exec(paragraph)?.[0].length ?? 0;
    let start = block.start + marker;
    const isRow = paragraph.startsWith("|");
    const body = paragraph.slice(marker).replaceAll("\n", " ");
    for (const { length } of isRow ? [body] : wholeSentences(language, body)) {
      for (const part of shortened(text, { start, end: start + length })) sentences.push(part);
      start += length;
    }
  }
  return sentences;
}

/** The segmenter knows few abbreviations, and only those of one language at a time. */
function wholeSentences(language: Language, paragraph: string): string[] {
  const sentences: string[] = [];
  let last = "";
  for (const piece of segment(language, paragraph)) {
    const isNumber = sentences.length === 1 && CLAUSE_NUMBER.test(sentences[0] ?? "");
    sentences.push(isNumber || goesOn(last, piece) ? `${sentences.pop()}${piece}` : piece);
    last = piece;
  }
  return sentences.flatMap((sentence) => sentence.split(AFTER_LAST_ABBREVIATION));
}

function* shortened(text: string, sentence: Range): Generator<Range> {
  let { start, end } = trimmed(text, sentence);
  while (end - start > MAX_SENTENCE_CHARS) {
    const head = text.slice(start, start + MAX_SENTENCE_CHARS);
    const line = head.lastIndexOf("\n");
    const space = line > MAX_SENTENCE_CHARS / 2 ? line : head.lastIndexOf(" ");
    const cut = start + (space > 0 ? space : head.length - Number(!head.isWellFormed()));
    yield trimmed(text, { start, end: cut });
    start = cut;
    while (/\s/.test(text.charAt(start))) start++;
  }
  if (end > start) yield { start, end };
}
