import { numeralOf, type Counter } from "../markup/numerals.ts";
import { childOf, childrenOf, countOf, elementsIn, type Element } from "../markup/tree.ts";
import { boxOfBullet } from "./symbols.ts";
import type { ListMark } from "./word-numbering.ts";

const MAX_ANCESTORS = 20;

/** The attributes of a style's text and paragraph properties, with those that it inherits. */
export type Look = Element["attributes"];

export class OdtStyles {
  readonly #styles = new Map<string, Element>();
  readonly #lists = new Map<string | undefined, Element>();
  readonly #looks = new Map<string, Look>();
  /** How headings are numbered. */
  readonly outline: Element | undefined;

  constructor(parts: readonly (Element | undefined)[]) {
    const all = parts.flatMap((part) =>
      ["styles", "automatic-styles"].flatMap((name) => childrenOf(childOf(part, name))),
    );
    for (const style of all) {
      const { name, family } = style.attributes;
      if (style.name === "style") this.#styles.set(`${family} ${name}`, style);
      else if (/^(?:list|outline)-style$/.test(style.name)) this.#lists.set(name, style);
    }
    this.outline = all.find(({ name }) => name === "outline-style");
  }

  /** `names` has the names of the style and of those that it inherits from. */
  lookOf(family: string, { attributes }: Element): Look {
    const key = `${family} ${attributes["style-name"]}`;
    let look = this.#looks.get(key);
    if (look) return look;
    const chain: Element[] = [];
    let style = this.#styles.get(key);
    while (style && chain.unshift(style) < MAX_ANCESTORS) {
      style = this.#styles.get(`${family} ${style.attributes["parent-style-name"]}`);
    }
    const sets = chain.flatMap((one) => [
      one,
      ...elementsIn(one, "text-properties", "paragraph-properties"),
    ]);
    const names = chain.map((one) => one.attributes.name).join(" ");
    look = { ...Object.fromEntries(sets.flatMap((one) => Object.entries(one.attributes))), names };
    this.#looks.set(key, look);
    return look;
  }

  list(name: string | undefined): Element | undefined {
    return this.#lists.get(name);
  }
}

/** Counts an item of a list, or a heading, and says how it is marked. */
export function nextMark(
  style: Element | undefined,
  counter: Counter,
  depth: number,
): ListMark | undefined {
  const levelAt = (at: number) =>
    childrenOf(style).find(({ attributes }) => attributes.level === String(at + 1));
  const counts = counter.next(depth, (at) => countOf(levelAt(at)?.attributes["start-value"], 1));
  const level = levelAt(depth);
  const own = level?.attributes ?? {};
  if (own["num-format"] === undefined) {
    const font = childOf(level, "text-properties")?.attributes;
    return {
      depth,
      box: boxOfBullet(own["bullet-char"] ?? "", font?.["font-name"] ?? font?.["font-family"]),
    };
  }
  if (!own["num-format"]) return undefined;
  const numerals = counts.map((count, at) => {
    const format = levelAt(at)?.attributes["num-format"];
    return format ? numeralOf(count, own["is-legal"] === "true" ? "1" : format) : "";
  });
  const shown = numerals.slice(-countOf(own["display-levels"], 1)).filter(Boolean).join(".");
  const number =
    own["num-list-format"]?.replace(
      /%(\d+)%/g,
      (_, at: string) => numerals[Number(at) - 1] ?? "",
    ) ?? (own["num-prefix"] ?? "") + shown + (own["num-suffix"] ?? "");
  return { depth, number: number.trim() };
}
