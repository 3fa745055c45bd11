// The text of a Word paragraph, as it is seen with every tracked change accepted.
import { Runs, type Draft } from "../markup/paragraphs.ts";
import { childOf, childrenOf, countOf, isOn, textIn, type Element } from "../markup/tree.ts";
import { inFont } from "./symbols.ts";
import { firstOf, valueOf, type WordStyles } from "./word-styles.ts";

const UNSEEN = /^(?:del|moveFrom|pPr|rPr|sdtPr|rt)$/;
const SIGNS = new Map([
  ["tab", " "],
  ["ptab", " "],
  ["br", "\n"],
  ["cr", "\n"],
  ["noBreakHyphen", "-"],
]);
/** The parts of a formula, which would otherwise run together. */
const MATH_SIGNS = new Map([
  ["den", "/"],
  ["sup", "^"],
]);

/** What a paragraph holds that is read as blocks of its own. */
export interface Holder {
  readonly styles: WordStyles;
  noteOf(reference: Element): [mark: string, drafts: Draft[]];
  addDrawing(drawing: Element): void;
}

export class WordRuns {
  readonly #holder: Holder;
  /** For each open field, whether its result has begun. Before that, its text is an instruction. */
  readonly #fields: boolean[] = [];

  constructor(holder: Holder) {
    this.#holder = holder;
  }

  /** Adds what is inside a paragraph, or a link, a control or the like in it. */
  read(parent: Element, styles: readonly Element[], runs: Runs): void {
    for (const element of childrenOf(parent)) {
      const { name } = element;
      if (UNSEEN.test(name) || (name === "Fallback" && childOf(parent, "Choice"))) continue;
      const box = name === "sdt" ? tickOf(element) : undefined;
      if (box !== undefined) runs.addBox(box);
      else if (name === "r") this.#run(element, styles, runs);
      else if (!isPrompt(element)) {
        if (element.children.length > 0) runs.add(MATH_SIGNS.get(name) ?? "");
        this.read(element, styles, runs);
      }
    }
  }

  /** A field that was left open must not hide the rest of the document. */
  endParagraph(): void {
    this.#fields.fill(true);
  }

  #run(run: Element, styles: readonly Element[], runs: Runs): void {
    const owners = [run, ...this.#holder.styles.chain(valueOf(run, "rPr", "rStyle")), ...styles];
    const format = (name: string) => firstOf(owners, "rPr", name);
    const isSeen = !["strike", "dstrike", "vanish"].some((name) => isOn(format(name)));
    const font = format("rFonts")?.attributes.ascii;
    const look = {
      bold: isOn(format("b")) ?? false,
      raised: format("vertAlign")?.attributes.val === "superscript",
    };
    for (const element of childrenOf(run)) {
      const { name, attributes } = element;
      const isShown = isSeen && !this.#fields.includes(false);
      if (name === "fldChar") this.#field(element, isShown ? runs : undefined);
      else if (!isShown) continue;
      else if (name === "t") runs.add(inFont(textIn(element).replaceAll("\n", " "), font), look);
      else if (name === "sym") {
        const letter = String.fromCharCode(Number.parseInt(attributes.char ?? "", 16) || 32);
        runs.add(inFont(letter, attributes.font), look);
      } else if (/^(?:foot|end)noteReference$/.test(name))
        runs.addNote(...this.#holder.noteOf(element));
      else if (name === "ruby") this.read(element, styles, runs);
      else if (/^(?:drawing|pict|object)$/.test(name)) this.#holder.addDrawing(element);
      // The alternatives draw the same thing for older programs.
      else if (name === "AlternateContent")
        this.#holder.addDrawing(childrenOf(element)[0] ?? element);
      else runs.add(SIGNS.get(name) ?? "");
    }
  }

  /** The form fields of older versions keep a box or a choice in the field, and have no text. */
  #field(field: Element, runs: Runs | undefined): void {
    const { fldCharType } = field.attributes;
    if (fldCharType !== "begin") this.#fields.pop();
    if (fldCharType !== "end") this.#fields.push(fldCharType === "separate");
    const [box, list] = ["checkBox", "ddList"].map((kind) => childOf(field, "ffData", kind));
    if (box) runs?.addBox(isOn(childOf(box, "checked") ?? childOf(box, "default")) ?? false);
    if (list) {
      const chosen = countOf(valueOf(list, "result") ?? valueOf(list, "default"), 0);
      runs?.add(childrenOf(list, "listEntry")[chosen]?.attributes.val ?? "");
    }
  }
}

/** Whether a control is ticked, if it is a check box with no label inside it. */
function tickOf(control: Element): boolean | undefined {
  const box = childOf(control, "sdtPr", "checkbox");
  if (!box || Array.from(textIn(childOf(control, "sdtContent")).trim()).length > 1)
    return undefined;
  return isOn(childOf(box, "checked")) ?? false;
}

/** An empty control shows a prompt, such as "Choose an item", which nobody wrote. */
export const isPrompt = (element: Element) => isOn(childOf(element, "sdtPr", "showingPlcHdr"));
