import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { docxOf, xlsxOf } from "../../../test/support/documents.ts";
import { openDocx } from "./formats/docx.ts";
import { openXlsx } from "./formats/xlsx.ts";
import { entryOf } from "./filling.ts";
import { fillQuestionnaire, readQuestionnaire } from "./index.ts";

const [LOCKED, OFTEN, PARKING] = [
  "Is the shed locked?",
  "How often is it swept?",
  "Is there parking?",
];
const QUOTE = "The shed is locked at night.";

function resultFor({ ref, question }, value, short = {}) {
  const evidence = [{ source: "site.pdf", quote: QUOTE, page: 2, section: ["Sheds"] }];
  const findings = value === null ? [] : [{ id: "f1", claim: QUOTE, evidence }];
  const whole = { value, review: false, findings: findings.map(({ id }) => id), ...short };
  return { ref, question, status: "complete", findings, gaps: [], short: whole };
}

const ANSWERS = {
  [LOCKED]: ["yes", { review: true, reason: "It has a condition." }],
  [OFTEN]: ["weekly"],
};

function fill(bytes, name, options, answers = ANSWERS) {
  const results = readQuestionnaire(bytes, name, options).questions.map(({ asked }) =>
    resultFor(asked, ...(answers[asked.question] ?? [null])),
  );
  return fillQuestionnaire(bytes, name, results, options).bytes;
}

const gridOf = ({ rows }) =>
  rows.map(({ cells }) => Array.from({ length: 5 }, (_, at) => cells.get(at)?.text ?? ""));
const partsOf = (bytes) =>
  Object.fromEntries(
    Object.entries(unzipSync(bytes)).map(([path, part]) => [path, strFromU8(part)]),
  );
const edited = (bytes, edits) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(partsOf(bytes)).map(([path, xml]) => [
          path,
          strToU8(edits[path]?.(xml) ?? xml),
        ]),
      ),
    ),
  );
const asked = (sheets, choices) =>
  readQuestionnaire(xlsxOf(sheets), "a.xlsx", choices).questions.map(({ asked }) => asked.question);

describe("a workbook", () => {
  const SHEET = "xl/worksheets/sheet2.xml";
  const AFTER_ROWS =
    '<mergeCells><mergeCell ref="A3:D3"/></mergeCells><dataValidations>' +
    '<dataValidation type="list" sqref="C4:C5 C6"><formula1>Lists!$A$1:$A$3</formula1></dataValidation>' +
    "</dataValidations>";
  const workbook = edited(
    xlsxOf({
      Instructions: [
        ["Question", "What we ask"],
        ["Answer", "Yes or no"],
      ],
      Site: [
        ["Site questionnaire"],
        ["No.", "Question", "Vendor response", "Comments", "Assessor notes"],
        ["1. Buildings"],
        [1.1, LOCKED],
        [1.2, OFTEN],
        [1.3, PARKING],
        [2, "Grounds"],
        [2.1, "Is there a fence?", "Typed"],
        [2.2, "Who mows?", 7],
      ],
      Lists: [["Y"], ["N"], ["N/A"]],
    }),
    {
      [SHEET]: (xml) =>
        xml.replace("<v>7", "<f>3+4</f><v>7").replace("</sheetData>", `$&${AFTER_ROWS}`),
      "xl/styles.xml": (xml) => xml.replace("<cellXfs>", "<fills><fill/><fill/></fills>$&"),
    },
  );
  const EVIDENCE = `“${QUOTE}” (site.pdf, page 2, Sheds)`;

  it("is described before it is filled", () => {
    const { found, questions } = readQuestionnaire(workbook, "a.xlsx");
    expect(found).toEqual([
      'Site: 5 questions in column B ("Question"), answers in C ("Vendor response"), comments in D ("Comments"). ' +
        "Left as they are: 2 section rows, 2 already answered.",
      "No questions in: Instructions, Lists.",
    ]);
    expect(questions.slice(0, 2).map(({ asked }) => asked)).toEqual([
      { ref: "1.1", question: LOCKED, answerType: "yesno" },
      { ref: "1.2", question: OFTEN },
    ]);
  });

  it("gets allowed values only, marks what needs reading, and leaves silence empty", () => {
    const filled = fill(workbook, "a.xlsx");
    expect(
      gridOf(openXlsx(filled).tables[1])
        .slice(3)
        .map((row) => row.slice(2, 4)),
    ).toEqual([
      ["Y", `REVIEW: It has a condition. ${EVIDENCE}`],
      ["", `REVIEW: The answer is not one of the values that the cell allows. weekly. ${EVIDENCE}`],
      ["", "Not stated in the documents."],
      ["", ""],
      ["Typed", ""],
      ["7", ""],
    ]);
    expect(partsOf(filled)[SHEET]).toContain('<c r="C4" s="2"');
    expect(partsOf(filled)["xl/styles.xml"]).toContain("FFFFF2CC");
  });

  it("differs in its clean copy by the new cells alone", () => {
    const { [SHEET]: sheet, ...others } = partsOf(fill(workbook, "a.xlsx", { clean: true }));
    const { [SHEET]: before, ...same } = partsOf(workbook);
    expect(others).toEqual(same);
    expect(sheet.replace(/<c r="[CD][4-6]"(?:\/>|.*?<\/c>)/g, "")).toBe(before);
    expect(sheet).not.toMatch(/REVIEW|Not stated/);
  });

  it("has ticks where yes and no are columns, and is answered in its own language", () => {
    const sheets = {
      Uno: [
        ["Código", "Pregunta", "Respuestas", null, "Notas"],
        [null, null, "Sí", "No"],
        ["a", "¿Hay valla?"],
      ],
      Dos: [["Requisito", "Respuesta"], ["¿Hay luz en el patio?"]],
    };
    const answers = { "¿Hay valla?": ["no"], "¿Hay luz en el patio?": ["yes"] };
    const [one, two] = openXlsx(fill(xlsxOf(sheets), "a.xlsx", {}, answers)).tables.map(gridOf);
    expect(one[2].slice(2, 4)).toEqual(["", "X"]);
    expect(two.map((row) => row.slice(1, 3))).toEqual([
      ["Respuesta", "Comentario"],
      ["Sí", `“${QUOTE}” (site.pdf, página 2, Sheds)`],
    ]);
  });

  it("says why a layout is ambiguous, and lets a person settle it", () => {
    const twice = xlsxOf({ A: [["Question", "Answer 2029", "Answer 2030"], [LOCKED]] });
    expect(() => fill(twice, "a.xlsx")).toThrow(/B \("Answer 2029"\) and C .*--answer-column/);
    const settled = fill(twice, "a.xlsx", { answerColumn: "answer 2030", clean: true });
    expect(gridOf(openXlsx(settled).tables[0])[1]).toEqual([LOCKED, "", "Yes", "", ""]);

    const bare = {
      A: [
        [1, LOCKED],
        [2, OFTEN],
      ],
    };
    expect(() => asked(bare)).toThrow("--question-column");
    expect(asked(bare, { questionColumn: "B" })).toEqual([LOCKED, OFTEN]);
    expect(() => asked(bare, { sheet: ["Z"] })).toThrow('has no "Z". It has "A"');
  });

  it("takes short requirements for questions, and numbered titles for sections", () => {
    const rows = [
      ["ID", "Control", "Compliant?"],
      ["AC", "Access"],
      ["AC-1", "Unique logins"],
      ["AC-2", "List your sites"],
    ];
    expect(asked({ A: rows })).toEqual(["Unique logins", "List your sites"]);
  });
});

describe("a Word table", () => {
  const cell = (inner) =>
    `<w:tc>${inner.startsWith("<") ? inner : `<w:p><w:r><w:t>${inner}</w:t></w:r></w:p>`}</w:tc>`;
  const table = (...rows) =>
    `<w:tbl>${rows.map((row) => `<w:tr>${row.map(cell).join("")}</w:tr>`).join("")}</w:tbl>`;
  const LIST =
    '<w:p><w:sdt><w:sdtPr><w:showingPlcHdr/><w:dropDownList><w:listItem w:value="Choose"/>' +
    '<w:listItem w:displayText="YES"/><w:listItem w:displayText="NO"/></w:dropDownList></w:sdtPr>' +
    "<w:sdtContent><w:r><w:t>Choose an item.</w:t></w:r></w:sdtContent></w:sdt></w:p>";

  it("has its boxes ticked and its lists chosen, also where it goes on without a header", () => {
    const file = docxOf([
      table(["Question", "Answer"], [LOCKED, "☐ No ☐ Yes"], [OFTEN, ""]),
      table([PARKING, LIST]),
    ]);
    const filled = fill(file, "a.docx", { clean: true }, { ...ANSWERS, [PARKING]: ["no"] });
    const answers = openDocx(filled).tables.flatMap(gridOf);
    expect(answers.map((row) => row[1])).toEqual(["Answer", "☐ No ☒ Yes", "weekly", "NO"]);
    expect(partsOf(filled)["word/document.xml"]).not.toMatch(/showingPlcHdr|FFF2CC/);
    expect(partsOf(fill(file, "a.docx"))["word/document.xml"]).toMatch(
      /FFF2CC.*weekly.*<w:br\/>.*site\.pdf/,
    );
  });
});

it("keeps a CSV file's delimiter, line ends and other lines, and its accents", () => {
  const lines = [
    '"Año";;',
    "Pregunta;Respuesta;Observaciones",
    `${OFTEN};;`,
    '"¿Quién; cuándo?";Él;',
  ];
  const filled = fill(Buffer.from(lines.join("\r\n"), "latin1"), "a.csv", { clean: true });
  const expected = lines.with(2, `${OFTEN};weekly;“${QUOTE}” (site.pdf, page 2, Sheds)`);
  expect(filled.toString()).toBe(`\uFEFF${expected.join("\r\n")}`);
});

it("gives back any answer as text", () => {
  const unit = fc.constantFrom(...'=+@-"<&;,\n añ🦉'.split(/(?:)/u), "_x0041_", "]]>");
  const rows = [["Question", "Answer", "Comment"], [OFTEN]];
  const property = fc.property(fc.string({ unit, minLength: 1 }), (start) => {
    const value = `${start.trimStart()}z`;
    const answers = { [OFTEN]: [value] };
    const sheet = openXlsx(fill(xlsxOf({ A: rows }), "a.xlsx", {}, answers)).tables[0];
    expect(sheet.rows[1].cells.get(1)).toMatchObject({ text: value, formula: false });
    const [, [, answer]] = parse(fill(Buffer.from(rows.join("\n")), "a.csv", {}, answers));
    expect(answer).toBe(/^[=+@-]/.test(value) ? `'${value}` : value);
  });
  fc.assert(property, { seed: 5, numRuns: 60 });
});

describe("a customer's own layout", () => {
  it.each(["Customer question", "Aspecto a evaluar", "Topic"])("has questions under %s", (name) => {
    const rows = [[name, "Response"], [LOCKED], [PARKING], ["Total"], ["Signature"]];
    expect(asked({ Site: rows })).toEqual([LOCKED, PARKING]);
  });

  it("asks a parent that lacks its mark, and starts each part with its opening", () => {
    const rows = [
      ["ID", "Question", "Answer"],
      ["1", "Is the yard fenced"],
      ["1.1", "Does the fence have:"],
      ["1.1.1", "A gate?"],
      ["1.2", PARKING],
    ];
    const whole = "Does the fence have: A gate?";
    expect(asked({ Site: rows })).toEqual(["Is the yard fenced", whole, PARKING]);
  });

  it("does not take for a title a row in a script without capitals, or in a form all in capitals", () => {
    const questions = ["门是否上锁", "SHED LOCKED", "YARD FENCED"];
    const rows = [["Question", "Answer"], ...questions.map((question) => [question])];
    expect(asked({ Site: rows })).toEqual(questions);
  });

  it("does not take a prompt for an answer", () => {
    const rows = [
      ["Question", "Answer", "Comment"],
      [OFTEN, "Click here to enter text.", "[Insert details]"],
    ];
    const [{ typed }] = readQuestionnaire(xlsxOf({ Site: rows }), "a.xlsx").questions;
    expect(typed).toEqual({ answer: "", comment: "" });
  });
});

it("words a table's cell, two quotes from one place, and the passage behind a suggestion", () => {
  const entry = (evidence, short) => {
    const findings = short ? [] : [{ id: "f1", claim: QUOTE, evidence }];
    const whole = { value: "yes", findings: ["f1"], ...short };
    return entryOf({}, { status: "complete", findings, gaps: [], short: whole }, "en");
  };
  const quote = (words, start, more) => ({ source: "site.md", quote: words, start, ...more });
  const cell = {
    value: "9 euros",
    rowHeaders: ["Shed"],
    columnHeaders: ["Rent"],
    caption: "It is:",
  };
  expect(entry([quote("Shed | 9 euros", 0, { cell })]).comment).toBe(
    "Shed, Rent: “9 euros” (site.md)",
  );
  expect(entry([quote("We lock:", 0), quote("the shed", 9)]).comment).toBe(
    "“We lock:” “the shed” (site.md)",
  );
  const doubted = {
    value: null,
    review: true,
    reason: "Unsure.",
    suggestion: "yes",
    nearest: [quote(QUOTE, 0)],
  };
  expect(entry([], doubted)).toMatchObject({
    comment: "",
    remark: `REVIEW: Unsure. Unchecked suggestion: Yes. The nearest passage: “${QUOTE}” (site.md)`,
  });
});
