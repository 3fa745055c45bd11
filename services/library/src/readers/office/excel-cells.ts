// What Excel shows in a cell.
import {
  childOf,
  childrenOf,
  countOf,
  elementsIn,
  isOn,
  textIn,
  type Element,
} from "../markup/tree.ts";
import type { Part } from "./archive.ts";
import { builtInFormat, shown } from "./number-formats.ts";
import { inFont } from "./symbols.ts";

/** Days from Excel's first to 1970. */
const UNIX_EPOCH = 25_569;
const DAY_MS = 86_400_000;

interface Style {
  readonly pattern?: string | undefined;
  readonly font?: Element | undefined;
  readonly indent?: number;
  /** It draws TRUE and FALSE as a check box. */
  readonly isBox?: boolean;
}

/** A run with no font of its own has the cell's. */
type RichText = readonly { readonly text: string; readonly font?: Element | undefined }[];

export class ExcelCells {
  /** How many formulas were saved without their result. */
  uncomputed = 0;
  readonly #styles: Style[];
  readonly #strings: RichText[] = [];
  readonly #from1904: boolean;

  constructor({ archive, relations }: Part, from1904: boolean) {
    this.#from1904 = from1904;
    const styles = archive.xml(relations.get("styles"));
    const patterns = new Map(
      childrenOf(childOf(styles, "numFmts")).map(({ attributes }) => [
        attributes.numFmtId,
        attributes.formatCode,
      ]),
    );
    const fonts = childrenOf(childOf(styles, "fonts"));
    this.#styles = childrenOf(childOf(styles, "cellXfs")).map((style) => {
      const { numFmtId, fontId } = style.attributes;
      return {
        pattern: patterns.get(numFmtId) ?? builtInFormat(countOf(numFmtId, 0)),
        font: fonts[countOf(fontId, 0)],
        indent: countOf(childOf(style, "alignment")?.attributes.indent, 0),
        isBox: elementsIn(style, "xfComplement").length > 0,
      };
    });
    archive.xml(relations.get("sharedStrings") ?? "xl/sharedStrings.xml", (item) => {
      if (item.name === "si") this.#strings.push(richTextOf(item));
      return item.name === "si";
    });
  }

  read(cell: Element): { text: string; indent: number } {
    const style = this.#styles[countOf(cell.attributes.s, 0)] ?? {};
    const runs = this.#runsOf(cell, style).map(({ text, font = style.font }) => {
      if (isOn(childOf(font, "strike"))) return "";
      const isPower =
        childOf(font, "vertAlign")?.attributes.val === "superscript" && /^\d+$/.test(text);
      return isPower
        ? `^${text}`
        : inFont(text, (childOf(font, "name") ?? childOf(font, "rFont"))?.attributes.val);
    });
    const text = runs.join("");
    return { text: text.trim(), indent: (style.indent ?? 0) + Math.max(0, text.search(/\S/)) };
  }

  #runsOf(cell: Element, { pattern, isBox }: Style): RichText {
    const [type, value] = [cell.attributes.t ?? "n", textIn(childOf(cell, "v"))];
    if (pattern === ";;;") return [];
    if (type === "inlineStr") return richTextOf(childOf(cell, "is"));
    if (!value.trim()) {
      if (type !== "str" && childOf(cell, "f")) this.uncomputed++;
      return [];
    }
    if (type === "s") return this.#strings[Number(value)] ?? [];
    if (type === "b")
      return [{ text: (isBox ? ["☐", "☒"] : ["FALSE", "TRUE"])[Number(value)] ?? value }];
    const number =
      type === "d"
        ? Date.parse(value.replace(/(T[\d:.]+)$/, "$1Z")) / DAY_MS + UNIX_EPOCH
        : Number(value);
    if ((type !== "n" && type !== "d") || !Number.isFinite(number))
      return [{ text: unescaped(value) }];
    // A currency sign and its figure are padded apart, to line up in a column.
    const text = shown(number, pattern, this.#from1904 && type === "n").trim();
    return [{ text: text.replace(/(?<=^-?[$€£¥]) +/, "") }];
  }
}

const richTextOf = (item: Element | undefined): RichText =>
  childrenOf(item).flatMap((part) => {
    if (part.name === "t") return { text: unescaped(textIn(part)) };
    return part.name === "r"
      ? { text: unescaped(textIn(childOf(part, "t"))), font: childOf(part, "rPr") }
      : [];
  });

/** Excel writes a control character as `_x000D_`. */
const unescaped = (text: string) =>
  text.replace(/_x([\dA-F]{4})_/g, (_, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16) || 32),
  );
