// Scores the tables found in PDFs by their pairs of neighbouring cells, as ICDAR 2013 did.
// Usage: npm run bench:tables -- FOLDER [FILE...]
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pdfReading } from "../../services/library/src/readers/pdf.ts";

const [folder, ...only] = process.argv.slice(2);
if (!folder) throw new Error("Give a folder that holds PDFs and a tables.jsonl.");
const labelled = readFileSync(join(folder, "tables.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

/** Each cell with the nearest one that has text to its right, and the nearest below it. */
function pairsOf(cells) {
  const textOf = (cell) => cell.text.normalize("NFKC").replace(/\s/g, "");
  const pairsAlong = (along, across) =>
    cells.flatMap((cell) => {
      const neighbours = new Set();
      for (let at = cell[across][0]; at <= cell[across][1]; at++) {
        const [next] = cells
          .filter((other) => other[across][0] <= at && other[across][1] >= at)
          .filter((other) => other[along][0] > cell[along][1])
          .sort((a, b) => a[along][0] - b[along][0]);
        if (next) neighbours.add(next);
      }
      return [...neighbours].map((next) => `${along} ${textOf(cell)} ${textOf(next)}`);
    });
  return [...pairsAlong("columns", "rows"), ...pairsAlong("rows", "columns")];
}

const spanned = ({ row, column, rowSpan = 1, columnSpan = 1, text }) => ({
  rows: [row, row + rowSpan - 1],
  columns: [column, column + columnSpan - 1],
  text,
});

function scoreOf(precision, recall) {
  const f1 = (2 * precision * recall) / (precision + recall || 1);
  return { precision: precision.toFixed(3), recall: recall.toFixed(3), f1: f1.toFixed(3) };
}

const counts = [];
for (const file of only.length > 0 ? only : new Set(labelled.map((table) => table.file))) {
  const { blocks } = await pdfReading(readFileSync(join(folder, file)), () => {});
  const tables = blocks.filter(({ kind }) => kind === "table");
  const found = tables.flatMap(({ cells }) => pairsOf(cells.map(spanned)));
  const wanted = labelled
    .filter((table) => table.file === file)
    .flatMap(({ cells }) => pairsOf(cells));
  const unmatched = [...wanted];
  for (const pair of found)
    if (unmatched.includes(pair)) unmatched.splice(unmatched.indexOf(pair), 1);
  const right = wanted.length - unmatched.length;
  counts.push({ right, found: found.length, wanted: wanted.length });
  console.log(
    JSON.stringify({
      file,
      tables: tables.length,
      ...scoreOf(right / (found.length || 1), right / wanted.length),
    }),
  );
}

const sum = (valueOf) => counts.reduce((total, count) => total + valueOf(count), 0);
const mean = (total) => sum((count) => count.right / (count[total] || 1)) / counts.length;
const pooled = (total) => sum((count) => count.right) / sum((count) => count[total]);
console.log(JSON.stringify({ over: "files", ...scoreOf(mean("found"), mean("wanted")) }));
console.log(JSON.stringify({ over: "pairs", ...scoreOf(pooled("found"), pooled("wanted")) }));
