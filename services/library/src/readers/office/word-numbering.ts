// Word stores no clause's number. It counts them as it draws the page, and so does this.
import { Counter, numeralOf } from "../markup/numerals.ts";
import { childOf, childrenOf, countOf, isOn, type Element } from "../markup/tree.ts";
import { boxOfBullet } from "./symbols.ts";
import { firstOf, valueOf, type WordStyles } from "./word-styles.ts";

const MAX_DEPTH = 8;
const MAX_PATTERN_CHARS = 100;
const NUMERALS = new Map([
  ["lowerLetter", "a"],
  ["upperLetter", "A"],
  ["lowerRoman", "i"],
  ["upperRoman", "I"],
]);

export interface ListMark {
  /** From 0. */
  readonly depth: number;
  /** Absent for a bullet. */
  readonly number?: string;
  readonly box?: string | undefined;
}

interface List {
  /** The definition of each depth. */
  readonly levels: Map<number, Element>;
  /** Lists of one definition count on from each other. */
  readonly counter: Counter;
  /** Where this list starts again, until it has. */
  readonly restarts: Map<number, number>;
}

const depthOf = ({ attributes }: Element) => countOf(attributes.ilvl, 0);

export class WordNumbering {
  readonly #lists = new Map<string | undefined, List>();

  constructor(numbering: Element | undefined, styles: WordStyles) {
    const byId = (name: string, id: string) =>
      new Map(childrenOf(numbering, name).map((one) => [one.attributes[id], one]));
    const [definitions, lists] = [byId("abstractNum", "abstractNumId"), byId("num", "numId")];
    const definitionOf = (list: Element | undefined) =>
      definitions.get(valueOf(list, "abstractNumId"));
    const counters = new Map<Element | undefined, Counter>();
    for (const [id, list] of lists) {
      // A definition may only point to a list style, which has the real one.
      const [style] = styles.chain(valueOf(definitionOf(list), "numStyleLink"));
      const definition = definitionOf(lists.get(valueOf(style, "pPr", "numPr", "numId")) ?? list);
      const levels = new Map(childrenOf(definition, "lvl").map((level) => [depthOf(level), level]));
      const restarts = new Map<number, number>();
      for (const override of childrenOf(list, "lvlOverride")) {
        const [level, start] = [childOf(override, "lvl"), valueOf(override, "startOverride")];
        if (level) levels.set(depthOf(override), level);
        if (start) restarts.set(depthOf(override), countOf(start, 1));
      }
      const counter = counters.get(definition) ?? new Counter();
      counters.set(definition, counter);
      this.#lists.set(id, { levels, counter, restarts });
    }
  }

  /** Counts a paragraph, given with its styles after it, if it is in a list. */
  next(owners: readonly Element[]): ListMark | undefined {
    const given = (name: string) => firstOf(owners, "pPr", "numPr", name)?.attributes.val;
    const list = this.#lists.get(given("numId") ?? "0");
    if (!list) return undefined;
    const { levels, counter, restarts } = list;
    const styled = owners
      .flatMap(({ attributes: { styleId } }) =>
        [...levels.values()].filter((level) => styleId && valueOf(level, "pStyle") === styleId),
      )
      .at(0);
    const own = valueOf(owners[0], "pPr", "numPr", "ilvl");
    const depth = Math.min(
      MAX_DEPTH,
      countOf(own, styled ? depthOf(styled) : countOf(given("ilvl"), 0)),
    );
    const level = levels.get(depth);
    if (!level) return undefined;

    for (const [at, start] of restarts) {
      if (at > depth) continue;
      counter.restart(at, at < depth ? start + 1 : start);
      restarts.delete(at);
    }
    const counts = counter.next(
      depth,
      (at) => countOf(valueOf(levels.get(at), "start"), 0),
      (under) => countOf(valueOf(levels.get(under), "lvlRestart"), under) <= depth,
    );
    const pattern = valueOf(level, "lvlText")?.slice(0, MAX_PATTERN_CHARS) ?? "";
    if (valueOf(level, "numFmt") === "bullet") {
      return {
        depth,
        box: boxOfBullet(pattern, childOf(level, "rPr", "rFonts")?.attributes.ascii),
      };
    }
    const isLegal = isOn(childOf(level, "isLgl"));
    const number = pattern.replace(/%(\d)/g, (_, digit: string) => {
      const at = Number(digit) - 1;
      const [format, count] = [valueOf(levels.get(at), "numFmt") ?? "", counts[at]];
      if (format === "none" || count === undefined) return "";
      if (format === "decimalZero") return String(count).padStart(2, "0");
      return numeralOf(count, isLegal ? "1" : NUMERALS.get(format));
    });
    return number.trim() ? { depth, number: number.trim() } : undefined;
  }
}
