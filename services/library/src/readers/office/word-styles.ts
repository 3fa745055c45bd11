import { childOf, childrenOf, isTrue, type Element } from "../markup/tree.ts";

const MAX_ANCESTORS = 20;

export const valueOf = (parent: Element | undefined, ...path: string[]) =>
  childOf(parent, ...path)?.attributes.val;

/** The first that one of these has, down a path. */
export function firstOf(owners: readonly Element[], ...path: string[]): Element | undefined {
  for (const owner of owners) {
    const found = childOf(owner, ...path);
    if (found) return found;
  }
  return undefined;
}

export class WordStyles {
  readonly #styles: Map<string | undefined, Element>;
  readonly #usual: string | undefined;

  constructor(styles: Element | undefined) {
    const all = childrenOf(styles, "style");
    this.#styles = new Map(all.map((style) => [style.attributes.styleId, style]));
    this.#usual = all.find(
      ({ attributes }) => attributes.type === "paragraph" && isTrue(attributes.default),
    )?.attributes.styleId;
  }

  /** A style, and then those that it is based on. */
  chain(id: string | undefined): Element[] {
    const chain: Element[] = [];
    let style = id === undefined ? id : this.#styles.get(id);
    while (style && chain.length < MAX_ANCESTORS) {
      chain.push(style);
      style = this.#styles.get(valueOf(style, "basedOn") ?? "");
    }
    return chain;
  }

  ofParagraph(paragraph: Element): Element[] {
    return this.chain(valueOf(paragraph, "pPr", "pStyle") ?? this.#usual);
  }

  /** A built-in style has an English name in every language, such as "heading 1". */
  nameOf(paragraph: Element): string {
    const id = valueOf(paragraph, "pPr", "pStyle") ?? "";
    return (valueOf(this.#styles.get(id), "name") ?? id).toLowerCase();
  }
}
