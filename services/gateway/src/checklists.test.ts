import { strToU8, zipSync } from "fflate";
import { expect, it } from "vitest";
import { questionsIn } from "./checklists.ts";

const SHEET = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet";
const row = (column, number, text) =>
  `<row r="${number}"><c r="${column}${number}" t="inlineStr"><is><t>${text}</t></is></c></row>`;

function workbookWith(...rows) {
  const parts = {
    "xl/workbook.xml":
      '<workbook xmlns:r="r"><sheets><sheet name="a" r:id="one"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="one" Type="${SHEET}" Target="a.xml"/></Relationships>`,
    "xl/a.xml": `<worksheet><sheetData>${row("A", 1, "Question")}${rows.join("")}</sheetData></worksheet>`,
  };
  const entries = Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]);
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}

it("reads past stray cells, outlives a workbook that would fill memory, and reads the next", async () => {
  const read = (bytes) => questionsIn(bytes, "a.xlsx", new AbortController().signal);
  const why = row("A", 2, "Why?");
  const [stray, vast, formatted] = await Promise.allSettled([
    read(workbookWith(why, row("XFD", 1_000, "x"), '<row r="900000000"/>')),
    read(workbookWith('<row a="" b="" c="" d=""/>'.repeat(1_000_000))),
    read(workbookWith(why, '<row r="1000"><c r="XFD1000"/></row>')),
  ]);
  expect(vast.reason).toMatchObject({ code: "too_large" });
  for (const { value } of [stray, formatted])
    expect(value).toEqual({ questions: [{ question: "Why?" }] });
});
