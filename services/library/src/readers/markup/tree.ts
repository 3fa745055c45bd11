// XML and HTML as a plain tree. Names have no prefixes, since each program picks its own.
import { Parser } from "htmlparser2";

/** Readers walk a tree by recursion, and the parser slows down with depth. */
export const MAX_DEPTH = 2_500;

export interface Element {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: Node[];
}
export type Node = Element | string;

export class TooDeep extends Error {}

interface Options {
  readonly html?: boolean;
  /** Takes an element out of the tree as it closes, if it returns true. A huge part then fits in memory. */
  readonly take?: (element: Element) => boolean;
}

const localName = (name: string) => name.slice(name.indexOf(":") + 1);

/** The root holds the outermost elements. */
export function parseTree(source: string, { html = false, take }: Options = {}): Element {
  const root: Element = { name: "", attributes: {}, children: [] };
  const open = [root];
  const parser = new Parser(
    {
      onopentag(name, given) {
        const attributes: Record<string, string> = {};
        for (const [key, value] of Object.entries(given)) {
          // A slide has both an `id` and an `r:id`, which names its part.
          attributes[key === "r:id" ? key : localName(key)] = value;
        }
        const element = { name: html ? name : localName(name), attributes, children: [] };
        open.at(-1)?.children.push(element);
        if (open.push(element) - 1 > MAX_DEPTH) throw new TooDeep();
      },
      ontext: (text) => void open.at(-1)?.children.push(text),
      onclosetag() {
        const element = open.pop();
        if (element && take?.(element)) open.at(-1)?.children.pop();
      },
    },
    { xmlMode: !html },
  );
  parser.write(source);
  if (!html && open.length > 1) throw new Error("The XML is cut short.");
  parser.end();
  return root;
}

const isElement = (node: Node) => typeof node !== "string";

/** The child elements, or those of one name. */
export const childrenOf = (parent: Element | undefined, name?: string): Element[] =>
  parent?.children.filter(
    (node): node is Element => isElement(node) && (!name || node.name === name),
  ) ?? [];

/** The first element down a path of names. */
export function childOf(parent: Element | undefined, ...path: string[]): Element | undefined {
  let element = parent;
  for (const name of path) {
    element = element?.children.find(
      (node): node is Element => isElement(node) && node.name === name,
    );
  }
  return element;
}

/** The elements of some names at any depth, but not those inside one another. */
export function elementsIn(parent: Element | undefined, ...names: string[]): Element[] {
  const found: Element[] = [];
  const visit = (element: Element) => {
    for (const node of element.children) {
      if (!isElement(node)) continue;
      if (names.includes(node.name)) found.push(node);
      else visit(node);
    }
  };
  if (parent) visit(parent);
  return found;
}

export function textIn(node: Node | undefined = ""): string {
  if (!isElement(node)) return node;
  let text = "";
  for (const child of node.children) text += textIn(child);
  return text;
}

/** A whole number of at least 0, as an attribute gives it. */
export function countOf(value: string | undefined, otherwise: number): number {
  const count = Number.parseInt(value ?? "", 10);
  return count >= 0 ? count : otherwise;
}

export const isTrue = (value: string | undefined) =>
  value === "1" || value === "true" || value === "on";

/** Whether a switch such as `<w:strike/>` is on. Without the element, it is not set. */
export const isOn = (element: Element | undefined) =>
  element && isTrue(element.attributes.val ?? "1");
