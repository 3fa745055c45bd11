// PDFs with text, lines and fields at chosen places, and pictures of their pages.
import { crc32, deflateSync } from "node:zlib";
import { degrees, grayscale, PDFDocument, StandardFonts } from "pdf-lib";
import {
  pdfium,
  PdfPage,
  withBytes,
  wrapped,
} from "../../services/library/src/readers/pdf/pdfium.ts";

/** Each page is a function that is given a pen. Places are in points from the top left corner. */
export async function printed(pages, { size = [600, 800], rotation = 0 } = {}) {
  const pdf = await PDFDocument.create();
  const plain = await pdf.embedFont(StandardFonts.Helvetica);
  const heavy = await pdf.embedFont(StandardFonts.HelveticaBold);
  for (const draw of pages) {
    const page = pdf.addPage(size);
    page.setRotation(degrees(rotation));
    const at = (x, y) => ({ x, y: size[1] - y });
    const text = (words, x, y, { bold = false, size: points = 10, grey = 0 } = {}) =>
      page.drawText(words, {
        ...at(x, y),
        font: bold ? heavy : plain,
        size: points,
        color: grayscale(grey),
      });
    const line = (x, y, toX, toY) =>
      page.drawLine({ start: at(x, y), end: at(toX, toY), thickness: 0.6 });
    await draw({
      page,
      at,
      text,
      line,
      form: pdf.getForm(),
      widthOf: (words) => plain.widthOfTextAtSize(words, 10),
      lines: (all, x, y) => all.forEach((words, row) => text(words, x, y + 13 * row)),
      rows: (rows, xs, y, style) =>
        rows.forEach((row, n) =>
          row.forEach((cell, column) => cell && text(cell, xs[column], y + 15 * n, style)),
        ),
      square: (x, y) =>
        page.drawSquare({ ...at(x, y), size: 9, borderWidth: 0.7, borderColor: grayscale(0) }),
      picture: async (png) =>
        page.drawImage(await pdf.embedPng(png), { x: 0, y: 0, ...page.getSize() }),
    });
  }
  return Buffer.from(await pdf.save());
}

/** The first page as a PNG, turned clockwise. `tone` changes the grey at a share of the width. */
export function scanOf(pdf, { turn = 0, tone = (grey) => grey } = {}) {
  return withBytes(pdf, async (address) => {
    const document = wrapped.FPDF_LoadMemDocument(address, pdf.length, "");
    const page = new PdfPage(pdfium.FPDF_LoadPage(document, 0), 1);
    const { width, height, pixels } = page.draw(page.view(turn, 3));
    pdfium.FPDF_ClosePage(page.handle);
    pdfium.FPDF_CloseDocument(document);
    const rows = Buffer.alloc((width + 1) * height);
    pixels.forEach(
      (grey, at) => (rows[at + 1 + Math.floor(at / width)] = tone(grey, (at % width) / width)),
    );
    const header = Buffer.concat([uint32(width), uint32(height), Buffer.from([8, 0, 0, 0, 0])]);
    const chunks = [
      chunk("IHDR", header),
      chunk("IDAT", deflateSync(rows)),
      chunk("IEND", Buffer.alloc(0)),
    ];
    return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), ...chunks]);
  });
}

const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");

function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}
