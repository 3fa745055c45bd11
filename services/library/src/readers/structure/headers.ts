import { clip } from "#runtime";
import { fold } from "#search";
import { cellsIn, kindOf, kindOfColumn, widthOf, type GridRow } from "./grid.ts";

const MAX_HEADER_ROWS = 5;
const MAX_HEADER_CHARS = 200;
/** How many rows show what a column holds. */
const SAMPLE_ROWS = 50;

/** Words that head a column of values, and are seldom a value themselves. */
const COLUMN_NAME = new RegExp(
  String.raw`^%|^(?:percent(?:age)?|reasons?|motivo|values?|amounts?|totals?|numbers?|count|quantity|qty|prices?|costs?|fees?|fares?|rates?|limits?|` +
    String.raw`cover|descriptions?|definitions?|meaning|details?|answers?|responses?|results?|status|dates?|` +
    String.raw`notes?|comments?|names?|types?|roles?|owner|period|retention|deadline|purpose|action|` +
    String.raw`valor(?:es)?|importes?|cantidad|numero|precios?|costes?|tarifas?|limite|cobertura|descripcion|` +
    String.raw`definicion|detalles?|respuestas?|resultados?|estado|fechas?|notas?|nombres?|tipo|plazo|responsable)\b`,
);
/** A price, a measure such as "5 GB", or what a comparison of products says in place of one. */
const VALUE =
  /[$€£] ?\d|\d[.,]\d|^\d{1,3} ?\p{L}{1,8}$|^(?:yes|si|no|unlimited|ilimitad[oa]s?|included|incluid[oa]|[✓✔✗✘☒☐])$/u;
const COMPARISON =
  /^\W*(?:increase|decrease|change|variance|difference|growth|var|variacion|diferencia|cambio|aumento)\b|^% ?(?:change|var)/;

/** How many of the first rows are headers. `given` is what the file says, which may leave some out. */
export function headerRowsIn(all: readonly GridRow[], given: number | undefined): number {
  const rows = all.slice(0, SAMPLE_ROWS);
  if (given === 0 || (given === undefined && !opensWithHeader(rows))) return 0;
  let count = Math.min(given ?? 1, all.length - 1);
  while (count < Math.min(MAX_HEADER_ROWS, rows.length - 1) && goesOn(rows, count)) count++;
  return count;
}

/** Whether each cell of a row could name its column. A year can, unless the column holds years. */
function namesColumns(rows: readonly GridRow[], at: number): boolean {
  const below = rows.slice(at + 1);
  return (rows[at] ?? []).every((cell, column) => {
    const kind = kindOf(cell?.text);
    if (kind === "number" || (cell?.text.length ?? 0) > MAX_HEADER_CHARS) return false;
    return kind === "text" || kind === "empty" || kindOfColumn(below, column) !== kind;
  });
}

/** A wrong header would misstate every row, and two plain columns are often labels and values. */
function opensWithHeader(rows: readonly GridRow[]): boolean {
  const [first = [], ...below] = rows;
  if (below.length === 0) return false;
  // Under an empty corner, even figures are headers: ages, sizes or rates.
  if (!first[0] && below.filter(([label]) => label).length > below.length / 2) return true;
  if (!namesColumns(rows, 0) || first[0]?.text.endsWith(":")) return false;
  if (widthOf(rows) > 2) return true;
  const name = first[1]?.text ?? "";
  const kinds = new Set(below.map(([, value]) => kindOf(value?.text)));
  kinds.delete("empty");
  const isUniform = kinds.size === 1 && !kinds.has(kindOf(name));
  return isUniform || (COLUMN_NAME.test(fold(name)) && name.length <= 40);
}

/** Whether a row carries on the header above it. */
function goesOn(rows: readonly GridRow[], at: number): boolean {
  const [above = [], row = []] = [rows[at - 1], rows[at]];
  const own = row.flatMap((cell, column) => (cell && cell !== above[column] ? [column] : []));
  const values = own.filter((column) => column > 0);
  if (values.length === 0 || (own[0] === 0 && cellsIn(row).length === 1)) return false;
  const divides = values.some(
    (x) => above[x] && above[x] === above[x - 1] && row[x] !== row[x - 1],
  );
  const hasLabel = own[0] === 0;
  if (!namesColumns(rows, at)) return divides && !hasLabel;

  const below = rows.slice(at + 1);
  const named = values.filter((column) => kindOf(row[column]?.text) !== "empty");
  const overFigures = named.filter((column) => kindOfColumn(below, column) === "number");
  const fillsGaps = named.some((column) => !above[column]);
  // Words over figures may also be a first row that says "Free" or "Not covered".
  if (overFigures.length > 0 && (fillsGaps || !hasLabel || !above[0])) {
    const hasValues = named.some((column) => VALUE.test(fold(row[column]?.text ?? "")));
    return fillsGaps || divides || !hasLabel || (overFigures.length > 1 && !hasValues);
  }
  return divides && (named.length > 1 || !hasLabel);
}

/**
 * The headers of each column, from the top. A file that cannot merge cells has a label over the
 * first of its columns, and blanks over the others.
 */
export function headersOf(rows: readonly GridRow[], width: number, printed: boolean): string[][] {
  const columns = Array.from({ length: width }, (): string[] => []);
  const starts = new Set<number>();
  for (const [at, row] of rows.entries()) {
    const next = rows[at + 1];
    const names = cellsIn(next ?? []).map(({ text }) => text);
    const repeats = new Set(names).size < names.length;
    const merges = cellsIn(row).some(({ columnSpan = 1 }) => columnSpan > 1);
    // In print, the blank may be over a header that has fewer lines.
    const spreads = next && !merges && (!printed || repeats);
    let band: string | undefined;
    for (const [column, headers] of columns.entries()) {
      if (!next?.[column] || starts.has(column)) band = undefined;
      const text = row[column]?.text ?? (spreads ? band : undefined);
      if (row[column]) {
        starts.add(column);
        band = next?.[column] && (column > 0 || !printed) ? text : undefined;
      }
      if (text && text !== headers.at(-1)) headers.push(text);
    }
    for (const column of starts)
      if (row[column] && row[column] === row[column - 1]) starts.delete(column);
  }
  return withBands(columns).map((headers) => headers.map((one) => clip(one, MAX_HEADER_CHARS)));
}

/** Of several columns that are each headed "Change", each belongs to the band on its left. */
function withBands(columns: readonly string[][]): string[][] {
  const names = columns.map((headers) => fold(headers.join(" ")));
  return columns.map((headers, column) => {
    const name = names[column] ?? "";
    const [band, under] = columns[column - 1] ?? [];
    const isTwin = COMPARISON.test(name) && names.indexOf(name) !== names.lastIndexOf(name);
    return isTwin && band && under ? [band, ...headers] : headers;
  });
}
