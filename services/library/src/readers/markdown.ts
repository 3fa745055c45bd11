import MarkdownIt from "markdown-it";
import { trimmed, type Range, type Row } from "#search";
import type { TableCell } from "./blocks.ts";
import { Writer } from "./compose.ts";
import { single, type Contents } from "./contents.ts";
import { tableOf } from "./structure/table.ts";

const blockParser = new MarkdownIt().disable([
  "inline",
  "reference",
  "linkify",
  "replacements",
  "smartquotes",
]);
const inlineParser = new MarkdownIt({ html: true });

type Token = ReturnType<typeof blockParser.parse>[number];

const FRONT_MATTER =
  /^(---|\+\+\+)[ \t]*\n(?=(?:#.*\n)*[\w"'-]+ ?[:=])[^]*?\n(?:\1|\.\.\.)[ \t]*(?:\n|$)/;
/** Code comes first, so that nothing inside it is taken for a mark. */
const STRUCK =
  /(`[^`\n]*`)|( ?)(?:(?<!\\)~~(?=[^\s~])[^]{1,2000}?(?<=\S)~~|<(del|s|strike)>[^]{0,2000}?<\/\3>)( ?)/g;
const TASK_BOX = /(?<=^[ \t>]{0,40}(?:[-*+]|\d{1,3}[.)]) {1,4}|\| {0,9})\[([ xX])\](?=[ |])/gm;
const BOLD_LINE = /^(\*\*|__)((?:[\d.]+ )?[^*_\n:\d]{2,80})(?<![.,;!])\1$/;
/** A bold line is under every real heading. */
const BOLD_LEVEL = 7;

/** The text as a person sees it rendered: without what is struck out, and with its boxes drawn. */
const asSeen = (source: string) =>
  source
    .replace(
      STRUCK,
      (_, code?: string, before = "", _tag = "", after = "") => code ?? (before && after),
    )
    .replace(TASK_BOX, (_, tick) => (tick === " " ? "☐" : "☒"));

function withoutMarks(source: string): string {
  if (!/[*_`[<&\\~]/.test(source)) return source;
  const parts = inlineParser.parseInline(asSeen(source), {})[0]?.children ?? [];
  const tags = (tag: string) => (/^<br/i.test(tag) ? " " : /^<sup/i.test(tag) ? "^" : "");
  return parts
    .map(({ type, content }) => (type === "html_inline" ? tags(content) : content))
    .join("");
}

/** The text stays the file's own, but for what `asSeen` changes and for tables written in HTML. */
export async function readMarkdown(file: string): Promise<Contents> {
  const writer = new Writer();
  const { sections } = writer;
  const matter = FRONT_MATTER.exec(file)?.[0] ?? "";
  if (matter) sections.aside(writer.copy(matter));

  const text = file.slice(matter.length);
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const offsetOf = (line: number) => lineStarts[line] ?? text.length;
  let copied = 0;
  const copyTo = (end: number, change = (source: string) => source) => {
    const source = change(text.slice(copied, end));
    copied = Math.max(copied, end);
    return { source, ...writer.copy(source) };
  };
  const paragraphTo = (end: number, continues: boolean) => {
    const { source, ...range } = copyTo(end, asSeen);
    if (/^\s*<!--(?:(?!-->)[^])*-->\s*$/.test(source)) sections.aside(range);
    // Nothing but its marker is left of an item that was struck out.
    else if (!/^\s*(?:[-*+]|\d+[.)])?\s*$/.test(source))
      sections.written(source, range.start, continues);
    if (source.trim()) writer.passed(withoutMarks(source.slice(0, 1_000).trim()));
  };

  const tokens = blockParser.parse(text, {});
  for (const [index, { type, tag, map, level }] of tokens.entries()) {
    if (!map || !/^(?:heading_open|paragraph_open|table_open|fence|code_block)$/.test(type))
      continue;
    const [start, end] = [offsetOf(map[0]), offsetOf(map[1])];
    if (end <= copied) continue;
    copyTo(start);
    const content = tokens[index + 1]?.content ?? "";
    const bold =
      type === "paragraph_open" && level === 0 && end < text.length && BOLD_LINE.test(content);
    // A paragraph above a rule parses as a heading. Its text must stay citable.
    const isRuled = content.includes("\n") || (map[1] - map[0] > 1 && /[.:]/.test(content));
    if (bold || (type === "heading_open" && !isRuled)) {
      copyTo(end, asSeen);
      sections.heading(bold ? BOLD_LEVEL : Number(tag.slice(1)), withoutMarks(content));
      writer.passed();
    } else if (type === "table_open") {
      const { cells, lines } = cellsAfter(tokens, index);
      const { source, start: offset } = copyTo(end, (table) => table.replace(/.+/g, asSeen));
      recordTable(
        writer,
        cells,
        rowRanges(
          source,
          offset,
          lines.map((line) => line - map[0]),
        ),
      );
    } else if (type === "fence" || type === "code_block") {
      sections.prose(copyTo(end));
      writer.passed();
    } else {
      for (let table; (table = htmlTableIn(text, { start: copied, end }));) {
        paragraphTo(table.start, level > 0);
        // The parser is slow to load, and few files need it.
        const { htmlBlocks } = await import("./html.ts");
        writer.add(htmlBlocks(text.slice(table.start, table.end)));
        writer.copy("\n");
        copied = table.end;
      }
      paragraphTo(end, level > 0);
    }
  }
  copyTo(text.length);
  const title = /^title ?[:=] *["']?(.*?)["']? *$/m.exec(matter)?.[1] ?? "";
  return single(writer.document(title));
}

/** A table that opens a line of a paragraph. It may have blank lines, and so end after it. */
function htmlTableIn(text: string, { start, end }: Range): Range | undefined {
  const opening = /^[ \t]*(?:<(?:div|center|figure|html|body)\b[^<>]*>)*<table[\s>]/im.exec(
    text.slice(start, end),
  );
  if (!opening) return undefined;
  const tags = /<(\/?)table\b[^<>]*>/gi;
  tags.lastIndex = start + opening.index;
  for (let depth = 0, tag; (tag = tags.exec(text));) {
    depth += tag[1] ? -1 : 1;
    if (depth === 0) return { start: start + opening.index, end: tags.lastIndex };
  }
  return undefined;
}

/** The cells of the pipe table that opens at a token, and the line of each of its rows. */
function cellsAfter(tokens: readonly Token[], opening: number) {
  const cells: TableCell[] = [];
  const lines: number[] = [];
  for (let at = opening, column = 0; tokens[at] && tokens[at]?.type !== "table_close"; at++) {
    const { type, map, content } = tokens[at] as Token;
    if (type === "tr_open") {
      lines.push(map?.[0] ?? 0);
      column = 0;
    } else if (type === "inline") {
      const indent = /^(?:&(?:nbsp|emsp|ensp);)*/.exec(content)?.[0].length ?? 0;
      const text = withoutMarks(asSeen(`| ${content} `).slice(2));
      cells.push({ row: lines.length - 1, column: column++, text, indent });
    }
  }
  return { cells, lines };
}

function rowRanges(table: string, offset: number, lines: readonly number[]): Range[] {
  const all = Array.from(table.matchAll(/^.*$/gm), ({ index, 0: line }) =>
    trimmed(table, { start: index, end: index + line.length }),
  );
  return lines.map((line) => {
    const { start = 0, end = 0 } = all[line] ?? {};
    return { start: offset + start, end: offset + end };
  });
}

function recordTable(writer: Writer, cells: TableCell[], ranges: readonly Range[]): void {
  const { titles, columns, labels, ...table } = tableOf({ kind: "table", cells, headerRows: 1 });
  const rows = table.rows.flatMap(({ row, groups, values, isGroup }): Row[] => {
    const range = ranges[row];
    return range && !isGroup ? [{ ...range, values, ...(groups.length > 0 && { groups }) }] : [];
  });
  const [start = 0, end = 0] = [ranges[0]?.start, ranges.at(-1)?.end];
  const last = columns.length > 1 ? rows.at(-1)?.end : undefined;
  const caption = [...writer.captions, ...titles].join(" ");
  if (last) writer.sections.table({ start, end: last }, { caption, columns, labels, rows });
  if (last !== end) writer.sections.prose({ start: last ?? start, end });
  writer.passed();
}
