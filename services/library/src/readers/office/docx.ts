import { compose } from "../compose.ts";
import { single, unread, type Contents } from "../contents.ts";
import { blocksOf, listed, Runs, type Draft, type Paragraph } from "../markup/paragraphs.ts";
import { tableDrafts, type DraftCell } from "../markup/tables.ts";
import {
  childOf,
  childrenOf,
  countOf,
  elementsIn,
  isOn,
  isTrue,
  type Element,
} from "../markup/tree.ts";
import { Archive, type Part } from "./archive.ts";
import { graphicDrafts } from "./drawings.ts";
import { ONLY_PICTURES } from "./notes.ts";
import { WordNumbering } from "./word-numbering.ts";
import { isPrompt, WordRuns, type Holder } from "./word-runs.ts";
import { firstOf, valueOf, WordStyles } from "./word-styles.ts";

/** The outline level of ordinary text. */
const BODY_LEVEL = 9;
const FIRST_ROW_LOOK = 0x20;

export function readDocx(bytes: Buffer): Contents {
  const archive = new Archive(bytes);
  const main = archive.main("word/document.xml");
  const body = childOf(archive.required(main, "document"), "body");
  const reader = new WordReader({ archive, relations: archive.relations(main) });
  const document = compose(blocksOf(reader.draftsIn(body)));
  if (!document.text && elementsIn(body, "drawing", "pict").length > 0)
    return unread(ONLY_PICTURES);
  const embeds = elementsIn(body, "altChunk").length > 0;
  return single(
    document,
    embeds
      ? "It embeds another file, which was not read. Open it in Word and save it again."
      : undefined,
  );
}

class WordReader implements Holder {
  readonly styles: WordStyles;
  readonly #part: Part;
  readonly #numbering: WordNumbering;
  readonly #runs = new WordRuns(this);
  readonly #notes = new Map<string, Element>();
  #notesRead = 0;
  /** The drawings of the paragraph that is being read. */
  #drawings: Element[] = [];

  constructor(part: Part) {
    const xml = (type: string) => part.archive.xml(part.relations.get(type) ?? `word/${type}.xml`);
    this.#part = part;
    this.styles = new WordStyles(xml("styles"));
    this.#numbering = new WordNumbering(xml("numbering"), this.styles);
    for (const note of [xml("footnotes"), xml("endnotes")].flatMap((notes) => childrenOf(notes))) {
      this.#notes.set(`${note.name}Reference ${note.attributes.id}`, note);
    }
  }

  draftsIn(parent: Element | undefined): Draft[] {
    const drafts: Draft[] = [];
    const elements = contentOf(parent, "p", "tbl");
    let runs = new Runs();
    for (const [at, element] of elements.entries()) {
      if (element.name === "tbl") {
        for (const draft of this.#table(element)) drafts.push(draft);
        continue;
      }
      const styles = this.styles.ofParagraph(element);
      const outer = this.#drawings;
      const drawings = (this.#drawings = []);
      this.#runs.read(element, styles, runs);
      this.#runs.endParagraph();
      this.#drawings = outer;
      // A paragraph whose end is deleted runs on into the next, and has no number.
      const isJoined = ["del", "moveFrom"].some((name) => childOf(element, "pPr", "rPr", name));
      if (!isJoined || elements[at + 1]?.name !== "p") {
        drafts.push(this.#styled(runs.paragraph(), element, styles));
        runs = new Runs();
      }
      for (const draft of drawings.flatMap((one) => this.#drawn(one))) drafts.push(draft);
    }
    return drafts;
  }

  noteOf({ name, attributes }: Element): [string, Draft[]] {
    const key = `${name} ${attributes.id}`;
    const note = this.#notes.get(key);
    // Each is read once, so that one which refers to itself ends.
    this.#notes.delete(key);
    return [String(++this.#notesRead), this.draftsIn(note)];
  }

  addDrawing(drawing: Element): void {
    this.#drawings.push(drawing);
  }

  #drawn(drawing: Element): Draft[] {
    return [
      ...elementsIn(drawing, "txbxContent").flatMap((box) => this.draftsIn(box)),
      ...elementsIn(drawing, "graphicData").flatMap((one) => graphicDrafts(one, this.#part)),
    ];
  }

  #styled(plain: Paragraph, element: Element, styles: readonly Element[]): Paragraph {
    const owners = [element, ...styles];
    const name = this.styles.nameOf(element);
    const mark = this.#numbering.next(owners);
    if (/^(?:toc ?\d|table of figures)$/.test(name)) return { ...plain, kind: "aside" };

    const named =
      name === "title" ? -1 : countOf(/^heading ?(\d)$/.exec(name)?.[1], BODY_LEVEL + 1) - 1;
    const outline = countOf(firstOf(owners, "pPr", "outlineLvl")?.attributes.val, named);
    const { left, start, firstLine } = firstOf(owners, "pPr", "ind")?.attributes ?? {};
    const paragraph: Paragraph = {
      ...plain,
      indent: (plain.indent ?? 0) + countOf(left ?? start, 0) + countOf(firstLine, 0),
      ...(outline < BODY_LEVEL && { kind: "heading", level: outline + 2 }),
      ...(mark?.box && plain.text && { text: `${mark.box} ${plain.text}` }),
    };
    if (!mark) return paragraph;
    // In a table's first column, a numbered paragraph often has its number and nothing else.
    const isBare = !plain.text && mark.number && elementsIn(element, "r").length === 0;
    if (isBare) return { ...plain, kind: "aside", text: mark.number };
    return listed(paragraph, mark.number, mark.depth);
  }

  #table(table: Element): Draft[] {
    const cells: (DraftCell & { rowSpan: number; columnSpan: number })[] = [];
    /** The cell that last began in each column. */
    const above = new Map<number, (typeof cells)[number]>();
    const rows = contentOf(table, "tr").filter((row) => !childOf(row, "trPr", "del"));
    for (const [row, element] of rows.entries()) {
      const isHeader =
        isOn(childOf(element, "trPr", "tblHeader")) || (row === 0 && this.#stylesHeader(table));
      let column = countOf(valueOf(element, "trPr", "gridBefore"), 0);
      for (const cell of contentOf(element, "tc")) {
        const columnSpan = countOf(valueOf(cell, "tcPr", "gridSpan"), 1) || 1;
        const goesOn = (way: string) =>
          childOf(cell, "tcPr", way) && valueOf(cell, "tcPr", way) !== "restart";
        const [upper, left] = [
          goesOn("vMerge") && above.get(column),
          goesOn("hMerge") && cells.at(-1),
        ];
        if (upper) upper.rowSpan = row - upper.row + 1;
        else if (left) left.columnSpan += left.row === row ? columnSpan : 0;
        else {
          const own = {
            row,
            column,
            rowSpan: 1,
            columnSpan,
            isHeader,
            drafts: this.draftsIn(cell),
          };
          cells.push(own);
          above.set(column, own);
        }
        column += columnSpan;
      }
    }
    return tableDrafts(cells);
  }

  /** Whether the table's style sets its first row apart. */
  #stylesHeader(table: Element): boolean {
    const { firstRow, val = "20" } = childOf(table, "tblPr", "tblLook")?.attributes ?? {};
    const isUsed = firstRow ? isTrue(firstRow) : (Number.parseInt(val, 16) & FIRST_ROW_LOOK) > 0;
    const parts = this.styles
      .chain(valueOf(table, "tblPr", "tblStyle"))
      .flatMap((style) => childrenOf(style, "tblStylePr"));
    return isUsed && parts.some(({ attributes }) => attributes.type === "firstRow");
  }
}

/** The children of some names, also where a control or a tracked insertion wraps them. */
function contentOf(parent: Element | undefined, ...names: string[]): Element[] {
  return childrenOf(parent).flatMap((child) => {
    if (names.includes(child.name)) return child;
    // An empty control may be a whole cell, which keeps its place.
    if (isPrompt(child)) return contentOf(child, ...names).map(emptied);
    const wraps = /^(?:sdt|sdtContent|customXml|ins|moveTo|AlternateContent|Choice)$/.test(
      child.name,
    );
    return wraps ? contentOf(child, ...names) : [];
  });
}

const emptied = (element: Element) => ({ ...element, children: childrenOf(element, "tcPr") });
