// Markdown's tokens know their lines but not their columns, so a sentence is found again by its words.
import type { Range } from "#search";
import { LAYOUT_TAG } from "./markdown.ts";
import type { Sentence } from "./sentences.ts";

const WORD = /[\p{L}\p{N}\p{M}]+/gu;
/** Addresses, markers and list numbers, whose words must not be taken for a sentence's. */
const MARKUP =
  /\]\([^()\s]{0,2000}\)|&#?\w{1,8};|\[(?:\^[^\]\s]{1,40}|cite[^\]]{0,40}|[\d, –-]{1,40})\](?!\()|^[ \t>]{0,40}\d{1,3}[.)](?= )/gm;
/** How many words of a citation or a link's title may stand between two of a sentence. */
const LOOKAHEAD = 60;
const OPENING = /(?:[^\s\p{L}\p{N}|>\].,;:!?]|\[)*$/u;
const CLOSING =
  /^(?:\]\([^()\s]*\)| ?\[[^\][\n]{1,40}\]| ?【[^】\n]*】| ?[%€]|[^\s\p{L}\p{N}|<])*/u;
const EDGE_CHARS = 300;

/** Gives the place of each sentence of a text, when asked for them in their order. */
export function placeFinder(text: string): (sentence: Sentence) => Range {
  const lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (m) => m.index + m[0].length)];
  const blank = (markup: string) => " ".repeat(markup.length);
  const masked = text.replace(MARKUP, blank).replace(new RegExp(LAYOUT_TAG, "g"), blank);
  const words = Array.from(masked.matchAll(WORD), ({ 0: word, index: start }) => ({
    word: word.toLowerCase(),
    start,
    end: start + word.length,
  }));
  let next = 0;

  return ({ written, line, lastLine }) => {
    const lines = { start: lineStarts[line - 1] ?? 0, end: lineStarts[lastLine] ?? text.length };
    while ((words[next]?.start ?? Infinity) < lines.start) next++;
    let found: Range | undefined;
    for (const wanted of written.toLowerCase().match(WORD) ?? []) {
      const ahead = words.slice(next, next + LOOKAHEAD);
      const at = ahead.findIndex(({ word, start }) => word === wanted && start < lines.end);
      const match = ahead[at];
      if (!match) continue;
      found = { start: found?.start ?? match.start, end: match.end };
      next += at + 1;
    }
    if (!found) return lines;
    const before = text.slice(Math.max(lines.start, found.start - EDGE_CHARS), found.start);
    const after = text.slice(found.end, found.end + EDGE_CHARS);
    return {
      start: found.start - (OPENING.exec(before)?.[0].length ?? 0),
      end: found.end + (CLOSING.exec(after)?.[0].length ?? 0),
    };
  };
}
