import { blocksOf, type Range } from "#search";
import { single, type Contents } from "./contents.ts";
import { clauseNumberOf, hasVerb, Sections } from "./structure/sections.ts";

const MAX_TITLE_CHARS = 80;
/** In ordinary case, a longer line is more often a note that lacks its full stop. */
const MAX_PLAIN_TITLE_WORDS = 6;

export function readPlainText(text: string): Contents {
  const sections = new Sections();
  const blocks = [...blocksOf(text, { start: 0, end: text.length })];
  const levels = blocks.map((block, at) => levelOf(text, block, blocks[at - 1]));
  const textAt = (at: number) => text.slice(blocks[at]?.start ?? 0, blocks[at]?.end ?? 0);
  // A title stands over prose, or over one other title. More short lines than that are a list.
  const isProse = (at: number) => !levels[at] && /[.!?:](?:\s|$)|^[-*•|]/.test(textAt(at));
  const heads = (at: number) => isProse(at + 1) || (Boolean(levels[at + 1]) && isProse(at + 2));
  for (const [at, { start }] of blocks.entries()) {
    const level = levels[at];
    if (level && heads(at) && !(levels[at - 1] && !heads(at - 1))) {
      // Of two titles in a row, the first is over the second.
      const isOuter = (levels[at + 1] ?? Infinity) <= level;
      sections.heading(isOuter ? 0 : level, textAt(at).replace(/^#+ /, ""));
    } else sections.written(textAt(at), start);
  }
  return single({ title: "", text, sections: sections.all });
}

/** The depth that a block would have as a title. One that states something is no title. */
function levelOf(
  text: string,
  { start, end }: Range,
  above: Range | undefined,
): number | undefined {
  const line = text.slice(start, end);
  if (line.length > MAX_TITLE_CHARS || /\n|[.,;:!?]$|^[-*+•|]/.test(line)) return undefined;
  const [, underline] = /^[ \t]*\n[ \t]*([=-])\1{2,}/.exec(text.slice(end, end + 40)) ?? [];
  if (underline) return underline === "=" ? 1 : 2;
  const hashes = /^#{1,6}(?= )/.exec(line)?.[0].length;
  if (hashes) return hashes;
  const isApart = !above || /\n\s*\n|^[.!?]/.test(text.slice(above.end - 1, start));
  const number = clauseNumberOf(line) ?? "";
  const words = line.slice(number.length).trim();
  const figures = words.replace(/\b(?:19|20)\d\d\b|^\p{L}+ \d{1,3}\b(?![.,]\d)/gu, "");
  if (!isApart || number.endsWith(")") || /\d|[:=@/☐☒]|\t/.test(figures)) return undefined;
  if (!/^[^\p{Ll}]*?\p{Lu}/u.test(words) || hasVerb(words)) return undefined;
  if (!/\p{Ll}/u.test(words) && !number) return 1;
  const isTitleCase = !/(?:^| )\p{Ll}{5}/u.test(words);
  if (!isTitleCase && words.split(" ").length > MAX_PLAIN_TITLE_WORDS) return undefined;
  return 2 + (number.match(/\d+/g)?.length ?? 0);
}
