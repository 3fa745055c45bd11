import { createRequire } from "node:module";
import { buffer } from "node:stream/consumers";
import PdfDocument from "pdfkit";
import {
  withColon,
  WORDS,
  type Block,
  type Language,
  type Sendable,
  type Statement,
} from "#exports";
import { columnShares, inRanges } from "./layout.ts";

const [TEXT, INK, SOFT, TINT, LINE] = ["#1A1F1E", "#1D5C55", "#5B6461", "#EEF1EC", "#C9CEC6"];
const SIZES = { body: 9.5, small: 7.5, table: 8.5, headings: [19, 13, 11] };
const MARGIN = 64;
/** A heading needs this much of the page below it. */
const ROOM_FOR_HEADING = 90;

/** PDF's own fonts have only Western European letters. */
const fontFile = (name: string) =>
  createRequire(import.meta.url).resolve(`dejavu-fonts-ttf/ttf/${name}.ttf`);

const marked = ({ text, markers }: Statement) =>
  markers.length > 0 ? `${text}\u00A0[${inRanges(markers)}]` : text;

export function toPdf({ title, blocks, references }: Sendable, lang: Language): Promise<Buffer> {
  const pdf = new PdfDocument({
    size: "A4",
    margin: MARGIN,
    lang,
    bufferPages: true,
    info: { Title: title, Creator: "Cotejo" },
  });
  pdf
    .registerFont("plain", fontFile("DejaVuSans"))
    .registerFont("bold", fontFile("DejaVuSans-Bold"));
  const style = (font: "plain" | "bold", size: number, colour = TEXT) =>
    pdf.font(font).fontSize(size).fillColor(colour);
  const ensure = (height: number) => pdf.y + height > pdf.page.maxY() && pdf.addPage();

  function item(
    bullet: string,
    { label, note, sides = [], ...statement }: Statement,
    indent: number,
    size: number,
  ) {
    ensure(3 * size);
    const { y } = pdf;
    style("plain", size, SOFT).text(bullet, MARGIN + indent - 22, y, {
      width: 18,
      align: "right",
      lineBreak: false,
    });
    [pdf.x, pdf.y] = [MARGIN + indent, y];
    if (label) style("bold", size).text(`${withColon(label)} `, { continued: true, lineGap: 2 });
    style("plain", size).text(marked(statement), { continued: Boolean(note), lineGap: 2 });
    if (note) style("plain", size, SOFT).text(` ${note}`);
    pdf.moveDown(0.3);
    for (const side of sides) item("–", side, indent + 16, size);
    pdf.x = MARGIN;
  }

  function draw(block: Block): void {
    if (block.type === "heading") {
      if (block.level > 1) pdf.moveDown(0.5);
      ensure(ROOM_FOR_HEADING);
      style("bold", SIZES.headings[block.level - 1] ?? SIZES.body, INK)
        .text(block.text)
        .moveDown(0.3);
      pdf.outline.addItem(block.text);
    } else if (block.type === "aside") {
      style("plain", SIZES.small, SOFT).moveDown(0.3).text(block.text).moveDown(0.5);
    } else if (block.type === "table") {
      const head = block.head.map((text) => ({
        text,
        backgroundColor: TINT,
        font: { src: "bold" },
      }));
      style("plain", SIZES.table).table({
        columnStyles: columnShares(block.head, block.rows).map(
          (share) => share * (pdf.page.width - 2 * MARGIN),
        ),
        defaultStyle: { border: 0.5, borderColor: LINE, padding: 4 },
        data: [head, ...block.rows.map((row) => row.map(marked))],
      });
      pdf.moveDown(0.8);
    } else if (block.type === "list") {
      for (const statement of block.statements) item("•", statement, 16, SIZES.body);
    } else {
      const text = block.statements.map((one) =>
        [one.label && withColon(one.label), marked(one), one.note].filter(Boolean).join(" "),
      );
      style("plain", SIZES.body).text(text.join(" "), { lineGap: 2.5 }).moveDown(0.6);
    }
  }

  blocks.forEach(draw);
  if (references.length > 0)
    draw({ type: "heading", level: 2, text: WORDS[lang].heading.references });
  for (const { number, quote, source, place } of references) {
    const note = [source, place].filter(Boolean).join(", ");
    item(String(number), { text: `“${quote}”`, markers: [], note }, 22, SIZES.small);
  }
  const { count } = pdf.bufferedPageRange();
  for (let page = 0; page < count; page++) {
    pdf.switchToPage(page);
    style("plain", SIZES.small, SOFT).text(
      `${page + 1} / ${count}`,
      MARGIN,
      pdf.page.height - MARGIN / 1.6,
      { lineBreak: false },
    );
  }
  pdf.end();
  return buffer(pdf);
}
