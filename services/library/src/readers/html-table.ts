import { parseHTML } from "linkedom";
import { oneLine } from "#runtime";
import type { TableBlock, TableCell } from "./blocks.ts";

const MAX_SPAN = 1_000;

/** The cells of the first `table` in some HTML. A table inside a cell is that cell's text. */
export function htmlTableOf(html: string): TableBlock {
  const { document } = parseHTML(`<html><body>${html}</body></html>`);
  for (const unseen of document.querySelectorAll("del, s, strike, script, style")) unseen.remove();
  for (const edge of document.querySelectorAll("br, p, li, div, td td")) edge.before(" ");
  // Without a sign, 10<sup>3</sup> would read as 103.
  for (const raised of document.querySelectorAll("sup")) raised.before("^");
  const table = document.querySelector("table");
  const rows = [...document.querySelectorAll("tr")].filter((row) => row.closest("table") === table);

  const cells: TableCell[] = [];
  /** For each column, the first row that no merged cell covers. */
  const freeFrom: number[] = [];
  for (const [row, element] of rows.entries()) {
    let column = 0;
    for (const cell of [...element.children].filter(({ tagName }) => /^T[DH]$/.test(tagName))) {
      while ((freeFrom[column] ?? 0) > row) column++;
      const spanOf = (name: string) =>
        Math.min(MAX_SPAN, Math.max(1, Math.trunc(Number(cell.getAttribute(name))) || 1));
      const [rowSpan, columnSpan] = [spanOf("rowspan"), spanOf("colspan")];
      const text = cell.textContent ?? "";
      cells.push({ row, column, rowSpan, columnSpan, text, indent: indentOf(text) });
      for (let n = 0; n < columnSpan; n++) freeFrom[column++] = row + rowSpan;
    }
  }
  const isHeader = (row: (typeof rows)[number]) =>
    row.parentElement?.tagName === "THEAD" ||
    [...row.children].every((cell) => cell.tagName === "TH" || !cell.textContent?.trim());
  const headerRows = rows.findIndex((row) => !isHeader(row));
  const caption = oneLine(table?.querySelector("caption")?.textContent ?? "");
  return { kind: "table", caption, cells, ...(headerRows > 0 && { headerRows }) };
}

/** Markup drops ordinary spaces, so people indent with the kinds that it keeps. */
const indentOf = (text: string) => /^[ \n\t]*([\u00A0\u2002\u2003]*)/.exec(text)?.[1]?.length ?? 0;
