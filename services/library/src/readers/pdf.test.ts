import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { printed, scanOf } from "../../../../test/support/printed.ts";
import { pdfReading } from "./pdf.ts";
import { readContents } from "./read.ts";

const blocksOf = async (...pages) => (await pdfReading(await printed(pages), () => {})).blocks;
const textsOf = async (...pages) => (await blocksOf(...pages)).map(({ text }) => text);

function gridOf({ cells }) {
  const rows = [];
  for (const { row, column, text } of cells) (rows[row] ??= [])[column] = text;
  return rows.map((row) => Array.from(row, (text) => text ?? ""));
}

async function read(format, bytes) {
  const { documents, ...status } = await readContents({ format, bytes: await bytes });
  return { ...status, ...documents[0] };
}

const XS = [60, 220, 320, 420];
const FERRIES = [
  ["Route", "Adult", "Child", "Bicycle"],
  ["North pier", "12.50", "6.25", "2.00"],
  ["Lighthouse", "8.00", "", "1.50"],
  ["Long island", "1,021.00", "(10.50)", "4.00"],
];

describe("a table", () => {
  it("keeps each value in its column, whichever cells are empty", async () => {
    const value = fc.option(
      fc.integer({ min: 10, max: 999 }).map((n) => `${n}.5`),
      { nil: "", freq: 4 },
    );
    const values = fc.array(fc.tuple(value, value), { minLength: 2, maxLength: 8 });
    const property = fc.asyncProperty(values, async (own) => {
      const rows = [
        ...FERRIES.slice(0, 2),
        ...own.map((row, at) => [`Stop ${"ABCDEFGH"[at]}`, ...row, "3.00"]),
      ];
      expect((await blocksOf((pen) => pen.rows(rows, XS, 200))).map(gridOf)).toEqual([rows]);
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  it("has its caption, a header of two rows, groups and wrapped labels", async () => {
    const pdf = printed([
      ({ text, rows, line }) => {
        text("Table 3. Crossings", 60, 160, { bold: true });
        text("(In thousands)", 60, 175);
        rows([["", "Summer", "Winter"]], [60, 245, 405], 200);
        line(220, 204, 325, 204);
        line(380, 204, 485, 204);
        rows([["", "2031", "2032", "2031", "2032"], ["Vehicles:"]], [60, 220, 300, 380, 460], 215);
        const body = [
          ["Vans", "11", "12", "13", "14"],
          ["Lorries with a trailer of"],
          ["any length", "21", "22", "23", "24"],
        ];
        rows(body, [70, 220, 300, 380, 460], 245);
      },
    ]);
    const { text, sections } = await read("pdf", pdf);
    expect(text).toContain(
      "| Vehicles / Lorries with a trailer of any length | Summer / 2031: 21 | Summer / 2032: 22 | Winter / 2031: 23 |",
    );
    expect(JSON.stringify(sections)).toContain("Table 3. Crossings (In thousands)");
  });

  it("follows its rules, and parts labels that share a drawn cell", async () => {
    const [table] = await blocksOf(({ text, lines, line, rows }) => {
      for (const y of [185, 205, 240, 260]) line(50, y, 400, y);
      for (const x of [50, 200, 400]) line(x, 185, x, 260);
      line(300, 205, 300, 260);
      rows([["Cabin", "Weekday", "Sunday"]], XS, 199);
      lines(["Two berths with", "a window"], 60, 219);
      text("40", 220, 226);
      rows([["Seat", "9", "11"]], XS, 254);
    });
    expect(gridOf(table)).toEqual([
      ["Cabin", "Weekday", "Sunday"],
      ["Two berths with a window", "40"],
      ["Seat", "9", "11"],
    ]);
  });

  it.each([
    [
      "under its header again",
      [FERRIES[0], ["Reef", "5.00", "2.50", "1.00"], ["Bay", "7.00", "3.50", "1.00"]],
    ],
    ["with one row", [["Reef", "5.00", "2.50", "1.00"]]],
    [
      "with an empty column",
      [
        ["Reef", "5.00", "", "1.00"],
        ["Bay", "7.00", "", "1.00"],
        ["Cove", "9.00", "", "1.00"],
      ],
    ],
  ])("goes on over a page %s", async (_, rest) => {
    const blocks = await blocksOf(
      (pen) => pen.rows(FERRIES, XS, 640),
      (pen) => pen.rows(rest, XS, 140),
    );
    expect(blocks.map(gridOf)).toEqual([[...FERRIES, ...rest.filter((row) => row !== FERRIES[0])]]);
    expect(blocks[0].cells.at(-1).box.page).toBe(2);
  });

  it("has no dots on its labels, however short their leader", async () => {
    const leaders = ["", " . . . . . . . .", " . . . . . . . .", ". ."];
    const rows = FERRIES.map((row, at) => row.with(0, row[0] + leaders[at]));
    expect((await blocksOf((pen) => pen.rows(rows, XS, 200))).map(gridOf)).toEqual([FERRIES]);
  });

  it("is not made of a chart's axis", async () => {
    const axis = [
      ["400", "", "8"],
      ["300", "Tickets", "6"],
      ["200", "", "4"],
      ["100", "", "2"],
    ];
    const blocks = await blocksOf((pen) => pen.rows(axis, XS, 200));
    expect(blocks.map(({ kind }) => kind)).not.toContain("table");
  });
});

describe("a sentence", () => {
  const page = (number, lines, y) => (pen) => {
    pen.text("Ferry rules, third edition", 60, 40);
    pen.lines(lines, 60, y);
    pen.text(`Page ${number} of 2`, 270, 770);
  };

  it("runs over a page, without the header and the footer", async () => {
    const [block, ...others] = await blocksOf(
      page(1, ["A passenger who misses the last boat may use the"], 700),
      page(2, ["same ticket on the next morning."], 100),
    );
    expect(others).toEqual([]);
    expect(block.text).toBe(
      "A passenger who misses the last boat may use the same ticket on the next morning.",
    );
    expect(block.lines.map(({ box }) => box.page)).toEqual([1, 2]);
  });

  it("leaves out the numbers of every fifth line, on a short page", async () => {
    const line = "and the tide then turns at the bar";
    const rows = Array.from({ length: 11 }, (_, at) => [at % 5 === 4 ? `${at + 1}` : "", line]);
    expect((await textsOf((pen) => pen.rows(rows, [30, 70], 200))).join()).not.toMatch(/\d/);
  });

  it("leaves out line numbers", async () => {
    const lines = [
      "The master may refuse to sail",
      "when the wind is above force",
      "eight, and must then tell the",
      "harbour office within the hour.",
    ];
    const rows = lines.map((line, at) => [String(at + 1), line]);
    expect(await textsOf((pen) => pen.rows(rows, [30, 70], 200))).toEqual([lines.join(" ")]);
  });

  it("stays in its column when the gap is as narrow as a wide space", async () => {
    const left = Array.from({ length: 6 }, () => "the boats wait here at night.");
    const right = Array.from({ length: 6 }, () => "and the crew sleep on board");
    const texts = await textsOf(({ lines, widthOf }) => {
      lines(left, 60, 200);
      lines(right, 70 + widthOf(left[0]), 200);
    });
    expect(texts.join(" ")).toBe([...left, ...right].join(" "));
  });

  it("keeps the hyphen between two words, and an address whole", async () => {
    const lines = [
      "Each harbour has a pilot, and each harbour-",
      "pilot is listed at https://ferry.",
      "example/pilots for all to see.",
    ];
    expect(await textsOf((pen) => pen.lines(lines, 60, 200))).toEqual([
      "Each harbour has a pilot, and each harbour-pilot is listed at https://ferry.example/pilots for all to see.",
    ]);
  });

  it("is apart from its heading and its clause number", async () => {
    const blocks = await blocksOf(({ text, rows }) => {
      text("4. Refunds", 60, 200, { bold: true, size: 13 });
      rows([["4.1", "A ticket is refunded if the boat does not sail."]], [60, 90], 220);
    });
    expect(blocks).toMatchObject([
      { kind: "heading", number: "4.", text: "Refunds" },
      { kind: "paragraph", number: "4.1", text: "A ticket is refunded if the boat does not sail." },
    ]);
  });

  it.each([
    [0, { x: 0.1, y: 0.24 }],
    [90, { x: 0.75, y: 0.1 }],
  ])(
    "has its box where a viewer shows it, on a page turned by %i degrees",
    async (rotation, { x, y }) => {
      const { lines } = await read(
        "pdf",
        printed([(pen) => pen.text("Dogs go free.", 60, 200)], { rotation }),
      );
      expect(lines).toMatchObject([
        { box: { page: 1, x: expect.closeTo(x, 2), y: expect.closeTo(y, 2) } },
      ]);
    },
  );
});

const tickBoxes = ({ text, square, line }, y) => {
  text("Is a vehicle carried?", 20, y);
  for (const [x, label] of [
    [150, "Yes"],
    [210, "No"],
  ]) {
    square(x, y + 1);
    text(label, x + 14, y);
  }
  line(210, y + 1, 219, y - 8);
  line(210, y - 8, 219, y + 1);
};

const struckOut = ({ text, line, widthOf }, y) => {
  text("Refunds take seventeen eleven days.", 20, y);
  line(20 + widthOf("Refunds take "), y - 3, 20 + widthOf("Refunds take seventeen"), y - 3);
  line(20, y + 2, 20 + widthOf("Refunds"), y + 2);
};

describe("what the eye sees", () => {
  it("joins a field to the label that is over it", async () => {
    const texts = await textsOf(({ text, form, page, at }) => {
      for (const [label, value, x] of [
        ["Home port", "Oban", 20],
        ["Crew", "14", 300],
      ]) {
        text(label, x, 200);
        const field = form.createTextField(label);
        field.setText(value);
        field.addToPage(page, { ...at(x, 222), width: 120, height: 16 });
      }
    });
    expect(texts.join(" ")).toMatch(/Home port: Oban.*Crew: 14/s);
  });

  it("includes the values of fields, and boxes as they are ticked", async () => {
    const texts = await textsOf((pen) => {
      const { text, form, page, at } = pen;
      text("Vessel:", 20, 200);
      const field = form.createTextField("vessel");
      field.setText("Marigold");
      field.addToPage(page, { ...at(70, 204), width: 120, height: 16 });
      text("Insured", 40, 240);
      const box = form.createCheckBox("insured");
      box.addToPage(page, { ...at(20, 241), width: 10, height: 10 });
      box.check();
      tickBoxes(pen, 280);
    });
    expect(texts).toEqual(["Vessel: Marigold", "☒ Insured", "Is a vehicle carried? ☐ Yes ☒ No"]);
  });

  it("leaves out what is struck out or white on white, but not what is underlined", async () => {
    const texts = await textsOf((pen) => {
      struckOut(pen, 200);
      pen.text("Nothing is ever refunded.", 20, 300, { grey: 1 });
    });
    expect(texts).toEqual(["Refunds take eleven days."]);
  });
});

describe("OCR", { timeout: 60_000 }, () => {
  const ENGLISH = "The last boat leaves the harbour at nine.";
  const SPANISH = "El último barco de la mañana sale del puerto a las diez.";
  const small = (draw, height = 120) => printed([draw], { size: [320, height] });
  const notice = () => small((pen) => pen.lines([ENGLISH, SPANISH], 20, 50));

  it.each([
    ["slanted", { turn: 2 }],
    ["upside down", { turn: 180 }],
    ["half in shade", { tone: (grey, across) => grey * (0.4 + 0.6 * across) }],
    ["light on dark", { tone: (grey) => 255 - grey * 0.9 }],
  ])("reads both languages in a picture that is %s", async (_, flaw) => {
    const { status, text } = await read("image", scanOf(await notice(), flaw));
    expect([status, text.replace(/\s+/g, " ")]).toEqual(["read", `${ENGLISH} ${SPANISH}`]);
  });

  it("reads a table, boxes and a correction", async () => {
    const page = await small((pen) => {
      pen.rows(FERRIES, [20, 110, 180, 250], 30);
      tickBoxes(pen, 140);
      struckOut(pen, 170);
    }, 200);
    const { text } = await read("image", scanOf(page));
    expect(text).toContain("| Route: Lighthouse | Adult: 8.00 | Bicycle: 1.50 |");
    expect(text).toContain("Adult: 1,021.00");
    expect(text).toContain("☐ Yes ☒ No");
    expect(text).toContain("Refunds take eleven days.");
  });

  it("marks only the scanned page of a PDF, and reports progress", async () => {
    const scan = await scanOf(await small((pen) => pen.text(ENGLISH, 20, 50)));
    const pages = [(pen) => pen.text("Timetable follows.", 20, 50), (pen) => pen.picture(scan)];
    const steps = [];
    const { blocks } = await pdfReading(await printed(pages, { size: [320, 120] }), (done) =>
      steps.push(done),
    );
    expect(blocks.map(({ page, ocr, text }) => [page, ocr, text])).toEqual([
      [1, undefined, "Timetable follows."],
      [2, true, ENGLISH],
    ]);
    expect(steps).toEqual([1, 2]);
  });

  it("reports a picture of which much could not be read", async () => {
    const page = await small(({ text }) => {
      text(ENGLISH, 20, 30);
      text(SPANISH, 20, 45);
      for (let y = 60; y < 110; y += 15) {
        text("Nobody can read this line", 20, y);
        text("as it was printed twice", 22, y + 1);
      }
    });
    expect(await read("image", scanOf(page))).toMatchObject({
      status: "partial",
      reason: expect.stringContaining("could not read it well"),
    });
  });

  it.each([
    ["is blank", async () => scanOf(await small(() => {})), /no text/],
    ["is cut short", async () => (await scanOf(await notice())).subarray(0, 900), /cut short/],
    ["is no picture", async () => Buffer.from("words"), /not really PNG or JPEG/],
    [
      "is too large",
      async () => (await scanOf(await notice())).fill(1, 17, 18).fill(1, 21, 22),
      /limit of 50 million/,
    ],
  ])("says why it cannot read a file that %s", async (_, make, reason) => {
    expect(await read("image", make())).toMatchObject({
      status: "unread",
      reason: expect.stringMatching(reason),
    });
  });
});
