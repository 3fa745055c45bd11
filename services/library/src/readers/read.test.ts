import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { formatOf, LIMITS } from "#contracts";
import { sha256 } from "#runtime";
import { docxOf, pdfOf, word, xlsxOf, zipBombOf } from "../../../../test/support/documents.ts";
import { readAs as read } from "../../../../test/support/reading.ts";
import { chunkContents } from "./chunking.ts";
import { ReaderProcesses } from "./processes.ts";
import { readContents } from "./read.ts";

const inputOf = (name, content) => ({ format: formatOf(name), bytes: Buffer.from(content) });

describe("PDF", () => {
  const left = [
    "The tenant pays the rent on",
    "the first day of each month and",
    "keeps the garden in good",
  ];
  const right = [
    "order until the lease comes to",
    "its end, when the keys go",
    "back to the owner at once.",
  ];
  const placed = (lines, x) => lines.map((text, row) => [text, x, 700 - 12 * row]);
  const across = (a, b) => placed(a, 50).flatMap((cell, row) => [cell, placed(b, 320)[row]]);

  it.each([
    ["column by column", [...placed(left, 50), ...placed(right, 320)]],
    ["line by line", across(left, right)],
  ])("reads down two columns that are drawn %s", async (_, lines) => {
    const { text } = await read("a.pdf", await pdfOf([lines]));
    expect(text).toBe([...left, ...right].join(" "));
  });

  it("keeps a label beside its value", async () => {
    const lines = across(["Rent", "Deposit", "Term"], ["900 euros", "1,800 euros", "Two years"]);
    expect((await read("a.pdf", await pdfOf([lines]))).text).toContain("Deposit 1,800 euros");
  });

  it("mends a broken word, but not a compound", async () => {
    const pdf = await pdfOf([["The agree-", "ment is long-", "term, as long-term deals go."]]);
    expect((await read("a.pdf", pdf)).text).toBe(
      "The agreement is long-term, as long-term deals go.",
    );
  });

  it("is not fooled by a scanner's stamp", async () => {
    const { reason } = await read("a.pdf", await pdfOf([["picture", "Scanned with a phone"]]));
    expect(reason).toContain("no text in the picture on page 1");
  });

  it("uses the other pages when one is damaged and one has no text", async () => {
    const pdf = await read("a.pdf", await pdfOf([["First."], "damaged", [], ["Last."]]));
    expect(pdf).toMatchObject({
      status: "partial",
      reason: expect.stringMatching(/page 2: .*damaged.*no text on page 3/),
    });
    expect(pdf.passages).toMatchObject([
      { text: "First.", page: 1 },
      { text: "Last.", page: 4 },
    ]);
  });
});

describe("DOCX", () => {
  it("keeps headings and footnotes", async () => {
    const blocks = [
      word.paragraph("Fees", { style: "Heading1" }),
      word.paragraph("It costs 5", { note: true }),
    ];
    expect((await read("a.docx", docxOf(blocks, "Before tax."))).passages).toMatchObject([
      { heading: "Fees", text: expect.stringMatching(/^It costs 5\[1\]\s+\[1\] Before tax\.$/) },
    ]);
  });

  it("labels cells with a header, and invents none for labels beside values", async () => {
    const tables = [
      word.table(
        [
          ["Item", "Years"],
          ["Invoice", "7"],
        ],
        { boldHeader: true },
      ),
      word.table([
        ["Tenant", "Acme"],
        ["Term", "Two years"],
      ]),
    ];
    const { text } = await read("a.docx", docxOf(tables));
    expect(text).toContain("| Item: Invoice | Years: 7 |");
    expect(text).toContain("| Term | Two years |");
  });
});

describe("HTML", () => {
  it("keeps the small print, and a page inside a form", async () => {
    const page = `<body><form><p>${"These are the terms. ".repeat(80)}</p>
      <div class="disclaimer">No warranty.</div><aside>Except in Spain.</aside></form></body>`;
    expect((await read("a.html", page)).text).toMatch(
      /terms\.\s+No warranty\.\s+Except in Spain\.$/,
    );
  });

  it("keeps the main content in its declared charset", async () => {
    const page = `<html><head><meta charset="iso-8859-1"><script>track()</script></head><body>
      <nav><a href="/">Inicio</a></nav><article><h2>Señales</h2><p>Son 10<sup>3</sup>.</p><p>Y más.</p>
      <table><tr><th>País<th>Año<tr><td rowspan=2>Perú<td>1<tr><td>2</table></article>
      <footer>Cookies</footer></body></html>`;
    const { text, passages } = await read("a.html", Buffer.from(page, "latin1"));
    expect(text).toBe(
      "Señales\n\nSon 10^3.\n\nY más.\n\n| País | Año |\n| País: Perú | Año: 1 |\n| País: Perú | Año: 2 |",
    );
    expect(passages[0].heading).toBe("Señales");
  });
});

describe("a table", () => {
  const ROW = "| Supplier: Brill, Ltd | Amount: 80,25 |";

  it.each([
    ["commas", 'Supplier,Amount\n"Brill, Ltd","80,25"\n'],
    ["semicolons and a byte-order mark", "\uFEFFSupplier;Amount\r\nBrill, Ltd;80,25\r\n"],
    ["tabs", "Supplier\tAmount\nBrill, Ltd\t80,25"],
    ["Excel's sep line", "sep=;\nSupplier;Amount\nBrill, Ltd;80,25"],
    ["a title and blank rows", "Report;\n;\nSupplier;Amount\n\nBrill, Ltd;80,25\n;\n"],
  ])("carries its headers in each row, with %s", async (_, csv) => {
    expect((await read("a.csv", csv)).text.split("\n").at(-1)).toBe(ROW);
  });

  it.each([
    [
      "two rows of headers",
      "Who,,How much\nName,City,Fee\nAna,León,5",
      "| Who / Name: Ana | Who / City: León | How much / Fee: 5 |",
    ],
    [
      "a second table",
      "Name,Fee\nAna,5\n\nStaff\nOffice,Desks\nLeón,9",
      "| Office: León | Desks: 9 |",
    ],
    ["double spacing", "Name,Fee\n\nAna,5\n\nLi,none\n\nJo,9", "| Name: Jo | Fee: 9 |"],
  ])("gives a row its own header, with %s", async (_, csv, row) => {
    expect((await read("a.csv", csv)).text.split("\n").at(-1)).toBe(row);
  });

  it("is read as Excel saves it in Windows-1252", async () => {
    const csv = Buffer.from("Barco;Precio\r\nCigüeña;9,50 \x80\r\n", "latin1");
    expect(await read("a.csv", csv)).toMatchObject({
      status: "read",
      text: expect.stringContaining("| Barco: Cigüeña | Precio: 9,50 € |"),
    });
  });

  it("takes no row of figures for a header", async () => {
    expect((await read("a.csv", "Acme,12.5\nBrill,80")).text).toBe(
      "| Acme | 12.5 |\n| Brill | 80 |",
    );
  });

  it("keeps the rows before a quote that never closes", async () => {
    expect(await read("a.csv", 'Name,Age\nAna,3\n"Li,4\nJo,5')).toMatchObject({
      status: "partial",
      reason: expect.stringContaining("Row 3"),
      text: expect.stringContaining("Name: Ana"),
    });
  });

  it("is read from each sheet of a workbook, with dates and figures as Excel shows them", async () => {
    const workbook = xlsxOf({
      Deals: [
        ["Signed", "Share"],
        [new Date("2024-03-15"), 0.1 + 0.2],
      ],
      Empty: [],
      Notes: [["Call Ana."]],
    });
    expect((await read("a.xlsx", workbook)).passages).toMatchObject([
      { heading: "Deals", text: "| Signed | Share |\n| Signed: 2024-03-15 | Share: 0.3 |" },
      { heading: "Notes", text: "Call Ana." },
    ]);
  });
});

it.each([
  ["scan.pdf", () => pdfOf([[], []]), /scan.*ocrmypdf/],
  ["locked.pdf", () => pdfOf([["Secret."]], { encrypted: true }), /encrypted/],
  ["locked.docx", () => Buffer.from("d0cf11e0a1b11ae10000", "hex"), /encrypted/],
  ["cut.pdf", async () => (await pdfOf([["Text."]])).subarray(0, 60), /corrupt/],
  ["cut.xlsx", () => xlsxOf({ A: [["x"]] }).subarray(0, 200), /corrupt/],
  ["empty.docx", () => "", /corrupt/],
  ["binary.txt", () => "a\0b", /not text/],
  ["app.html", () => "<body><script>draw()</script></body>", /no text/],
])("says why %s cannot be read", async (name, make, reason) => {
  expect(await read(name, await make())).toMatchObject({
    status: "unread",
    reason: expect.stringMatching(reason),
  });
});

it("cuts any text into passages that rejoin to what was hashed, at offsets in code points", async () => {
  const piece = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom(
      "\n",
      "\n\n",
      "# ",
      "🦉",
      "ﬁ",
      ",",
      '"',
      "<h2>",
      "<table><tr><td>",
      "&#xD800;",
      "Word. ".repeat(150),
    ),
  );
  const name = fc.constantFrom("a.md", "a.txt", "a.csv", "a.html", "a.py");
  const property = fc.asyncProperty(
    name,
    fc.array(piece, { maxLength: 30 }),
    async (file, pieces) => {
      const contents = await readContents(inputOf(file, pieces.join("")));
      expect(contents.reason ?? "").not.toContain("corrupt");
      for (const { snapshot, passages, tail } of chunkContents(contents).documents) {
        const text = passages.map((passage) => passage.lead + passage.text).join("") + tail;
        expect([`sha256:${sha256(text)}`, text.isWellFormed()]).toEqual([snapshot, true]);
        const points = Array.from(text);
        for (const { start, end, text: own } of passages)
          expect(points.slice(start, end).join("")).toBe(own);
      }
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 200 });
});

describe("a reader's process", () => {
  it.each([
    ["memory", { readingBytes: 200 * 2 ** 20 }, () => inputOf("a.docx", zipBombOf(150 * 2 ** 20))],
    [
      "seconds",
      { readingSeconds: 1 },
      () => inputOf("a.html", "<p>Some <b>words</b>.</p>".repeat(200_000)),
    ],
  ])("stops at its limit of %s, and the next file is read", async (limit, limits, make) => {
    const processes = new ReaderProcesses({ ...LIMITS, ...limits });
    onTestFinished(() => processes.close());

    expect((await processes.read(make())).reason).toMatch(new RegExp(`limit of .*${limit}`));
    expect((await processes.read(inputOf("a.txt", "Fine."))).status).toBe("read");
  });
});
