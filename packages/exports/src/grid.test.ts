import { parse } from "csv-parse/sync";
import { expect, it } from "vitest";
import { parseQuestions } from "#checklists";
import { exportResults, withChangedSources } from "./index.ts";

const QUESTIONS = ["=1+1 <b>|?", "Is it _x0041_ renewed?"];
const resultOf = (question, document) => ({
  id: "r",
  question,
  document,
  mode: "agent",
  status: "complete",
  answer: "",
  short: { type: "yesno", value: "yes", findings: ["f1"], review: false },
  findings: [
    {
      id: "f1",
      claim: "It is.",
      verdict: "supported",
      evidence: [
        { source: document, snapshot: document, quote: `Says ${document}.`, start: 0, end: 9 },
      ],
    },
  ],
  rejected: [],
  gaps: [],
  models: [],
  confidence: { level: "high", reason: "" },
  cost: { usd: 0 },
});

async function exported(format) {
  const results = await withChangedSources(
    QUESTIONS.flatMap((question) => ["a.md", "b.md"].map((name) => resultOf(question, name))),
    async (quotes) => ({
      standings: quotes.map(({ source }) => ({ state: source === "b.md" ? "changed" : "kept" })),
    }),
  );
  return exportResults(results, { format, language: "en", semicolons: false }, {});
}

it("makes one table of documents and questions, with the evidence and what has changed", async () => {
  const both = (...cells) => [...cells, ...cells];
  expect(parse(await exported("csv"), { bom: true })).toEqual([
    ["Document", `'${QUESTIONS[0]}`, "Evidence", QUESTIONS[1], "Evidence"],
    ["a.md", ...both("Yes", "“Says a.md.” (characters 0–9)")],
    ["b.md", ...both("Yes [source changed]", "“Says b.md.” (characters 0–9)")],
  ]);
  const markdown = await exported("markdown");
  expect(markdown).toContain("| Document | \\=1+1 &lt;b&gt;\\|? |");
  expect(markdown).toContain("| a.md | Yes[^1] | Yes[^3] |");
  const html = await exported("html");
  expect(html).toContain('<td><a href="#run-1">Yes [source changed]</a>');
  expect(html).not.toContain("<b>|");
});

it("writes a workbook whose text reads back as it was", async () => {
  const questions = parseQuestions(Buffer.from(await exported("xlsx")), "grid.xlsx");
  expect(new Set(questions.map(({ question }) => question))).toEqual(new Set(QUESTIONS));
});
