import { cellTextOf, gridOf, WORDS, type ShownResult } from "#exports";
import { clip, oneLine } from "#runtime";

const CELL_CHARS = { least: 10, most: 40 };
const NAME_CHARS = 32;
const USUAL_COLUMNS = 120;

/** The numbered questions, and then a line for each document. Nothing, if the rows are no grid. */
export function renderGrid(results: readonly ShownResult[]): string | undefined {
  const grid = gridOf(results);
  if (!grid) return undefined;
  const room = ((process.stdout.columns || USUAL_COLUMNS) - NAME_CHARS) / grid.questions.length - 2;
  const chars = Math.floor(Math.max(CELL_CHARS.least, Math.min(CELL_CHARS.most, room)));
  function cellOf(place = -1) {
    const result = results[place];
    const isMarked =
      result?.changedSources ?? (!result?.approval && (result?.short?.review || result?.conflicts));
    return clip(`${isMarked ? "!" : ""}${cellTextOf(result, WORDS.en)}`, chars);
  }
  const table = [
    ["", ...grid.questions.map((_, index) => `Q${index + 1}`)],
    ...grid.lines.map(({ document, cells }) => [
      clip(document, NAME_CHARS),
      ...cells.map((place) => cellOf(place)),
    ]),
  ];
  const widths = table[0]?.map((_, at) =>
    table.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  );
  return [
    ...grid.questions.map((title, index) => `Q${index + 1}  ${title}`),
    "",
    ...table.map((row) =>
      row
        .map((text, at) => text.padEnd(widths?.[at] ?? 0))
        .join("  ")
        .trimEnd(),
    ),
  ].join("\n");
}

/** A batch at a glance: its grid, or else a line for each row. */
export const renderRows = (results: readonly ShownResult[]) =>
  renderGrid(results) ??
  results
    .map((row) => `${row.id}  ${clip(oneLine(row.question), 90)}  →  ${cellTextOf(row, WORDS.en)}`)
    .join("\n");
