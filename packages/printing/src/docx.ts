import {
  Document,
  FootnoteReferenceRun,
  HeadingLevel,
  Packer,
  Paragraph,
  Table,
  TableCell,
  TableRow,
  TextRun,
  WidthType,
} from "docx";
import { withColon, type Block, type Language, type Sendable, type Statement } from "#exports";

const HEADINGS = [HeadingLevel.TITLE, HeadingLevel.HEADING_1, HeadingLevel.HEADING_2];
const [INK, SOFT, TINT] = ["1D5C55", "5B6461", "EEF1EC"];
/** Of an A4 page inside its margins, in twentieths of a point. */
const PAGE_WIDTH = 9_026;

export function toDocx(
  { title, blocks, references }: Sendable,
  language: Language,
): Promise<Buffer> {
  const footnotes: Record<number, { children: Paragraph[] }> = {};
  /** By the number of its reference. Word numbers footnotes itself, in the order that they appear. */
  const noteOf = new Map<number, number>();

  /** A quote has one footnote, at its first use. Later uses repeat its number. */
  function marker(number: number) {
    const known = noteOf.get(number);
    if (known) return new TextRun({ text: String(known), superScript: true });
    const id = noteOf.size + 1;
    const { quote, source, place } = references.find((one) => one.number === number) ?? {};
    const text = ` “${quote}” ${[source, place].filter(Boolean).join(", ")}.`;
    noteOf.set(number, id);
    footnotes[id] = {
      children: [
        new Paragraph({ children: [new TextRun({ text, size: 16 })], spacing: { after: 20 } }),
      ],
    };
    return new FootnoteReferenceRun(id);
  }

  const runsOf = ({ label, text, markers, note }: Statement) => [
    ...(label ? [new TextRun({ text: `${withColon(label)} `, bold: true })] : []),
    new TextRun(text),
    ...markers.flatMap((number, at) => [
      ...(at > 0 ? [new TextRun({ text: ", ", superScript: true })] : []),
      marker(number),
    ]),
    new TextRun({ text: note ? ` ${note}` : " ", color: SOFT }),
  ];

  const itemsOf = (statements: readonly Statement[], level = 0): Paragraph[] =>
    statements.flatMap((statement) => [
      new Paragraph({ children: runsOf(statement), bullet: { level } }),
      ...itemsOf(statement.sides ?? [], level + 1),
    ]);

  function tableOf(head: readonly string[], rows: readonly (readonly Statement[])[]) {
    const cell = (children: ReturnType<typeof runsOf>, fill?: string) =>
      new TableCell({
        children: [new Paragraph({ children, spacing: { after: 0 } })],
        ...(fill && { shading: { fill } }),
      });
    const header = head.map((text) => cell([new TextRun({ text, bold: true })], TINT));
    return new Table({
      width: { size: PAGE_WIDTH, type: WidthType.DXA },
      columnWidths: head.map(() => Math.floor(PAGE_WIDTH / head.length)),
      margins: { top: 60, bottom: 60, left: 100, right: 100 },
      rows: [
        new TableRow({ tableHeader: true, children: header }),
        ...rows.map(
          (row) => new TableRow({ cantSplit: true, children: row.map((one) => cell(runsOf(one))) }),
        ),
      ],
    });
  }

  function contentOf(block: Block) {
    switch (block.type) {
      case "heading":
        return [
          new Paragraph({
            text: block.text,
            heading: HEADINGS[block.level - 1] ?? HeadingLevel.HEADING_2,
          }),
        ];
      case "paragraph":
        return [new Paragraph({ children: block.statements.flatMap(runsOf) })];
      case "list":
        return itemsOf(block.statements);
      case "aside":
        return [
          new Paragraph({ children: [new TextRun({ text: block.text, color: SOFT, size: 17 })] }),
        ];
      case "table":
        return [tableOf(block.head, block.rows), new Paragraph({ spacing: { after: 0 } })];
    }
  }

  const children = blocks.flatMap<Paragraph | Table>(contentOf);
  const heading = (size: number) => ({
    run: { size, bold: true, color: INK },
    paragraph: { spacing: { before: 280, after: 100 }, keepNext: true },
  });
  const run = { font: "Calibri", size: 21, language: { value: language } };
  const body = { run, paragraph: { spacing: { after: 120 } } };
  const styles = {
    default: { document: body, title: heading(40), heading1: heading(28), heading2: heading(23) },
  };
  return Packer.toBuffer(
    new Document({ title, creator: "Cotejo", styles, footnotes, sections: [{ children }] }),
  );
}
