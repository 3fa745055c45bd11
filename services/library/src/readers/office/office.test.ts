import { describe, expect, it } from "vitest";
import { zipOf } from "../../../../../test/support/documents.ts";
import { readAs } from "../../../../../test/support/reading.ts";
import { shown } from "./number-formats.ts";

const relations = (targets) =>
  `<Relationships>${Object.entries(targets)
    .map(
      ([id, target]) => `<Relationship Id="${id}" Type="kinds/${id}" Target="${String(target)}"/>`,
    )
    .join("")}</Relationships>`;

describe("XLSX", () => {
  const text = (at, words, style = 0) =>
    `<c r="${at}" s="${style}" t="inlineStr"><is><t>${words}</t></is></c>`;
  const number = (at, value, style = 0) => `<c r="${at}" s="${style}"><v>${value}</v></c>`;
  const read = (sheet, { more = "", drawing = "" } = {}) =>
    readAs(
      "a.xlsx",
      zipOf({
        "xl/workbook.xml": `<workbook><sheets><sheet name="Boats" r:id="a"/>${more}</sheets></workbook>`,
        "xl/_rels/workbook.xml.rels": relations({
          a: "/xl/a.xml",
          styles: "styles.xml",
          sharedStrings: "s.xml",
        }),
        "xl/styles.xml": `<styleSheet><fonts><font/><font><strike/></font></fonts><cellXfs><xf/><xf numFmtId="10"/><xf fontId="1"/></cellXfs></styleSheet>`,
        "xl/s.xml": "<sst><si><r><rPr><strike/></rPr><t>Red </t></r><r><t>Blue</t></r></si></sst>",
        "xl/a.xml": `<worksheet>${sheet}</worksheet>`,
        "xl/_rels/a.xml.rels": relations({ vmlDrawing: "a.vml" }),
        "xl/a.vml": drawing,
      }),
    );

  it.each([
    [0.0325, "0.00%", "3.25%"],
    [1830, '"£"#,##0.00', "£1,830.00"],
    [-1830.5, "#,##0.0\\ [$€-C0A];(#,##0.0\\ [$€-C0A])", "(1,830.5 €)"],
    [2_600_000, '0.0,,"M"', "2.6M"],
    [42, "00000", "00042"],
    [45_000, '[$-C0A]d "de" mmmm', "15 de marzo"],
    [1.5, "[h]:mm", "36:00"],
    [123_456_789_012_345, "General", "123456789012345"],
  ])("shows %d in the format %s as %s", (value, pattern, expected) => {
    expect(shown(value, pattern)).toBe(expected);
  });

  it("counts dates from 1904 where the workbook does", () => {
    expect(shown(0, "yyyy-mm-dd", true)).toBe("1904-01-01");
  });

  it("leaves out what is struck or hidden, and keeps a merged label whose first row is hidden", async () => {
    const { lines, status, reason } = await read(
      `<cols><col min="3" max="3" hidden="1"/></cols><sheetData>
      <row r="1">${text("A1", "Pier")}${text("B1", "Boat")}${text("C1", "Cost")}${text("D1", "Full")}</row>
      <row r="2" hidden="1">${text("A2", "East")}${text("B2", "Auk")}${number("D2", 1, 1)}</row>
      <row r="3"><c r="B3" t="s"><v>0</v></c>${number("C3", 77)}${number("D3", 0.5, 1)}</row>
      <row r="4">${text("B4", "Tern")}${number("D4", 3, 2)}</row>
      </sheetData><mergeCells><mergeCell ref="A2:A4"/></mergeCells>`,
      { more: '<sheet name="Old" state="veryHidden" r:id="b"/>' },
    );
    expect(lines.slice(2)).toEqual([
      "| Pier: East | Boat: Blue | Full: 50.00% |",
      "| Pier: East | Boat: Tern |",
    ]);
    expect(status).toBe("partial");
    expect(reason).toContain('1 row and 1 column of "Boats"; the sheet "Old"');
  });

  it("puts a check box in the cell that it floats over", async () => {
    const box = (row, state) =>
      `<v:shape><v:path/><v:textbox><div>Yes<br></div></v:textbox><x:ClientData ObjectType="Checkbox"><x:SizeWithCells/><x:Anchor>1, 2, ${row - 1}, 18, 2, 0, ${row + 1}, 1</x:Anchor>${state}</x:ClientData></v:shape>`;
    const { text: all } = await read(
      `<sheetData><row>${text("A1", "Check")}${text("B1", "Answer")}</row><row>${text("A2", "Lamp")}</row><row>${text("A3", "Bell")}</row></sheetData>`,
      { drawing: `<xml>${box(1, "<x:Checked>1</x:Checked>")}${box(2, "")}</xml>` },
    );
    expect(all).toMatch(/Lamp \| Answer: ☒ Yes \|\n.*Bell \| Answer: ☐ Yes/);
  });

  it("says when a formula has no result", async () => {
    const { reason } = await read('<sheetData><row><c r="A1"><f>1+1</f><v/></c></row></sheetData>');
    expect(reason).toContain("result of 1 formula");
  });
});

it("reads slides in the order of the show, with their notes and charts", async () => {
  const body = (text) =>
    `<p:txBody><a:p><a:r><a:rPr strike="sngStrike"/><a:t>Not </a:t></a:r><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody>`;
  const shape = (role, text) =>
    `<p:sp><p:nvSpPr><p:nvPr><p:ph type="${role}"/></p:nvPr></p:nvSpPr>${body(text)}</p:sp>`;
  const tree = (...shapes) => `<p:cSld><p:spTree>${shapes.join("")}</p:spTree></p:cSld>`;
  const point = (value) => `<c:pt idx="0"><c:v>${value}</c:v></c:pt>`;
  const frame =
    '<p:graphicFrame><a:graphic><a:graphicData><c:chart r:id="chart"/></a:graphicData></a:graphic></p:graphicFrame>';
  const { lines, reason, sectionOf, pageOf } = await readAs(
    "a.pptx",
    zipOf({
      "ppt/presentation.xml":
        '<p:presentation><p:sldIdLst><p:sldId id="1" r:id="b"/><p:sldId id="2" r:id="a"/></p:sldIdLst></p:presentation>',
      "ppt/_rels/presentation.xml.rels": relations({ a: "a.xml", b: "b.xml" }),
      "ppt/b.xml": `<p:sld show="0">${tree(shape("title", "Draft"))}</p:sld>`,
      "ppt/a.xml": `<p:sld>${tree(shape("body", "Two new boats"), shape("sldNum", "2"), shape("title", "Fleet"), frame)}</p:sld>`,
      "ppt/_rels/a.xml.rels": relations({ notesSlide: "n.xml", chart: "c.xml" }),
      "ppt/n.xml": `<p:notes>${tree(shape("body", "Both are leased."))}</p:notes>`,
      "ppt/c.xml": `<c:chartSpace><c:chart><c:ser><c:tx>${point("Full")}</c:tx><c:cat>${point("Tern")}</c:cat><c:val><c:formatCode>0%</c:formatCode>${point(0.4)}</c:val></c:ser></c:chart></c:chartSpace>`,
    }),
  );
  expect(lines).toEqual([
    "Fleet",
    "- Two new boats",
    "| Full |",
    "| Tern | Full: 40% |",
    "Notes",
    "Both are leased.",
  ]);
  expect([sectionOf("Both"), pageOf("Both")]).toEqual([["Fleet", "Notes"], 2]);
  expect(reason).toContain("slide 1");
});

it("reads an ODT's numbers, boxes and tables, without what is struck or deleted", async () => {
  const item = (inside) => `<text:list-item><text:p>${inside}</text:p></text:list-item>`;
  const cell = (text, span = "") =>
    `<table:table-cell ${span}><text:p>${text}</text:p></table:table-cell>`;
  const content = `<office:document-content><office:automatic-styles>
    <style:style style:name="T" style:family="text"><style:text-properties style:text-line-through-style="solid"/></style:style>
    <text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="a" style:num-suffix=")"/></text:list-style>
    </office:automatic-styles><office:body><office:text>
    <office:forms><form:form><form:checkbox form:id="c" form:label="Lit" form:current-state="checked"/></form:form></office:forms>
    <text:tracked-changes><text:changed-region text:id="d"><text:deletion><text:p>Deleted.</text:p></text:deletion></text:changed-region></text:tracked-changes>
    <text:h text:outline-level="1">Boats</text:h>
    <text:list text:style-name="L">${item('Bring <text:span text:style-name="T">two</text:span> three<text:s/>oars.')}</text:list>
    <text:p>Lamp:<draw:control draw:control="c"/><office:annotation><text:p>Really?</text:p></office:annotation></text:p>
    <text:list text:style-name="L" text:continue-numbering="true">${item("Row.")}</text:list>
    <table:table><table:table-header-rows><table:table-row>${cell("Pier")}${cell("Boat")}</table:table-row></table:table-header-rows>
    <table:table-row>${cell("East", 'table:number-rows-spanned="2"')}${cell("Tern")}</table:table-row>
    <table:table-row><table:covered-table-cell/>${cell("Gull")}</table:table-row></table:table>
    </office:text></office:body></office:document-content>`;
  const { lines, sectionOf } = await readAs("a.odt", zipOf({ "content.xml": content }));
  expect(lines).toEqual([
    "Boats",
    "a) Bring three oars.",
    "Lamp: ☒ Lit",
    "b) Row.",
    "| Pier | Boat |",
    "| Pier: East | Boat: Tern |",
    "| Pier: East | Boat: Gull |",
  ]);
  expect(sectionOf("Row.")).toEqual(["Boats", "b)"]);
});

it.each(["a.docx", "a.xlsx", "a.pptx", "a.odt"])(
  "refuses another archive that is named %s",
  async (name) => {
    expect((await readAs(name, zipOf({ "a.xml": "<a/>" }))).reason).toContain("corrupt");
  },
);
