// Office and OpenDocument files are zip archives of XML parts.
import { posix } from "node:path";
import { unzipSync } from "fflate";
import { decodeText } from "#runtime";
import { childrenOf, parseTree, type Element } from "../markup/tree.ts";

export class Archive {
  readonly #parts = new Map<string, Uint8Array>();

  constructor(bytes: Uint8Array) {
    const parts = unzipSync(bytes, { filter: ({ name }) => /\.(?:xml|rels|vml)$/i.test(name) });
    for (const [path, part] of Object.entries(parts)) {
      this.#parts.set(path.replaceAll("\\", "/").toLowerCase(), part);
    }
  }

  text(path: string | undefined): string | undefined {
    const part = this.#parts.get(path?.toLowerCase() ?? "");
    return part && decodeText(part);
  }

  /** The outermost element of a part, if there is such a part. */
  xml(path: string | undefined, take?: (element: Element) => boolean): Element | undefined {
    const text = this.text(path);
    return text === undefined ? text : childrenOf(parseTree(text, take && { take }))[0];
  }

  /** The outermost element of a part that the file cannot do without. */
  required(path: string | undefined, name: string, take?: (element: Element) => boolean): Element {
    const root = this.xml(path, take);
    if (root?.name !== name) throw new Error(`The archive has no ${name}.`);
    return root;
  }

  /** The paths of the parts that a part refers to, by id, and by type such as "styles". */
  relations(path: string): Map<string | undefined, string> {
    const folder = posix.dirname(path);
    const list = this.xml(posix.join(folder, "_rels", `${posix.basename(path)}.rels`));
    return new Map(
      childrenOf(list).flatMap(({ attributes: { Id, Type = "", Target = "" } }) => {
        const target = posix.resolve("/", folder, Target).slice(1);
        return [Id, posix.basename(Type)].map((key) => [key, target] as const);
      }),
    );
  }

  /** The path of the document, the workbook or the presentation. */
  main(usual: string): string {
    return this.relations("").get("officeDocument") ?? usual;
  }
}

/** A part and what it refers to. */
export interface Part {
  readonly archive: Archive;
  readonly relations: ReadonlyMap<string | undefined, string>;
}
