// A zip archive of XML parts, of which only those that are edited are written anew.
import { posix } from "node:path";
import { DOMParser, XMLSerializer, type Document, type Element, type Node } from "@xmldom/xmldom";
import { unzipSync, zipSync } from "fflate";
import { decodeText } from "#runtime";

const UNPACKED_BYTES = 64 * 2 ** 20;
// oxlint-disable-next-line no-control-regex
const NOT_XML = /[\x00-\x08\x0B\x0C\x0E-\x1F\uFFFE\uFFFF]/g;

const isElement = (node: Node): node is Element => node.nodeType === node.ELEMENT_NODE;

export const childrenOf = (parent: Element | undefined, name?: string) =>
  Array.from(parent?.childNodes ?? [])
    .filter(isElement)
    .filter(({ localName }) => (name ?? localName) === localName);

/** The first element at a path of names. */
export const childOf = (parent: Element | undefined, ...path: string[]) =>
  path.reduce((element, name) => childrenOf(element, name)[0], parent);

export const within = (parent: Element | undefined, name: string) =>
  Array.from(parent?.getElementsByTagNameNS("*", name) ?? []);

/** Whatever its prefix, which each program chooses. */
export const attributeOf = (element: Element | undefined, name: string) =>
  Array.from(element?.attributes ?? []).find(({ localName }) => localName === name)?.value;

export const remove = (node: Node | undefined) => void node?.parentNode?.removeChild(node);

/** A new element in its parent's namespace, before `next` or else last. */
export function add(parent: Element, name: string, next?: Element): Element {
  const { ownerDocument, namespaceURI, prefix } = parent;
  const qualified = prefix ? `${prefix}:${name}` : name;
  const element = (ownerDocument as Document).createElementNS(namespaceURI, qualified);
  parent.insertBefore(element, next ?? null);
  return element;
}

export function addText(parent: Element, text: string): void {
  const element = add(parent, "t");
  element.setAttribute("xml:space", "preserve");
  element.textContent = text.toWellFormed().replace(NOT_XML, " ");
}

export class OfficeFile {
  readonly #parts: Record<string, Uint8Array>;
  readonly #parsed = new Map<string, Document>();
  readonly #edited = new Set<Document | null>();

  /** A small file can unpack to gigabytes. No part is unpacked beyond the size that it declares. */
  constructor(bytes: Uint8Array) {
    let room = UNPACKED_BYTES;
    this.#parts = unzipSync(bytes, {
      filter({ size, originalSize }) {
        if ((room -= Math.max(size, originalSize)) < 0) throw new RangeError();
        return true;
      },
    });
  }

  xml(path: string | undefined): Element | undefined {
    const part = this.#parts[path ?? ""];
    if (!path || !part) return undefined;
    const parser = new DOMParser({ normalizeLineEndings: (text) => text, onError() {} });
    const document = this.#parsed.get(path) ?? parser.parseFromString(decodeText(part), "text/xml");
    this.#parsed.set(path, document);
    return document.documentElement ?? undefined;
  }

  /** The paths of the parts that a part refers to, by id, and by type such as "styles". */
  relations(path: string): Map<string | undefined, string> {
    const folder = posix.dirname(path);
    const list = this.xml(posix.join(folder, "_rels", `${posix.basename(path)}.rels`));
    const entries = childrenOf(list).flatMap((relation) => {
      const [id, type, target] = ["Id", "Type", "Target"].map(
        (n) => attributeOf(relation, n) ?? "",
      );
      const part = posix.resolve("/", folder, target ?? "").slice(1);
      return [id, posix.basename(type ?? "")].map((key) => [key, part] as const);
    });
    return new Map(entries);
  }

  edit({ ownerDocument }: Element): void {
    this.#edited.add(ownerDocument);
  }

  save(): Buffer {
    const parts = { ...this.#parts };
    for (const [path, document] of this.#parsed) {
      if (!this.#edited.has(document)) continue;
      // Any carriage return that is left was written as a reference, and must be again.
      const xml = new XMLSerializer().serializeToString(document).replaceAll("\r", "&#13;");
      parts[path] = Buffer.from(xml.replace(/^(<\?xml[^>]*encoding=["'])[^"']*/, "$1UTF-8"));
    }
    return Buffer.from(zipSync(parts));
  }
}
