import { plural } from "#runtime";
import type { Block } from "../blocks.ts";
import { compose } from "../compose.ts";
import { single, type Contents } from "../contents.ts";
import { blocksOf } from "../markup/paragraphs.ts";
import { childOf, childrenOf, elementsIn, isTrue } from "../markup/tree.ts";
import { sheetBlocks } from "../sheets.ts";
import { Archive } from "./archive.ts";
import { paragraphsIn } from "./drawings.ts";
import { ExcelCells } from "./excel-cells.ts";
import { readSheet } from "./excel-sheet.ts";
import { hiddenNote } from "./notes.ts";

export function readXlsx(bytes: Buffer): Contents {
  const archive = new Archive(bytes);
  const main = archive.main("xl/workbook.xml");
  const [workbook, relations] = [archive.required(main, "workbook"), archive.relations(main)];
  const from1904 = isTrue(childOf(workbook, "workbookPr")?.attributes.date1904);
  const values = new ExcelCells({ archive, relations }, from1904);
  const hidden: string[] = [];
  const blocks = childrenOf(childOf(workbook, "sheets")).flatMap(({ attributes }): Block[] => {
    const { name = "", state = "visible" } = attributes;
    if (state !== "visible") {
      hidden.push(`the sheet "${name}"`);
      return [];
    }
    const path = relations.get(attributes["r:id"]) ?? "";
    const { cells, hiddenRows, hiddenColumns } = readSheet(archive, path, values);
    const counts = [
      hiddenRows && plural(hiddenRows, "row"),
      hiddenColumns && plural(hiddenColumns, "column"),
    ].filter(Boolean);
    if (counts.length > 0) hidden.push(`${counts.join(" and ")} of "${name}"`);
    const textBoxes = elementsIn(archive.xml(archive.relations(path).get("drawing")), "sp")
      .filter((shape) => !isTrue(childOf(shape, "nvSpPr", "cNvPr")?.attributes.hidden))
      .flatMap((shape) => paragraphsIn(childOf(shape, "txBody")));
    const own = [...sheetBlocks(cells), ...blocksOf(textBoxes)];
    return own.length > 0 ? [{ kind: "heading", level: 1, text: name }, ...own] : [];
  });
  const uncomputed =
    values.uncomputed > 0 &&
    `It was saved without the result of ${plural(values.uncomputed, "formula")}. Open it in Excel and save it again.`;
  return single(compose(blocks), [hiddenNote(hidden), uncomputed].filter(Boolean).join(" "));
}
