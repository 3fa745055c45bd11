// The grid as CSV, and any results as a workbook.
import type { ShownResult } from "./changed.ts";
import { cell, fitted, clip, rowsOf } from "./csv.ts";
import { gridOf, gridTableOf } from "./grid.ts";
import { oneLine } from "./outline.ts";
import type { Words } from "./words.ts";
import { toXlsx } from "./xlsx.ts";

export function toGridCsv(results: readonly ShownResult[], words: Words, semicolons: boolean) {
  const grid = gridOf(results);
  const lines = (grid ? gridTableOf(grid, results, words) : []).map((row) =>
    row.map((text) => cell(fitted((chars) => clip(text, chars)))).join(semicolons ? ";" : ","),
  );
  return grid && `\uFEFF${lines.join("\r\n")}\r\n`;
}

export function toWorkbook(results: readonly ShownResult[], words: Words) {
  const grid = gridOf(results);
  const rows = results.flatMap((result) =>
    rowsOf(result, words, ".").map((row) => ({ document: oneLine(result.document ?? ""), ...row })),
  );
  const headers = { ...words.heading, document: words.brief.document };
  // A column that no row fills only pushes the others out of sight.
  const columns = (
    Object.keys(rows[0] ?? { question: "" }) as (keyof (typeof rows)[number])[]
  ).filter((column) => column === "question" || rows.some((row) => row[column]));
  return toXlsx([
    ...(grid ? [{ name: words.brief.grid, rows: gridTableOf(grid, results, words) }] : []),
    {
      name: words.heading.checklist,
      rows: [headers, ...rows].map((row) => columns.map((column) => row[column])),
    },
  ]);
}
