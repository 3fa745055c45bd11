import { expect, it } from "vitest";
import { docxOf, word } from "../../../../../test/support/documents.ts";
import { readAs } from "../../../../../test/support/reading.ts";

const read = (blocks, parts) => readAs("a.docx", docxOf(blocks, "Before tax.", parts));
const run = (text, format = "") => `<w:r><w:rPr>${format}</w:rPr><w:t>${text}</w:t></w:r>`;
const p = (inside, format = "") => `<w:p><w:pPr>${format}</w:pPr>${inside}</w:p>`;
const inList = (id, depth) =>
  `<w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="${id}"/></w:numPr>`;
const level = (depth, format, text, more = "") =>
  `<w:lvl w:ilvl="${depth}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/>${more}</w:lvl>`;
const field = (type, data = "") =>
  `<w:r><w:fldChar w:fldCharType="${type}"><w:ffData>${data}</w:ffData></w:fldChar></w:r>`;

const CLAUSES = {
  styles: `<w:style w:styleId="Ttulo1"><w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
    <w:style w:styleId="Clause"><w:name w:val="heading 2"/><w:basedOn w:val="Ttulo1"/></w:style>`,
  numbering: `<w:abstractNum w:abstractNumId="7">${level(0, "upperRoman", "%1.")}
    ${level(1, "decimal", "%1.%2", '<w:isLgl/><w:pStyle w:val="Clause"/>')}${level(2, "lowerLetter", "(%3)")}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>
    <w:num w:numId="2"><w:abstractNumId w:val="7"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>`,
};

it("counts clauses as Word does, through styles, deletions and restarts", async () => {
  const { lines, sectionOf } = await read(
    [
      word.paragraph("Boats", { style: "Ttulo1" }),
      p(run("This one was struck.", "<w:strike/>"), inList(1, 1)),
      p(`<w:del>${run("This one was deleted.")}</w:del>`, `${inList(1, 1)}<w:rPr><w:del/></w:rPr>`),
      word.paragraph("Each boat carries a lamp.", { style: "Clause" }),
      p(run("It is lit at dusk."), inList(1, 2)),
      p(run("Oars"), `<w:pStyle w:val="Ttulo1"/>${inList(2, 0)}`),
      p(run("Oars are of ash."), inList(2, 1)),
    ],
    CLAUSES,
  );
  expect(lines.map((line) => line.trim())).toEqual([
    "I. Boats",
    "1.2 Each boat carries a lamp.",
    "(a) It is lit at dusk.",
    "IX. Oars",
    "9.1 Oars are of ash.",
  ]);
  expect(sectionOf("It is lit")).toEqual(["I. Boats", "1.2", "(a)"]);
});

it.each([
  ["struck", run("two ", "<w:strike/>")],
  ["struck twice", run("two ", "<w:dstrike/>")],
  ["struck by a style", run("two ", '<w:rStyle w:val="Gone"/>')],
  ["hidden", run("two ", "<w:vanish/>")],
  ["moved away", `<w:moveFrom>${run("two ")}</w:moveFrom>`],
  ["a field's instruction", field("begin") + run("two ") + field("separate") + field("end")],
  [
    "a prompt",
    `<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>${run("two ")}</w:sdtContent></w:sdt>`,
  ],
])("leaves out text that is %s", async (_, gone) => {
  const styles = '<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>';
  const kept = `<w:ins>${run("three oars.", '<w:strike w:val="0"/>')}</w:ins>`;
  expect((await read([p(run("Bring ") + gone + kept)], { styles })).text).toBe("Bring three oars.");
});

it.each([
  [
    "controls",
    (on) =>
      `<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="${+on}"/></w14:checkbox></w:sdtPr></w:sdt>`,
  ],
  [
    "form fields",
    (on) =>
      field("begin", `<w:checkBox><w:default w:val="0"/>${on ? "<w:checked/>" : ""}</w:checkBox>`) +
      field("end"),
  ],
  ["symbols", (on) => `<w:r><w:sym w:font="Wingdings 2" w:char="${on ? "F052" : "F0A3"}"/></w:r>`],
  ["letters in a picture font", (on) => run(on ? "þ" : "o", '<w:rFonts w:ascii="Wingdings"/>')],
  ["characters", (on) => run(on ? "☑" : "□")],
])("draws boxes that are %s", async (_, box) => {
  const { text } = await read([p(box(false) + run(" Sail ") + box(true) + run(" Motor"))]);
  expect(text).toBe("☐ Sail ☒ Motor");
});

it("gives each value its merged headers and labels", async () => {
  const cell = (text, format = "") => `<w:tc><w:tcPr>${format}</w:tcPr>${p(run(text))}</w:tc>`;
  const row = (format, ...cells) => `<w:tr><w:trPr>${format}</w:trPr>${cells.join("")}</w:tr>`;
  const [down, on] = ['<w:vMerge w:val="restart"/>', "<w:vMerge/>"];
  const rows = [
    row(
      "<w:tblHeader/>",
      cell("Pier", down),
      cell("Boat", down),
      cell("Trips", '<w:gridSpan w:val="2"/>'),
    ),
    row("<w:tblHeader/>", cell("", on), cell("", on), cell("May"), cell("June")),
    row("", cell("East", down), cell("Tern"), cell("4"), cell("6")),
    row("<w:del/>", cell("", on), cell("Auk"), cell("1"), cell("1")),
    row("", cell("", on), cell("Gull"), cell(""), cell("9")),
  ];
  const { lines } = await read([`<w:tbl>${rows.join("")}</w:tbl>`]);
  expect(lines.slice(2)).toEqual([
    "| Pier: East | Boat: Tern | Trips / May: 4 | Trips / June: 6 |",
    "| Pier: East | Boat: Gull | Trips / June: 9 |",
  ]);
});

it("takes a short bold line for a title, unless it states or answers something", async () => {
  const bold = (text) => word.paragraph(text, { bold: true });
  const { text: all, sectionOf } = await read([
    bold("Safety on board"),
    bold("Smoking is forbidden"),
    word.paragraph("Who holds the key?"),
    bold("The skipper"),
    p(field("begin")),
    word.paragraph("Vests are under the seats."),
  ]);
  expect(all).toContain("Vests");
  expect(sectionOf("Vests")).toEqual(["Safety on board"]);
});

it("reads a text box once, and a footnote under its own heading", async () => {
  const box = `<w:txbxContent>${word.paragraph("No dogs.")}</w:txbxContent>`;
  const { lines, sectionOf } = await read([
    word.paragraph("Fares", { style: "Heading1" }),
    word.paragraph("A trip costs 5", { note: true }),
    word.paragraph("Rules", { style: "Heading1" }),
    p(
      `<w:r><mc:AlternateContent><mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent></w:r>`,
    ),
  ]);
  expect(lines).toEqual(["Fares", "A trip costs 5[1]", "[1] Before tax.", "Rules", "No dogs."]);
  expect(sectionOf("Before tax")).toEqual(["Fares"]);
});
