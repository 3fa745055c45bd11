// Small PDF and office files, made for the tests that read them.
import { crc32, deflateRawSync } from "node:zlib";
import { strToU8, Zip, zipSync } from "fflate";
import { degrees, drawImage, PDFDocument, PDFHexString, PDFName, StandardFonts } from "pdf-lib";

const UPRIGHT = { rotate: degrees(0), xSkew: degrees(0), ySkew: degrees(0) };

/** A page is "damaged", or a list of lines: text, `[text, x, y]` to place it, or "picture". */
export async function pdfOf(pages, { encrypted = false } = {}) {
  const pdf = await PDFDocument.create();
  const { context } = pdf;
  const font = await pdf.embedFont(StandardFonts.Helvetica);
  for (const lines of pages) {
    const page = pdf.addPage();
    if (lines === "damaged") {
      const stream = context.stream("BT ) Tj ET");
      page.node.set(PDFName.of("Contents"), context.register(stream));
      continue;
    }
    for (const [index, line] of lines.entries()) {
      if (line === "picture") {
        const pixel = {
          Subtype: "Image",
          Width: 1,
          Height: 1,
          BitsPerComponent: 8,
          ColorSpace: "DeviceGray",
        };
        const picture = context.register(context.stream(Uint8Array.of(240), pixel));
        const name = page.node.newXObject("Picture", picture);
        page.pushOperators(...drawImage(name, { x: 0, y: 0, ...page.getSize(), ...UPRIGHT }));
        continue;
      }
      const [text, x, y] = Array.isArray(line) ? line : [line, 50, 750 - 12 * index];
      page.drawText(text, { x, y, font, size: 10 });
    }
  }
  if (encrypted) {
    // No password fits these keys, so a reader must ask for one.
    const key = PDFHexString.of("ab".repeat(32));
    context.trailerInfo.Encrypt = context.obj({
      Filter: "Standard",
      V: 1,
      R: 2,
      O: key,
      U: key,
      P: -4,
    });
  }
  return Buffer.from(await pdf.save({ useObjectStreams: false }));
}

export const zipOf = (parts) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(parts).map(([name, xml]) => [
          name,
          typeof xml === "string" ? strToU8(xml) : xml,
        ]),
      ),
    ),
  );

const SCHEMAS = "http://schemas.openxmlformats.org";
const WORD = `xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"`;

export const word = {
  paragraph: (text, { style, bold, note } = {}) =>
    `<w:p>${style ? `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>` : ""}` +
    `<w:r>${bold ? "<w:rPr><w:b/></w:rPr>" : ""}<w:t>${text}</w:t></w:r>` +
    `${note ? '<w:r><w:footnoteReference w:id="1"/></w:r>' : ""}</w:p>`,
  table: (rows, { boldHeader } = {}) => {
    const cell = (text, bold) => `<w:tc>${word.paragraph(text, { bold })}</w:tc>`;
    const row = (cells, n) =>
      `<w:tr>${cells.map((c) => cell(c, boldHeader && !n)).join("")}</w:tr>`;
    return `<w:tbl>${rows.map(row).join("")}</w:tbl>`;
  },
};

export const docxOf = (blocks, footnote = "", { styles = "", numbering = "" } = {}) =>
  zipOf({
    "word/document.xml": `<w:document ${WORD}><w:body>${blocks.join("")}</w:body></w:document>`,
    "word/footnotes.xml": `<w:footnotes ${WORD}><w:footnote w:id="1">${word.paragraph(footnote)}</w:footnote></w:footnotes>`,
    "word/styles.xml": `<w:styles ${WORD}>${styles}</w:styles>`,
    "word/numbering.xml": `<w:numbering ${WORD}>${numbering}</w:numbering>`,
  });

/** A small DOCX that unpacks to this many bytes. */
export function zipBombOf(size) {
  const blanks = Buffer.alloc(size, " ");
  const chunks = [];
  const zip = new Zip((_, chunk) => chunks.push(chunk));
  // Node's own deflate is many times faster than fflate's.
  const part = { filename: "word/document.xml", size, crc: crc32(blanks), compression: 8 };
  zip.add(part);
  part.ondata(null, deflateRawSync(blanks, { level: 1 }), true);
  zip.end();
  return Buffer.concat(chunks);
}

/** Sheets by name. A cell is text, a number, a Date or null. */
export function xlsxOf(sheets) {
  const main = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
  const relations = `${SCHEMAS}/officeDocument/2006/relationships`;
  const cell = (value, at) => {
    if (value === null) return "";
    if (value instanceof Date) return `<c r="${at}" s="1"><v>${value / 864e5 + 25_569}</v></c>`;
    if (typeof value === "number") return `<c r="${at}"><v>${value}</v></c>`;
    return `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
  };
  const row = (cells, n) =>
    `<row r="${n + 1}">${cells.map((value, c) => cell(value, `${"ABCDEFGH"[c]}${n + 1}`)).join("")}</row>`;
  const names = Object.keys(sheets);
  const each = (xml) => names.map((name, n) => xml(n + 1, name)).join("");
  return zipOf({
    "xl/workbook.xml": `<workbook ${main} xmlns:r="${relations}"><sheets>${each((n, name) => `<sheet name="${name}" sheetId="${n}" r:id="s${n}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each((n) => `<Relationship Id="s${n}" Type="${relations}/worksheet" Target="worksheets/sheet${n}.xml"/>`)}<Relationship Id="styles" Type="${relations}/styles" Target="styles.xml"/></Relationships>`,
    "xl/styles.xml": `<styleSheet ${main}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
    ...Object.fromEntries(
      names.map((name, n) => [
        `xl/worksheets/sheet${n + 1}.xml`,
        `<worksheet ${main}><sheetData>${sheets[name].map(row).join("")}</sheetData></worksheet>`,
      ]),
    ),
  });
}
