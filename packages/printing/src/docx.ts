import {
  BorderStyle,
  Document,
  FootnoteReferenceRun,
  HeadingLevel,
  Packer,
  Paragraph,
  Table,
  TableCell,
  TableLayoutType,
  TableRow,
  TextRun,
  WidthType,
} from "docx";
import { withColon, type Block, type Language, type Sendable, type Statement } from "#exports";
import { columnShares, inRanges } from "./layout.ts";

const HEADINGS = [HeadingLevel.TITLE, HeadingLevel.HEADING_1, HeadingLevel.HEADING_2];
const [INK, SOFT, TINT] = ["1D5C55", "5B6461", "EEF1EC"];
const LINE = { style: BorderStyle.SINGLE, size: 4, color: "C9CEC6" };
/** Of an A4 page inside its margins, in twentieths of a point. */
const PAGE_WIDTH = 9_026;

const withSides = (statement: Statement): Statement[] => [
  statement,
  ...(statement.sides ?? []).flatMap(withSides),
];

/**
 * A quote has one footnote, at the statement that cites the fewest others: a cell, say, and not the
 * summary that rests on the whole table. Word numbers footnotes in the order that they appear.
 */
function notesOf(blocks: readonly Block[]) {
  const statements = blocks
    .flatMap((block) =>
      block.type === "table" ? block.rows.flat() : "statements" in block ? block.statements : [],
    )
    .flatMap(withSides);
  const owners = new Map<number, Statement>();
  for (const statement of statements.toSorted((a, b) => a.markers.length - b.markers.length))
    for (const number of statement.markers) if (!owners.has(number)) owners.set(number, statement);
  const inOrder = statements.flatMap((one) => one.markers.filter((n) => owners.get(n) === one));
  return { owners, ids: new Map(inOrder.map((number, index) => [number, index + 1])) };
}

export function toDocx(
  { title, blocks, references }: Sendable,
  language: Language,
): Promise<Buffer> {
  const { owners, ids } = notesOf(blocks);
  const footnotes = Object.fromEntries(
    references.flatMap(({ number, quote, source, place }) => {
      const text = ` “${quote}” ${[source, place].filter(Boolean).join(", ")}.`;
      const note = new Paragraph({
        children: [new TextRun({ text, size: 16 })],
        spacing: { after: 20 },
      });
      return ids.has(number) ? [[ids.get(number), { children: [note] }]] : [];
    }),
  );

  /** Its own footnotes, and then the numbers of those that stand elsewhere. */
  function marksOf(statement: Statement) {
    const notes = (own: boolean) =>
      statement.markers.flatMap((n) => ((owners.get(n) === statement) === own && ids.get(n)) || []);
    const raised = (text: string) => new TextRun({ text, superScript: true });
    const marks = [
      ...notes(true).map((id) => new FootnoteReferenceRun(id)),
      ...(notes(false).length > 0 ? [raised(inRanges(notes(false)))] : []),
    ];
    return marks.flatMap((mark, at) => (at > 0 ? [raised(", "), mark] : [mark]));
  }

  const runsOf = (statement: Statement) => [
    ...(statement.label
      ? [new TextRun({ text: `${withColon(statement.label)} `, bold: true })]
      : []),
    new TextRun(statement.text),
    ...marksOf(statement),
    new TextRun({ text: statement.note ? ` ${statement.note}` : " ", color: SOFT }),
  ];

  const itemsOf = (statements: readonly Statement[], level = 0): Paragraph[] =>
    statements.flatMap((statement) => [
      new Paragraph({ children: runsOf(statement), bullet: { level } }),
      ...itemsOf(statement.sides ?? [], level + 1),
    ]);

  function tableOf(head: readonly string[], rows: readonly (readonly Statement[])[]) {
    const cell = (children: ReturnType<typeof runsOf>, fill?: string) =>
      new TableCell({
        children: [new Paragraph({ children, style: "Cell" })],
        ...(fill && { shading: { fill } }),
      });
    const header = head.map((text) => cell([new TextRun({ text, bold: true })], TINT));
    return new Table({
      width: { size: PAGE_WIDTH, type: WidthType.DXA },
      layout: TableLayoutType.FIXED,
      columnWidths: columnShares(head, rows).map((share) => Math.floor(share * PAGE_WIDTH)),
      borders: {
        top: LINE,
        bottom: LINE,
        left: LINE,
        right: LINE,
        insideHorizontal: LINE,
        insideVertical: LINE,
      },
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
          new Paragraph({
            children: [new TextRun({ text: block.text, color: SOFT, size: 17 })],
            spacing: { before: 160 },
          }),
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
    paragraphStyles: [
      { id: "Cell", name: "Cell", run: { size: 18 }, paragraph: { spacing: { after: 0 } } },
    ],
  };
  return Packer.toBuffer(
    new Document({ title, creator: "Cotejo", styles, footnotes, sections: [{ children }] }),
  );
}
