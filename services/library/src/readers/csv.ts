import { CsvError, parse } from "csv-parse/sync";
import { compose } from "./compose.ts";
import { single, unread, type Contents } from "./contents.ts";
import { cellsOfRows, sheetBlocks } from "./sheets.ts";

/** On a tie the comma comes last, because it is also a decimal mark and part of prose. */
const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 50;
const LENIENT = { relax_column_count: true, relax_quotes: true };

export function readCsv(file: string): Contents {
  // Excel's own way to name the delimiter.
  const [declaration = "", declared] = /^sep=(.)\n/i.exec(file) ?? [];
  const rows: string[][] = [];
  let problem: string | undefined;
  try {
    parse(file, {
      ...LENIENT,
      delimiter: declared ?? delimiterOf(file),
      from_line: declaration ? 2 : 1,
      on_record: (row: string[]) => void rows.push(row),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    problem = `Row ${rows.length + 1} opens a quote that never closes, so the rest was not read. Close it.`;
  }
  if (problem && rows.length === 0) return unread(problem);
  return single(compose(sheetBlocks(cellsOfRows(rows))), problem);
}

/** The delimiter that gives the most rows of one width. Without one, each line is one cell. */
function delimiterOf(file: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const options = {
      ...LENIENT,
      delimiter,
      to: SAMPLE_ROWS,
      skip_empty_lines: true,
      skip_records_with_error: true,
    };
    const widths = parse(file, options).map((row) => row.length);
    const split = widths.filter((width) => width > 1);
    if (split.length * 2 < widths.length && split.length < 3) return 0;
    return Math.max(0, ...split.map((width) => split.filter((other) => other === width).length));
  });
  const best = Math.max(...scores);
  return (best > 0 && DELIMITERS[scores.indexOf(best)]) || "\0";
}
