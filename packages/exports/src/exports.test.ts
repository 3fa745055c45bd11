import { createHash } from "node:crypto";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { parseHTML } from "linkedom";
import MarkdownIt from "markdown-it";
import footnotes from "markdown-it-footnote";
import { describe, expect, it } from "vitest";
import { citations, Verdict } from "#contracts";
import { exportResults, inChecklistOrder, verifyBundle } from "./index.ts";

const SEEDED = { seed: 5, numRuns: 60 };

const AWKWARD = [
  "[1] [2] [99] [^1] [^7] [^1]: ^[note] [ ] ^ 3 \\ ! ` ``` * __ # - + 1.".split(" "),
  "> | $ & &lt; : = @ ; , ' ( )".split(" "),
  ["\n", "\r\n", "\n\n    ", " ", "\t", "\0", "\u202E", "\u0085", '"', "😀", "ñ", "word"],
  ["<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "</title>", "<!--", "=1+1"],
  ['<a class="marker" href="#ref-9">', "[x](javascript:alert(1))", "![](http://localhost/x)"],
].flat();
const awkward = fc.string({ unit: fc.constantFrom(...AWKWARD), minLength: 1, maxLength: 6 });
const few = (one, maxLength = 3, minLength = 0) => fc.array(one, { minLength, maxLength });
const hashOf = (text) => `sha256:${createHash("sha256").update(text).digest("hex")}`;

const texts = new Map();
function quoting(source, before, quote, after = "") {
  const text = before + quote + after;
  texts.set(hashOf(text), text);
  const start = [...before].length;
  return { source, snapshot: hashOf(text), quote, start, end: start + [...quote].length };
}
const archive = { traceOf: async () => [], textOf: async (snapshot) => texts.get(snapshot) };

const resultWith = (fields) => ({
  id: "run",
  question: "How long?",
  mode: "extractive",
  status: "complete",
  answer: "No answer.",
  findings: [],
  rejected: [],
  gaps: [],
  confidence: { level: "low", reason: "" },
  cost: { usd: 0.0125, modelCalls: 0, toolCalls: 0 },
  models: [],
  prompts: [],
  ...fields,
});
const passing = (claim, ...evidence) => ({
  claim,
  evidence,
  verdict: "supported",
  reason: "",
  checks: [],
});

const anyResults = few(
  fc.tuple(awkward, awkward, awkward, awkward).map((parts) => quoting(...parts)),
  6,
  1,
).chain((pool) => {
  const evidence = fc.constantFrom(...pool);
  const finding = (verdict) =>
    fc.record(
      {
        id: awkward,
        claim: awkward,
        evidence: few(evidence, 3, 1),
        verdict,
        reason: awkward,
        span: evidence,
        reviewed: fc.record({
          by: awkward,
          at: fc.constant("2025-01-02T00:00:00Z"),
          criticVerdict: fc.constant("partial"),
        }),
      },
      { requiredKeys: ["id", "claim", "evidence", "verdict", "reason"] },
    );
  const anyFinding = finding(fc.constantFrom(...Verdict.options));
  const dated = fc.tuple(evidence, awkward).map(([one, date]) => ({ ...one, date }));
  const result = fc.record({
    ref: awkward,
    question: awkward,
    answer: awkward,
    findings: few(finding(fc.constant("supported"))),
    rejected: few(anyFinding),
    claims: fc.oneof(
      { arbitrary: fc.constant(undefined), weight: 3 },
      { arbitrary: few(anyFinding, 3, 1), weight: 1 },
    ),
    conflicts: few(
      fc.record({ claim: awkward, reason: awkward, evidence: dated, against: dated }),
      1,
    ),
    gaps: few(fc.record({ source: awkward, reason: awkward }), 2),
    plan: few(fc.record({ question: awkward, reason: awkward, status: fc.constant("failed") }), 1),
  });
  return few(result.map(resultWith), 3, 1);
});

const exported = (results, format, options = {}) =>
  exportResults(results, { format, language: "en", semicolons: false, ...options }, archive);
const numbers = (text, pattern) => [...text.matchAll(pattern)].map(([, number]) => Number(number));
const distinct = (values) => [...new Set(values)].sort((a, b) => a - b);
const tagsOf = (document) => new Set([...document.querySelectorAll("*")].map((e) => e.localName));
const markdown = new MarkdownIt({ html: true }).use(footnotes);
const rowsOf = (csv, options) => parse(csv, { bom: true, columns: true, ...options });

describe("whatever claims, quotes and names hold, markers and references match both ways", () => {
  it("in Markdown, which gains no markup", () =>
    fc.assert(
      fc.asyncProperty(anyResults, async (results) => {
        const text = await exported(results, "markdown");
        const env = {};
        const { document } = parseHTML(`<body>${markdown.render(text, env)}</body>`);
        const defined = numbers(text, /^\[\^(\d+)\]:/gm);
        // The parser lists a footnote only when it has met both a marker and a definition.
        expect(distinct((env.footnotes?.list ?? []).map(({ label }) => Number(label)))).toEqual(
          defined,
        );
        expect(document.querySelectorAll(".footnote-ref").length).toBe(
          numbers(text, /\[\^(\d+)\]/g).length - defined.length,
        );
        const own = "body h1 h2 h3 p ul ol li strong code sup a hr section".split(" ");
        expect(own).toEqual(expect.arrayContaining([...tagsOf(document)]));
        for (const { href } of document.querySelectorAll("a")) expect(href).toMatch(/^#fn/);
      }),
      SEEDED,
    ));

  it("in HTML, which gains no markup", () =>
    fc.assert(
      fc.asyncProperty(anyResults, async (results) => {
        const { document } = parseHTML(await exported(results, "html"));
        const markers = [...document.querySelectorAll(".marker")];
        const references = [...document.querySelectorAll("ol > li")].map(({ id }) => `#${id}`);
        expect([...new Set(markers.map(({ href }) => href))]).toEqual(references);
        for (const { href, textContent } of markers) expect(textContent).toBe(`[${href.slice(5)}]`);
        const own =
          "html head meta title style body article h1 h2 h3 p a b q br small code ul ol li dl dt dd table tr th td";
        expect(own.split(" ")).toEqual(expect.arrayContaining([...tagsOf(document)]));
      }),
      SEEDED,
    ));

  it("in each row of CSV, where no cell is a formula under either separator", () =>
    fc.assert(
      fc.asyncProperty(anyResults, fc.boolean(), async (results, semicolons) => {
        const csv = await exported(results, "csv", { semicolons });
        for (const row of rowsOf(csv, { delimiter: semicolons ? ";" : "," })) {
          const { References, Question: _, Ref: __, ...rest } = row;
          expect(distinct(numbers(Object.values(rest).join("\n"), /\[(\d+)\]/g))).toEqual(
            numbers(References, /^\[(\d+)\]/gm),
          );
          for (const cell of Object.values(row)) expect(cell).not.toMatch(/^\s*[=+\-@]/);
        }
        for (const piece of csv.split(/[,;\n]/)) expect(piece).not.toMatch(/^"*[=+\-@]/);
      }),
      SEEDED,
    ));

  it("in a bundle, which has each quoted source, and fails once any character of one changes", () =>
    fc.assert(
      fc.asyncProperty(anyResults, fc.nat(), async (results, pick) => {
        const bundle = JSON.parse(await exported(results, "bundle"));
        expect(verifyBundle(bundle).problems).toEqual([]);
        const cited = JSON.stringify(bundle.runs).match(/sha256:\w{64}/g) ?? [];
        expect(bundle.sources.map(({ text }) => hashOf(text)).sort()).toEqual(
          [...new Set(cited)].sort(),
        );

        const source = bundle.sources[pick % bundle.sources.length];
        fc.pre(source !== undefined);
        source.text = [...source.text].with(pick % [...source.text].length, "§").join("");
        expect(verifyBundle(bundle).problems[0]).toMatchObject({ kind: "hash" });
      }),
      SEEDED,
    ));
});

const inCell = {
  ...quoting("fees.png", "", "| Pool | Adult: 14 |"),
  section: ["<b>Fees", "2.1"],
  ocr: true,
  cell: { value: "14", rowHeaders: ["Pool"], columnHeaders: ["Adult"], caption: "In euros" },
};

it.each(["markdown", "html", "csv"])(
  "shows a quote's section, cell and OCR in %s",
  async (format) => {
    const results = [resultWith({ findings: [passing("It costs 14.", inCell)] })];
    const content = await exportResults(results, { format, language: "en" }, archive);
    expect(content.replaceAll("\\", "")).toContain(
      "Fees › 2.1, In euros, read by OCR, cell Pool × Adult: 14",
    );
    // Only a spreadsheet takes markup for text.
    expect(/(?<!\\)<b>/.test(content)).toBe(format === "csv");
  },
);

const seven = { ...quoting("policy.pdf", "😀 Cover\n\f\n", "Kept for seven years."), page: 2 };
const five = quoting("old.md", "", "Kept for five years.");
const ANSWERED = resultWith({
  findings: [passing("Seven years.", seven), passing("Or five.", five, seven)],
});

it("numbers references as the result's own answer does", async () => {
  const [{ Answer, References }] = rowsOf(await exported([ANSWERED], "csv"));
  expect(Answer).toBe("Seven years. [1]\nOr five. [2][1]");
  expect(References.split("\n").map((line) => /“(.*)”/.exec(line)[1])).toEqual(
    citations(ANSWERED.findings).quotes.map(({ quote }) => quote),
  );
});

it("shows any text as it was written, once Markdown is rendered", () =>
  fc.assert(
    fc.asyncProperty(awkward, async (quote) => {
      fc.pre(!/[\0\u202E\u0085]/.test(quote));
      const result = resultWith({ findings: [passing("It is.", quoting("a", "", quote))] });
      const { document } = parseHTML(
        `<body>${markdown.render(await exported([result], "markdown"))}</body>`,
      );
      expect(document.querySelector(".footnote-item").textContent).toContain(
        `“${quote.replace(/\s+/g, " ").trim()}”`,
      );
    }),
    SEEDED,
  ));

it.each(["markdown", "html", "csv"])(
  "shows both sides of a conflict with dates in %s",
  async (format) => {
    const against = { ...five, date: "2019" };
    const conflicts = [{ claim: "Seven years.", reason: "Differ.", evidence: seven, against }];
    const reused = { from: "earlier", finishedAt: "2025-03-04T00:00:00Z" };
    const text = await exported([{ ...ANSWERED, conflicts, reused }], format, { language: "es" });
    expect(text).toContain("policy.pdf (sin fecha): “Kept for seven years.”");
    expect(text).toContain("old.md (2019): “Kept for five years.”");
    expect(text).toContain("earlier");
  },
);

it.each(["markdown", "html", "csv"])(
  "names the collection, and gives reasons in Spanish, in %s",
  async (format) => {
    const retrieval = { collections: ["x--Pol_6l_ticas-RRHH"] };
    const gaps = [{ reason: "The run was cancelled." }];
    const text = await exported([{ ...ANSWERED, retrieval, gaps }], format, { language: "es" });
    expect(text).toMatch(/Colección.*Políticas RRHH/s);
    expect(text).toContain("La ejecución se canceló.");
  },
);

it("keeps every reference of the longest result within a cell of Excel", async () => {
  const findings = Array.from({ length: 36 }, (_, n) =>
    passing("Yes.", quoting("a", `${n}`.repeat(n), '"'.repeat(1_500))),
  );
  const [{ References }] = rowsOf(await exported([resultWith({ findings })], "csv"));
  expect(References.length).toBeLessThan(32_767);
  expect(References.split("\n")).toHaveLength(36);
});

describe("verify", () => {
  const kindsIn = async (result, alter = () => {}) => {
    const bundle = JSON.parse(await exported([result], "bundle"));
    alter(bundle);
    return verifyBundle(bundle).problems.map(({ kind }) => kind);
  };
  const quotingOnly = (evidence) => resultWith({ findings: [passing("It is.", evidence)] });

  it("names what is wrong", async () => {
    expect(await kindsIn(ANSWERED)).toEqual([]);
    expect(await kindsIn(ANSWERED, (b) => (b.runs[0].result.findings[0].claim = "Six."))).toEqual([
      "digest",
    ]);
    expect(await kindsIn(ANSWERED, (b) => b.sources.pop())).toEqual(["sources", "missing"]);
    const planted = { snapshot: hashOf("New."), text: "New." };
    expect(await kindsIn(ANSWERED, (b) => b.sources.push(planted))).toEqual(["sources"]);
    expect(await kindsIn(quotingOnly({ ...five, end: five.end + 9 }))).toEqual(["quote"]);
    expect(await kindsIn(quotingOnly({ ...seven, page: 1 }))).toEqual(["page"]);
    const turned = quoting("a.pdf", "It starts here. ", "And goes on.", "\f\n\nMore.");
    expect(await kindsIn(quotingOnly({ ...turned, page: 2 }))).toEqual([]);
    expect(await kindsIn(quotingOnly({ ...turned, page: 3 }))).toEqual(["page"]);
    const misread = { ...inCell, cell: { ...inCell.cell, value: "41" } };
    expect(await kindsIn(quotingOnly(inCell))).toEqual([]);
    expect(await kindsIn(quotingOnly(misread))).toEqual(["cell"]);
    expect(await kindsIn(quotingOnly({ ...five, quote: "Kept for nine years." }))).toEqual([
      "quote",
    ]);
    expect(await kindsIn(quotingOnly({ ...five, snapshot: hashOf("?"), supplied: true }))).toEqual([
      "missing",
    ]);
  });

  it.each([
    ["answer", (result) => (result.answer = "Six.")],
    ["offset", (result) => result.findings[0].evidence[0].start++],
    ["page", (result) => delete result.findings[0].evidence[0].page],
    ["source name", (result) => (result.findings[0].evidence[0].source = "law.pdf")],
    ["verdict", (result) => (result.findings[0].verdict = "not_checked")],
  ])("fails on a changed %s", async (_, alter) => {
    expect(await kindsIn(ANSWERED, ({ runs }) => alter(runs[0].result))).toContain("digest");
  });

  it("does not look for a quote that the critic found to be invented", async () => {
    const invented = {
      ...passing("No.", { ...five, quote: "Never." }),
      verdict: "fabricated_quote",
    };
    const bundle = JSON.parse(await exported([resultWith({ rejected: [invented] })], "bundle"));
    expect(verifyBundle(bundle)).toMatchObject({ ok: true, quotes: 0, skipped: 1 });
    expect(verifyBundle({ ...bundle, sources: [] }).problems).toMatchObject([{ kind: "sources" }]);
  });
});

it("puts a checklist's runs in the order of its rows", () => {
  const run = (id, acceptedAt) => ({ id, batch: "b", acceptedAt });
  const runs = [run("b-10", "1"), run("b-2", "2"), run("b-1", "3")];
  expect(inChecklistOrder(runs).map(({ id }) => id)).toEqual(["b-1", "b-2", "b-10"]);
});
