// A workbook in which every cell is text, so that none can be read as a formula, a date or a number.
import { strToU8, zipSync } from "fflate";

const CELL_CHARS = 32_767;
const WIDTH = { least: 12, most: 60 };
const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATION = `${SCHEMAS}/officeDocument/2006/relationships`;
const TYPE = "application/vnd.openxmlformats-";

const WRAPPED = 'numFmtId="49" applyAlignment="1"><alignment vertical="top" wrapText="1"/></xf>';
const STYLES =
  `<styleSheet ${MAIN}><fonts><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
  '<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>' +
  "<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>" +
  `<cellXfs><xf/><xf fontId="0" ${WRAPPED}<xf fontId="1" applyFont="1" ${WRAPPED}</cellXfs></styleSheet>`;

export interface Sheet {
  readonly name: string;
  /** The first has the headers. */
  readonly rows: readonly (readonly string[])[];
}

/** Excel reads `_x0041_` as "A", unless its first sign is escaped in the same way. */
const escape = (text: string) =>
  text
    .slice(0, CELL_CHARS)
    .toWellFormed()
    .replace(/[^\P{Cc}\n]|[\uFFFE\uFFFF]/gu, " ")
    .replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_")
    .replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const lettersOf = (column: number): string =>
  (column < 26 ? "" : lettersOf(Math.floor(column / 26) - 1)) +
  String.fromCharCode(65 + (column % 26));

function sheetOf({ rows }: Sheet): string {
  const columns = (rows[0] ?? []).map((_, at) => {
    const longest = rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), WIDTH.least);
    return `<col min="${at + 1}" max="${at + 1}" width="${Math.min(longest + 2, WIDTH.most)}" customWidth="1"/>`;
  });
  const lines = rows.map((row, index) => {
    const cells = row.map(
      (text, at) =>
        `<c r="${lettersOf(at)}${index + 1}" s="${index ? 1 : 2}" t="inlineStr"><is><t xml:space="preserve">${escape(text)}</t></is></c>`,
    );
    return `<row r="${index + 1}">${cells.join("")}</row>`;
  });
  const frozen =
    '<pane xSplit="1" ySplit="1" topLeftCell="B2" activePane="bottomRight" state="frozen"/>';
  return (
    `<worksheet ${MAIN}><sheetViews><sheetView workbookViewId="0">${frozen}</sheetView></sheetViews>` +
    `<cols>${columns.join("")}</cols><sheetData>${lines.join("")}</sheetData></worksheet>`
  );
}

function relations(targets: readonly (readonly [type: string, path: string])[]): string {
  const all = targets.map(
    ([type, path], n) => `<Relationship Id="r${n}" Type="${RELATION}/${type}" Target="${path}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${all.join("")}</Relationships>`;
}

export function toXlsx(sheets: readonly Sheet[]) {
  const parts = [
    ...sheets.map(
      (sheet, n) => ["worksheet", `worksheets/sheet${n + 1}.xml`, sheetOf(sheet)] as const,
    ),
    ["styles", "styles.xml", STYLES] as const,
  ];
  const types = [["sheet.main", "workbook.xml"], ...parts].map(
    ([type, path]) =>
      `<Override PartName="/xl/${path}" ContentType="${TYPE}officedocument.spreadsheetml.${type}+xml"/>`,
  );
  const names = sheets.map(
    ({ name }, n) => `<sheet name="${escape(name)}" sheetId="${n + 1}" r:id="r${n}"/>`,
  );
  const files: [string, string][] = [
    [
      "[Content_Types].xml",
      `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="${TYPE}package.relationships+xml"/>${types.join("")}</Types>`,
    ],
    ["_rels/.rels", relations([["officeDocument", "xl/workbook.xml"]])],
    [
      "xl/workbook.xml",
      `<workbook ${MAIN} xmlns:r="${RELATION}"><sheets>${names.join("")}</sheets></workbook>`,
    ],
    ["xl/_rels/workbook.xml.rels", relations(parts.map(([type, path]) => [type, path]))],
    ...parts.map(([, path, xml]): [string, string] => [`xl/${path}`, xml]),
  ];
  const head = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>';
  return zipSync(Object.fromEntries(files.map(([path, xml]) => [path, strToU8(head + xml)])));
}
