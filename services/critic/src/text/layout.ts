// The headings and tables of a source, from its stored structure or else from its markup.
import type { TableRows } from "#contracts";
import { trimmed, type Range } from "#search";
import type { Source } from "../claim/case.ts";
import { withoutMarkup } from "./markup.ts";

/** The offsets of its rows count from the start of the source's text. */
export interface PlacedTable {
  readonly table: TableRows;
  /** The headings above it. */
  readonly context: string;
}

export interface Layout {
  readonly tables: readonly PlacedTable[];
  /** Each holds until the next. */
  readonly headings: readonly { readonly start: number; readonly text: string }[];
}

const PIPE_TABLE = /^[ \t]*\|.*\r?\n[ \t]*\|[ \t:|]*-[- \t:|]*\r?\n(?:[ \t]*\|.*\r?\n?)+/gm;
/** A caption is the line above its table. */
const CAPTION_CHARS = 200;

export const headingIn = ({ headings }: Pick<Layout, "headings">, index: number) =>
  headings.findLast(({ start }) => start <= index)?.text ?? "";

export function layoutOf({ text, parts }: Source): Layout {
  if (parts) {
    const tables = parts.flatMap(({ start: shift, heading, structure: { table } = {} }) => {
      if (!table) return [];
      const rows = table.rows.map((r) => ({ ...r, start: r.start + shift, end: r.end + shift }));
      return { table: { ...table, rows }, context: heading };
    });
    const headings = parts.map(({ start, heading }) => ({
      start,
      text: heading.split(" > ").at(-1) ?? "",
    }));
    return { tables, headings };
  }
  const headings = Array.from(text.matchAll(/^#+ (.{1,200})/gm), ({ index, 1: words = "" }) => ({
    start: index,
    text: withoutMarkup(words),
  }));
  const tables = [...pipeTables(text), ...htmlTables(text)].map(({ start, headers, rows }) => {
    const above = text.slice(Math.max(0, start - CAPTION_CHARS), start).trimEnd();
    const caption = withoutMarkup(above.slice(above.lastIndexOf("\n") + 1));
    const columns = (rows[0]?.values ?? []).map((_, at) => (headers[at] ? [headers[at]] : []));
    return {
      table: { caption, columns, labels: 1, rows },
      context: headingIn({ headings }, start),
    };
  });
  return { tables, headings };
}

interface MarkedUpTable {
  readonly start: number;
  readonly headers: readonly string[];
  readonly rows: (Range & { values: string[] })[];
}

function pipeTables(text: string): MarkedUpTable[] {
  return Array.from(text.matchAll(PIPE_TABLE), ({ 0: table, index: start }) => {
    const [header, , ...rows] = Array.from(table.matchAll(/.+/g), ({ 0: line, index }) => ({
      ...trimmed(text, { start: start + index, end: start + index + line.length }),
      values: line
        .trim()
        .replace(/^\||\|$/g, "")
        .split(/(?<!\\)\|/)
        .map(withoutMarkup),
    }));
    return { start, headers: header?.values ?? [], rows };
  });
}

/** The pieces of a text that each start with a tag. An end tag may be missing. */
function elements(text: string, tag: string, { start, end }: Range): Range[] {
  const inner = text.slice(start, end);
  const tags = [...inner.matchAll(new RegExp(String.raw`<(\/?)${tag}\b`, "gi"))];
  return tags.flatMap(({ index, 1: closes }, at) =>
    closes ? [] : { start: start + index, end: start + (tags[at + 1]?.index ?? inner.length) },
  );
}

function htmlTables(text: string): MarkedUpTable[] {
  return elements(text, "table", { start: 0, end: text.length }).flatMap((table) => {
    const wordsAt = ({ start, end }: Range) => text.slice(start, end);
    // Which header stands over a merged cell is the library's to work out.
    if (/(?:col|row)span/i.test(wordsAt(table))) return [];
    const rows = elements(text, "tr", table).map((row) => {
      const cells = elements(text, "t[dh]", row).map(wordsAt);
      const isHeader = cells.every((cell) => /<(?:th|strong|b)\b/i.test(cell));
      return { ...row, values: cells.map(withoutMarkup), isHeader };
    });
    const headers = rows[0]?.isHeader ? (rows.shift()?.values ?? []) : [];
    return { start: table.start, headers, rows };
  });
}
