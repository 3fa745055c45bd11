import { compose } from "../compose.ts";
import { single, unread, type Contents } from "../contents.ts";
import { Counter } from "../markup/numerals.ts";
import { blocksOf, listed, Runs, type Draft, type Paragraph } from "../markup/paragraphs.ts";
import { tableDrafts, type DraftCell } from "../markup/tables.ts";
import {
  childOf,
  childrenOf,
  countOf,
  elementsIn,
  isTrue,
  textIn,
  type Element,
} from "../markup/tree.ts";
import { Archive } from "./archive.ts";
import { ONLY_PICTURES } from "./notes.ts";
import { nextMark, OdtStyles, type Look } from "./odt-styles.ts";
import { inFont } from "./symbols.ts";
import type { ListMark } from "./word-numbering.ts";

const MAX_DEPTH = 9;
/** A cell or a row may say that it repeats a million times. */
const MAX_REPEATS = 64;
const UNSEEN = /^(?:tracked-changes|annotation|forms|desc|ruby-text|number|binary-data|.*-source)$/;
const FRAME = /^(?:frame|custom-shape|g|rect|ellipse)$/;

interface List {
  readonly style: Element | undefined;
  readonly counter: Counter;
  readonly depth: number;
}

export function readOdt(bytes: Buffer): Contents {
  const archive = new Archive(bytes);
  if (archive.text("META-INF/manifest.xml")?.includes("encryption-data")) {
    return unread("It is encrypted with a password. Save it as ODT without one.");
  }
  const content = archive.required("content.xml", "document-content");
  const body = childOf(content, "body", "text");
  if (!body) throw new Error("It is no text document.");
  const reader = new OdtReader(body, new OdtStyles([archive.xml("styles.xml"), content]));
  const document = compose(blocksOf(reader.draftsIn(body)));
  return !document.text && elementsIn(body, "image").length > 0
    ? unread(ONLY_PICTURES)
    : single(document);
}

class OdtReader {
  readonly #styles: OdtStyles;
  readonly #controls: Map<string | undefined, Element>;
  readonly #deletions: Set<string | undefined>;
  readonly #headings = new Counter();
  /** By a list's id, and the latest of each style. */
  readonly #counters = new Map<string | Element | undefined, Counter>();
  #isDeleted = false;

  constructor(body: Element, styles: OdtStyles) {
    this.#styles = styles;
    const controls = elementsIn(childOf(body, "forms"), "form").flatMap((form) => childrenOf(form));
    this.#controls = new Map(controls.map((control) => [control.attributes.id, control]));
    const changes = childrenOf(childOf(body, "tracked-changes"));
    this.#deletions = new Set(
      changes.filter((one) => childOf(one, "deletion")).map((one) => one.attributes.id),
    );
  }

  /** `item` is set for the contents of a list's item, whose first paragraph has its number. */
  draftsIn(parent: Element | undefined, list?: List, item?: ListMark): Draft[] {
    const first = childrenOf(parent).find(({ name }) => name === "p" || name === "h");
    return childrenOf(parent).flatMap((element): Draft[] => {
      const { name, attributes } = element;
      if (
        UNSEEN.test(name) ||
        name === "title" ||
        attributes.display === "none" ||
        this.#tracks(element)
      )
        return [];
      if (name === "p" || name === "h")
        return this.#paragraph(element, list, element === first ? item : undefined);
      if (name === "list") return this.#list(element, list);
      if (name === "table") return this.#table(element);
      const drafts = this.draftsIn(element);
      if (name !== "index-body") return drafts;
      return drafts.map((draft) => (draft.kind === "table" ? draft : { ...draft, kind: "aside" }));
    });
  }

  /** Notes where a tracked deletion starts or ends. */
  #tracks({ name, attributes }: Element): boolean {
    const isEdge =
      /^change-(?:start|end)$/.test(name) && this.#deletions.has(attributes["change-id"]);
    if (isEdge) this.#isDeleted = name === "change-start";
    return isEdge;
  }

  #paragraph(element: Element, list: List | undefined, item: ListMark | undefined): Draft[] {
    const look = this.#styles.lookOf("paragraph", element);
    const runs = new Runs();
    const frames: Element[] = [];
    this.#read(element, look, runs, frames);
    const plain = runs.paragraph();
    const named = /\b(?:Title|Heading_20_(\d+))\b/.exec(look.names ?? "");
    const isHeading = element.name === "h";
    const level = Math.min(
      MAX_DEPTH,
      countOf(element.attributes["outline-level"] ?? named?.[1], Number(isHeading)),
    );
    const isOutlined =
      isHeading &&
      !list &&
      !isTrue(element.attributes["is-list-header"]) &&
      look["list-style-name"] !== "";
    const mark = isOutlined ? this.#headingMark(element, Math.max(0, level - 1)) : item;
    const paragraph: Paragraph = {
      ...plain,
      indent: (plain.indent ?? 0) + (Number.parseFloat(look["margin-left"] ?? "") || 0),
      ...((isHeading || named) && { kind: "heading", level: level + 1 }),
      ...(mark?.box && plain.text && { text: `${mark.box} ${plain.text}` }),
    };
    const drawn = this.draftsIn({ ...element, children: frames });
    return [mark ? listed(paragraph, mark.number, mark.depth) : paragraph, ...drawn];
  }

  #headingMark({ attributes }: Element, depth: number): ListMark | undefined {
    if (attributes["start-value"])
      this.#headings.restart(depth, countOf(attributes["start-value"], 1));
    return nextMark(this.#styles.outline, this.#headings, depth);
  }

  #read(parent: Element, look: Look, runs: Runs, frames: Element[]): void {
    const isSeen =
      (look["text-line-through-style"] ?? "none") === "none" && look.display !== "none";
    const style = {
      bold: /^(?:bold|[6-9]00)$/.test(look["font-weight"] ?? ""),
      raised: /^(?:super|[1-9])/.test(look["text-position"] ?? ""),
    };
    for (const node of parent.children) {
      const isShown = isSeen && !this.#isDeleted;
      if (typeof node === "string") {
        if (isShown) runs.add(inFont(node.replaceAll("\n", " "), look["font-name"]), style);
        continue;
      }
      const { name, attributes } = node;
      if (UNSEEN.test(name) || isTrue(attributes["is-hidden"]) || this.#tracks(node)) continue;
      // A span may bring back what its paragraph strikes out, or hold the end of a deletion.
      if (name === "span")
        this.#read(node, { ...look, ...this.#styles.lookOf("text", node) }, runs, frames);
      else if (isShown && FRAME.test(name)) frames.push(node);
      else if (isShown && !this.#special(node, runs)) this.#read(node, look, runs, frames);
    }
  }

  /** Adds an element that is not read for the text inside it, if this is one. */
  #special(element: Element, runs: Runs): boolean {
    const { name, attributes } = element;
    const control = name === "control" ? this.#controls.get(attributes.control) : undefined;
    if (name === "s" || name === "tab") runs.add(" ");
    else if (name === "line-break") runs.add("\n");
    else if (name === "note") {
      runs.addNote(
        textIn(childOf(element, "note-citation")),
        this.draftsIn(childOf(element, "note-body")),
      );
    } else if (name === "fieldmark" && attributes.type?.endsWith("CHECKBOX")) {
      const state = childrenOf(element).find((one) => one.attributes.name === "Checkbox_Checked");
      runs.addBox(isTrue(state?.attributes.value));
    } else if (name === "content-control" && isTrue(attributes.checkbox))
      runs.addBox(isTrue(attributes.checked));
    else if (control?.name === "checkbox" || control?.name === "radio") {
      const {
        "current-state": state,
        "current-selected": selected,
        label = "",
      } = control.attributes;
      runs.addBox(state === "checked" || isTrue(selected));
      runs.add(`${label} `);
    } else if (control) runs.add(control.attributes["current-value"] ?? "");
    else return name === "placeholder" || isTrue(attributes["showing-place-holder"]);
    return true;
  }

  #list(element: Element, outer: List | undefined): Draft[] {
    const { attributes } = element;
    const style = this.#styles.list(attributes["style-name"]) ?? outer?.style;
    const continued =
      attributes["continue-list"] ?? (isTrue(attributes["continue-numbering"]) ? style : "");
    const usual = style && style === this.#styles.outline ? this.#headings : new Counter();
    const counter = outer?.counter ?? this.#counters.get(continued) ?? usual;
    if (!outer) this.#counters.set(style, counter).set(attributes.id ?? style, counter);
    const list = { style, counter, depth: outer ? Math.min(MAX_DEPTH, outer.depth + 1) : 0 };
    return childrenOf(element).flatMap((item) => {
      const start = item.attributes["start-value"];
      if (start) counter.restart(list.depth, countOf(start, 1));
      // An item that holds only a deeper list is not counted.
      const isCounted = item.name === "list-item" && (childOf(item, "p") ?? childOf(item, "h"));
      return this.draftsIn(
        item,
        list,
        isCounted ? nextMark(style, counter, list.depth) : undefined,
      );
    });
  }

  #table(table: Element): Draft[] {
    const repeated = (elements: Element[], way: string) =>
      elements.flatMap((one) => {
        const length = Math.min(MAX_REPEATS, countOf(one.attributes[`number-${way}-repeated`], 1));
        return Array.from({ length }, () => one);
      });
    const headers = new Set(childrenOf(childOf(table, "table-header-rows")));
    const cells = repeated(elementsIn(table, "table-row"), "rows").flatMap((element, row) =>
      repeated(elementsIn(element, "table-cell", "covered-table-cell"), "columns").flatMap(
        (cell, column): DraftCell[] => {
          if (cell.name !== "table-cell") return [];
          const [rowSpan, columnSpan] = ["rows", "columns"].map((way) =>
            countOf(cell.attributes[`number-${way}-spanned`], 1),
          );
          return [
            {
              row,
              column,
              rowSpan,
              columnSpan,
              drafts: this.draftsIn(cell),
              isHeader: headers.has(element),
            },
          ];
        },
      ),
    );
    return tableDrafts(cells);
  }
}
