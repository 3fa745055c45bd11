import { sentencesOf } from "#search";
import type { Block, TextBlock } from "../blocks.ts";
import { tableOf, type Table } from "./table.ts";

/** As much of a block as starts on one page. */
export type Part =
  | (TextBlock & { readonly continues?: boolean })
  | (Pick<Block, "page" | "ocr"> & {
      readonly kind: "table";
      readonly table: Table;
      readonly continues: boolean;
    });

/**
 * The blocks in the order of their pages. A snapshot's form feeds count its pages, so that anyone
 * can check a quote's page from the text alone. Only a sentence is never divided.
 */
export function inPageOrder(blocks: readonly Block[]): Part[] {
  const parts = blocks.flatMap((block): Part[] =>
    block.kind === "table" ? tableParts(tableOf(block), block) : textParts(block),
  );
  const isPaged = parts.every(({ page }) => page);
  return isPaged ? parts.sort((a, b) => (a.page ?? 0) - (b.page ?? 0)) : parts;
}

function textParts(block: TextBlock): Part[] {
  const { text, lines = [], page: first } = block;
  if (!first || block.kind === "heading" || lines.every(({ box }) => box.page <= first)) {
    return [block];
  }
  const cuts = [{ start: 0, page: first, line: 0 }];
  let line = 0;
  for (const { start } of sentencesOf(text).slice(1)) {
    while ((lines[line]?.end ?? Infinity) <= start) line++;
    const page = lines[line]?.box.page ?? 0;
    if (page > (cuts.at(-1)?.page ?? 0)) cuts.push({ start, page, line });
  }
  return cuts.map(({ start, page, line: from }, at) => {
    const own = text.slice(start, cuts[at + 1]?.start).trimEnd();
    const shifted = lines.slice(from, (cuts[at + 1]?.line ?? Infinity) + 1).flatMap((whole) => {
      const [left, right] = [Math.max(whole.start, start), Math.min(whole.end, start + own.length)];
      if (right <= left) return [];
      const perUnit = whole.box.width / (whole.end - whole.start);
      const x = whole.box.x + perUnit * (left - whole.start);
      const box = { ...whole.box, x, width: perUnit * (right - left) };
      return [{ start: left - start, end: right - start, box }];
    });
    const part = { ...block, text: own, page, lines: shifted };
    return at === 0 ? part : { ...part, number: undefined, continues: true };
  });
}

function tableParts(table: Table, { page: first, ocr }: Block): Part[] {
  const runs = [{ page: first, rows: [] as Table["rows"] }];
  for (const row of table.rows) {
    // A merged label may stand on the page before.
    const page = row.boxes.findLast(Boolean)?.page ?? 0;
    if (page > (runs.at(-1)?.page ?? Infinity)) runs.push({ page, rows: [] });
    runs.at(-1)?.rows.push(row);
  }
  return runs.map(({ page, rows }, at) => {
    const notes = at === runs.length - 1 ? table.notes : [];
    return { kind: "table", page, ocr, table: { ...table, rows, notes }, continues: at > 0 };
  });
}
