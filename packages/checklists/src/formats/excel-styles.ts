// A workbook's cell styles: which look like headings, and shaded copies of them for marks.
import type { Element } from "@xmldom/xmldom";
import { MARK_COLOUR } from "../table.ts";
import { add, attributeOf, childOf, childrenOf, type OfficeFile } from "./office-file.ts";

/** The first two fills are Excel's own, and mean none. */
const PLAIN_FILLS = 2;

/** Adds an element's last child to its count, and returns that child's index. */
function counted(list: Element): string {
  const { length } = childrenOf(list);
  list.setAttribute("count", String(length));
  return String(length - 1);
}

export function stylesOf(file: OfficeFile, path: string | undefined) {
  const root = file.xml(path);
  const [fonts, fills, formats] = ["fonts", "fills", "cellXfs"].map((name) => childOf(root, name));
  const bold = childrenOf(fonts).map((font) => {
    const weight = childOf(font, "b");
    return weight !== undefined && !["0", "false"].includes(attributeOf(weight, "val") ?? "");
  });
  const styles = childrenOf(formats);
  const emphasised = styles.map(
    (style) =>
      bold[Number(attributeOf(style, "fontId"))] === true ||
      Number(attributeOf(style, "fillId")) >= PLAIN_FILLS,
  );
  const shaded = new Map<number, string>();
  let fillId: string | undefined;

  function addFill(list: Element): string {
    const pattern = add(add(list, "fill"), "patternFill");
    pattern.setAttribute("patternType", "solid");
    add(pattern, "fgColor").setAttribute("rgb", `FF${MARK_COLOUR}`);
    return counted(list);
  }

  return {
    isEmphasised: (style: number) => emphasised[style] ?? false,
    /** Existing styles keep their numbers, so no other cell changes. */
    shadedCopyOf(style: number): string | undefined {
      const original = styles[style];
      if (shaded.has(style) || !original || !fills || !formats) return shaded.get(style);
      const copy = formats.appendChild(original.cloneNode(true)) as Element;
      copy.setAttribute("fillId", (fillId ??= addFill(fills)));
      copy.setAttribute("applyFill", "1");
      file.edit(formats);
      return shaded.set(style, counted(formats)).get(style);
    },
  };
}
export type Styles = ReturnType<typeof stylesOf>;
