import { extname } from "node:path";
import { parse, type Info } from "csv-parse/sync";
import { z } from "zod";
import { Question, ResearchRequest } from "#contracts";
import { CotejoError, decodeText, invalid, messageOf, parseInput, parseJson } from "#runtime";

export interface Row {
  readonly question: string;
  readonly ref?: string | undefined;
}

interface Line {
  readonly number: number;
  readonly cells: readonly string[];
}

const WORKBOOK_BYTES = 64 * 2 ** 20;
const WORKBOOK_CELLS = 4_000_000;
const QUESTION_HEADER = /^(questions?|preguntas?)([ _]text)?:?$/i;
const NOT_TEXT = /^\.(xls|xlsb|ods|numbers|docx?|odt|rtf|pdf)$/;
const ID_HEADER = /^(id|ref)$/i;
/** The last is in no file. It reads a lone column whole, commas and all. */
const DELIMITERS = [",", ";", "\t", "|", "\0"];

const Entry = z
  .object({
    question: Question,
    id: z.union([ResearchRequest.shape.ref, z.number().transform(String), z.null()]).optional(),
  })
  .transform(({ question, id }): Row => ({ question, ref: id || undefined }));

/** The questions of a checklist. `path` gives its format, and names it in errors. */
export async function parseQuestions(bytes: Buffer, path: string): Promise<Row[]> {
  const rows = await rowsIn(bytes, path);
  if (rows.length === 0) throw invalid(`${path} has no questions.`);
  return rows;
}

async function rowsIn(bytes: Buffer, path: string): Promise<Row[]> {
  const kind = extname(path).toLowerCase();
  if (kind === ".xlsx" || kind === ".xlsm")
    return rowsOfTable(await sheetWithQuestions(bytes, path), path);
  if (NOT_TEXT.test(kind)) {
    throw invalid(
      `Questions cannot be read from ${kind} files. Save ${path} as XLSX, CSV or text.`,
    );
  }

  const text = decodeText(bytes);
  if (!text.trim()) return [];
  const lines = text.split("\n");
  const garbled = lines.findIndex((line) => line.includes("\uFFFD") || line.includes("\0"));
  if (garbled >= 0) {
    throw invalid(
      `Line ${garbled + 1} of ${path} is not UTF-8 text. Save the file as UTF-8 ("CSV UTF-8" in Excel).`,
    );
  }
  if (kind === ".csv" || kind === ".tsv") return rowsOfTable(tableIn(text, path), path);
  if (/^\s*\[\s*[{"]/.test(text)) {
    throw invalid(
      `${path} is a JSON list. Write JSON Lines instead: one {"id", "question"} a line.`,
    );
  }
  const isJson = kind === ".jsonl" || kind === ".ndjson" || text.trimStart().startsWith("{");
  // Excel saves "Unicode text" as a table with tabs, and names it .txt.
  const isTable = lines.some(
    (line) => /[\t,;]/.test(line.trim()) && isHeader(line.split(/[\t,;]/)),
  );
  if (isTable && !isJson) return rowsOfTable(tableIn(text, path), path);
  // Whatever is above a header is a title, unless it asks something.
  const header = lines.findIndex((line) => isHeader([line]));
  const titled = lines.slice(0, Math.max(0, header)).some((line) => line.includes("?"))
    ? -1
    : header;
  return lines.flatMap((line, index) => {
    if (!line.trim() || index <= titled || isHeader([line])) return [];
    const where = `line ${index + 1} of ${path}`;
    return isJson ? parseJson(Entry, line, where) : parseInput(Entry, { question: line }, where);
  });
}

const isHeader = (cells: readonly string[]) =>
  cells.some((cell) => QUESTION_HEADER.test(cell.trim())) && !cells.join().includes("?");

/** A title may say "Questions" too. The header then has more cells. */
function headerOf(table: readonly Line[]): Line | undefined {
  const filled = table.filter(({ cells }) => cells.some(Boolean));
  const first = filled.findIndex(({ cells }) => isHeader(cells));
  const width = (line?: Line) => line?.cells.filter(Boolean).length ?? 0;
  const later = filled.slice(first + 1).find(({ cells }) => isHeader(cells));
  return width(filled[first]) === 1 && width(later) > 1 ? later : filled[first];
}

/** The delimiter is the one that splits the header. */
function tableIn(text: string, path: string): Line[] {
  let failure: unknown;
  for (const delimiter of DELIMITERS) {
    try {
      const options = { delimiter, info: true, relax_column_count: true, relax_quotes: true };
      const records = parse(text, options) as unknown as { record: string[]; info: Info }[];
      const table = records.map(({ record, info }) => ({
        number: info.lines,
        cells: record.map((c) => c.trim()),
      }));
      if ((headerOf(table)?.cells.length ?? 0) > (delimiter === "\0" ? 0 : 1)) return table;
    } catch (error) {
      failure ??= error;
    }
  }
  if (failure) throw invalid(`${path} is not valid CSV: ${messageOf(failure)}.`);
  return [];
}

/** The reader fills in every cell up to a sheet's farthest, so one stray value can cost gigabytes. */
function checkExtent(parts: readonly Uint8Array[], path: string): void {
  let room = WORKBOOK_CELLS;
  for (const part of parts) {
    let [right, bottom] = [
      { cell: "", column: 0 },
      { cell: "", row: 0 },
    ];
    // A cell that has only a format closes at once, and the reader leaves it out.
    for (const [tag] of decodeText(part).matchAll(/<(?:\w+:)?c\s[^<>]*(?<!\/)>(?!<\/)/g)) {
      const [, letters = "", digits = ""] = /\sr=["']([A-Z]{1,3})(\d+)/.exec(tag) ?? [];
      const cell = letters + digits;
      const column = Array.from(letters).reduce((sum, c) => sum * 26 + c.charCodeAt(0) - 64, 0);
      if (column > right.column) right = { cell, column };
      if (Number(digits) > bottom.row) bottom = { cell, row: Number(digits) };
    }
    room -= right.column * bottom.row;
    if (room >= 0) continue;
    const cells = [...new Set([right.cell, bottom.cell])].join(" and ");
    throw invalid(
      `${path} is too big for a checklist: it has values as far out as ${cells}. Clear any stray cells, or copy the questions to a new file.`,
    );
  }
}

/**
 * A workbook's XML alone, stored without compression. A small file can unpack to gigabytes, and
 * this unpacks no part beyond the size that it declares.
 */
async function unpacked(bytes: Buffer, path: string): Promise<Buffer> {
  const { unzipSync, zipSync } = await import("fflate");
  let room = WORKBOOK_BYTES;
  const parts = unzipSync(bytes, {
    filter({ name, size, originalSize }) {
      if (!/\.(xml|rels)$/.test(name)) return false;
      room -= Math.max(size, originalSize);
      if (room < 0) throw new RangeError();
      return true;
    },
  });
  checkExtent(Object.values(parts), path);
  return Buffer.from(zipSync(parts, { level: 0 }));
}

async function sheetWithQuestions(bytes: Buffer, path: string): Promise<Line[]> {
  const { default: readWorkbook } = await import("read-excel-file/node");
  const sheets = await unpacked(bytes, path)
    .then((workbook) => readWorkbook(workbook))
    .catch((error: unknown) => {
      if (error instanceof CotejoError) throw error;
      if (error instanceof RangeError)
        throw invalid(`${path} is too big for a checklist. Save the sheet of questions as CSV.`);
      throw invalid(`${path} is not a valid XLSX file: ${messageOf(error)}`);
    });
  const tables = sheets
    .map(({ data }) =>
      data.map((row, i) => ({ number: i + 1, cells: row.map((c) => String(c ?? "").trim()) })),
    )
    .filter((table) => headerOf(table));
  if (tables.length > 1)
    throw invalid(`${path} has questions on ${tables.length} sheets. Keep one.`);
  return tables[0] ?? [];
}

function rowsOfTable(table: readonly Line[], path: string): Row[] {
  const header = headerOf(table);
  if (!header) throw invalid(`${path} has no column headed "question" or "pregunta".`);
  const columns = header.cells.flatMap((cell, index) =>
    QUESTION_HEADER.test(cell) ? [index] : [],
  );
  if (columns.length > 1)
    throw invalid(`${path} has ${columns.length} question columns. Keep one.`);
  const idColumn = header.cells.findIndex((cell) => ID_HEADER.test(cell));
  return table.slice(table.indexOf(header) + 1).flatMap(({ number, cells }) => {
    // Blank rows, and the header again at the top of each printed page.
    if (!cells.some(Boolean) || QUESTION_HEADER.test(cells[columns[0] ?? 0] ?? "")) return [];
    const where = `line ${number} of ${path}`;
    if (cells.slice(header.cells.length).some(Boolean)) {
      throw invalid(
        `There are more cells than headers on ${where}. Put a question with commas in quotes.`,
      );
    }
    return parseInput(
      Entry,
      { question: cells[columns[0] ?? 0] ?? "", id: cells[idColumn] },
      where,
    );
  });
}
