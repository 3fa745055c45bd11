const LINK = /!?\[([^[\]]{0,300})\]\((?:[^()\s]|\([^()\s]*\)){0,500}(?: "[^"]*")?\)/g;
const AUTOLINK = /<((?:https?:\/\/|[\w.+-]+@)[^<>\s]+)>/g;
/** Marks come in pairs around words, so `a * b`, `5*` and `user_id` are left alone. */
const MARKED =
  /(?<![\p{L}\p{N}\\*_])(?!__[a-z]+__)(\*{1,3}|_{1,3}|`)(?=[^\s*_])(.{0,999}?[^\s\\*_])\1(?![\p{L}\p{N}*_])/gu;
const TAG = /<\/?(?:a|b|code|em|i|span|strong|su[bp]|u)(?: [^<>]{0,300})?>/gi;
const BREAK = /<\/?(?:br|li|ol|p|ul) ?\/?>/gi;
const LINE_MARK = /^[ \t]*(?:#{1,6}|>|[-*+•])[ \t]+/gm;
/** What is left of a pair when a quote holds only a part of the marked text. */
const HALF_PAIR = /^(?:\*{1,3}|_{1,2})(?=\p{Lu})|(?<=[.!?:])(?:\*{1,3}|_{1,2})$/gu;

const cellsOf = (row: string) => row.split("|").flatMap((cell) => cell.trim() || []);

/** A quote as it would be read out: on one line, with no Markdown marks and no link addresses. */
export function plainText(text: string): string {
  const listed = text.replace(/(?<=[\p{L}\p{N})])[ \t]*\n(?=[ \t]*[-*+•][ \t])/gu, ";\n");
  return listed
    .replace(LINE_MARK, "")
    .replace(BREAK, " ")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^\|(.*)\|$/, (_, row: string) => cellsOf(row).join("; "))
    .replace(LINK, "$1")
    .replace(AUTOLINK, "$1")
    .replace(TAG, "")
    .replace(MARKED, "$2")
    .replace(MARKED, "$2")
    .replace(HALF_PAIR, "")
    .replace(/\\([*_#[\]])/g, "$1");
}

/** Only Markdown's marks are no part of what a source says. */
export const quoteToRead = ({ source, quote }: { source: string; quote: string }) =>
  /\.(?:md|markdown|mdx)$/i.test(source) ? plainText(quote) : quote;
