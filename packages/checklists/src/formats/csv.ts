// A delimited file. Records that are not written to keep their exact text.
import { parse, type Info } from "csv-parse/sync";
import { invalid, messageOf } from "#runtime";
import type { Table, TableFile } from "../table.ts";

/** The last is in no file. It reads a lone column whole, commas and all. */
const DELIMITERS = [",", ";", "\t", "|", "\0"];
/** A spreadsheet would run a cell that starts so. */
const FORMULA = /^(?=\s*[=+\-@＝＋－＠])/;

interface Record {
  readonly record: string[];
  readonly info: Info;
}

function fileOf(text: string, delimiter: string, encode: (text: string) => Buffer): TableFile {
  const options = { info: true, relax_column_count: true, relax_quotes: true };
  const settings = { ...options, delimiter, record_delimiter: ["\r\n", "\n", "\r"] };
  const source = Buffer.from(text);
  const records = parse(source, settings) as unknown as Record[];
  const written = new Map<number, string[]>();
  const quoted = (field: string) =>
    /["\r\n]/.test(field) || field.includes(delimiter === "\0" ? "," : delimiter)
      ? `"${field.replaceAll('"', '""')}"`
      : field;

  const table: Table = {
    name: "",
    mayGrow: true,
    delimited: true,
    rows: records.map(({ record }, index) => ({
      number: index + 1,
      cells: new Map(
        record.map((field, at) => [at, { text: field.replace(/\r\n?/g, "\n").trim() }]),
      ),
    })),
    isCovered: () => false,
    choicesAt: () => undefined,
    write(row, column, value) {
      if (!value) return;
      const fields = written.get(row) ?? [...(records[row - 1]?.record ?? [])];
      fields[column] = value.replace(FORMULA, "'");
      written.set(row, fields);
    },
  };

  function save(): Buffer {
    const lines = records.map(({ info }, index) => {
      const line = source.subarray(records[index - 1]?.info.bytes ?? 0, info.bytes).toString();
      const fields = written.get(index + 1);
      if (!fields) return line;
      const joined = Array.from(fields, (field: string | undefined) => quoted(field ?? ""));
      return (
        joined.join(delimiter === "\0" ? "," : delimiter) + (/\r?\n$|\r$/.exec(line)?.[0] ?? "")
      );
    });
    return encode(lines.join(""));
  }
  return { tables: [table], save };
}

/** The delimiter is the first with which `fits` finds a header. */
export function openCsv(
  { text, encode }: { text: string; encode: (text: string) => Buffer },
  path: string,
  fits: (table: Table, isLoneColumn: boolean) => boolean,
): TableFile {
  let failure: unknown;
  for (const delimiter of DELIMITERS) {
    try {
      const file = fileOf(text, delimiter, encode);
      if (file.tables.some((table) => fits(table, delimiter === "\0"))) return file;
    } catch (error) {
      failure ??= error;
    }
  }
  if (failure) throw invalid(`${path} is not valid CSV: ${messageOf(failure)}.`);
  return fileOf(text, DELIMITERS.find((delimiter) => text.includes(delimiter)) ?? ",", encode);
}
