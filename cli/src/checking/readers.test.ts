import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { claimsOfReport } from "#claims";
import { scratch } from "../../../test/support/system.ts";
import { batchesOf } from "./batches.ts";
import { readClaims } from "./claims-file.ts";
import { reportInput } from "./input.ts";

const KEPT = "Invoices are kept for seven years";
const REFERENCES =
  "\n\n## References\n\n[1] a.md\n[2]: b.md\n\n[^n]: See [it](c.md).\n\n[it]: d.md\n";
const read = (text) =>
  claimsOfReport(text).map(({ claim, targets }) => [
    claim,
    ...targets.map((target) => target.address ?? target.broken),
  ]);

describe("a report", () => {
  it.each([
    [`${KEPT} [1].`, ["a.md"]],
    [`${KEPT}.[1]`, ["a.md"]],
    [`${KEPT}. [1][2]`, ["a.md", "b.md"]],
    [`${KEPT} [1, 2].`, ["a.md", "b.md"]],
    [`${KEPT} [1–2].`, ["a.md", "b.md"]],
    [`${KEPT} [2, p. 4].`, ["b.md"]],
    [`${KEPT}.<sup>2</sup>`, ["b.md"]],
    [`${KEPT}.[^n]`, ["c.md"]],
    [`${KEPT} [[1]](e.md).`, ["e.md"]],
    [`${KEPT} ([the policy](e.md)).`, ["e.md"]],
    [`${KEPT} (https://example.org/a).`, ["https://example.org/a"]],
    [`${KEPT}. [Our policy](e.md)`, ["e.md"]],
    [`[${KEPT}](e.md).`, ["e.md"]],
    ["Invoices are **kept** for [seven years][it].", ["d.md"]],
    ["Invoices are kept for [seven years][2].", ["b.md"]],
    ["According to [the policy](e.md), invoices are kept for seven years.", ["e.md"]],
    ["However, invoices are kept\nfor seven years [1].", ["a.md"]],
    [`Key findings [1]:\n\n- ${KEPT}.`, ["a.md"]],
    [`${KEPT}.\n\nFuente: [2]`, ["b.md"]],
    [`${KEPT}【2†L1-L4】.`, ["b.md"]],
    [`${KEPT}【4:0†e.md】.`, ["e.md"]],
    [`${KEPT} [Source 1][2].`, ["a.md", "b.md"]],
    [`${KEPT}.²`, ["b.md"]],
    [`${KEPT} (Source: e.md).`, ["e.md"]],
    [`${KEPT} [1](my e.md).`, ["my e.md"]],
    [`- [1] ${KEPT}.`, ["a.md"]],
    ["Invoices are kept for ~~five~~ seven years [1].", ["a.md"]],
    [`${KEPT} [7].`, ["The report has no reference [7]."]],
    [`${KEPT}.`, []],
  ])("reads %j", (text, sources) => {
    expect(read(text + REFERENCES)).toEqual([[`${KEPT}.`, ...sources]]);
  });

  it.each([
    ["## Fuentes\n\n1. Política de 2025, docs/a.pdf, p. 3", "docs/a.pdf"],
    ["**Sources:**\n- [1] [Policy](<my a.md>)", "my a.md"],
    ["[1] Smith, J. (2020). Records. https://example.org/r.", "https://example.org/r"],
    ['[1] my notes.md (characters 1–9)\n    "See https://example.org"', "my notes.md"],
    ["---\n\n1. [Policy](a.md)", "a.md"],
    ["## Key sources\n\n2. b.md\n1. Policy — docs/my a.md", "docs/my a.md"],
    ["[1] Records\nhttps://example.org/r", "https://example.org/r"],
    ["[1] a.md\n[1] b.md", "The report has two references [1]."],
  ])("finds the source in %j", (list, source) => {
    expect(read(`${KEPT} [1].\n\n${list}`)).toEqual([[`${KEPT}.`, source]]);
  });

  it.each([
    ["For full-time staff, leave is long [1].", "For full-time staff, leave is long."],
    ["For more than a year, sales fell [1].", "For more than a year, sales fell."],
    ["Logs are kept for [5](a.md) years.", "Logs are kept for 5 years."],
    ["Growth was [40%](a.md) last year.", "Growth was 40% last year."],
    ["- [Revenue rose 90%](a.md)", "Revenue rose 90%"],
    ["Logs are kept ([1], but not in Spain).", "Logs are kept (but not in Spain)."],
    ["The room has 5 m<sup>2</sup> [1].", "The room has 5 m²."],
    ["Sales grew 90%, for a reason [1]:\n\n- Prices rose [2].", "Sales grew 90%, for a reason."],
    ["These are false [1]:\n\n- Logs are kept.", "These are false: Logs are kept."],
  ])("loses nothing that %j asserts", (text, claim) => {
    expect(read(text + REFERENCES)[0]).toEqual([claim, "a.md"]);
  });

  it("reads on after a list of sources", () => {
    const text = `Sources:\n\n1. a.md\n\nThen:\n\n1. Invoices are kept for [seven years](b.md).`;
    expect(read(text)).toEqual([[`${KEPT}.`, "b.md"]]);
  });

  it("takes no heading, transition, question, comment or code for a claim", () => {
    const text = [
      "---\ntitle: A review of all our records\n---\n# Records are kept too long",
      "This report summarises our policies. Let's begin with retention. We now turn to travel.",
      "A continuación se detallan los plazos. ¿Qué pasa con el resto de los papeles?",
      "**What the auditors found last year**",
      "See [the policy](a.md) for details.",
      "<!-- The sky is red today.\n\nIt is green as well. -->",
      "```\nThe sky is green [1].\n[1] b.md\n```",
    ];
    expect(read(text.join("\n\n"))).toEqual([]);
  });

  it("keeps a list's introduction and a table's headers with what they govern", () => {
    const list = "Staff must never [1]:\n\n- Shout.\n\n";
    const table =
      "| Record | Years | Source |\n|-|-|-|\n| Invoices | 7 | b.md |\n| Logs | 2 [1] | |";
    expect(read(list + table + REFERENCES)).toEqual([
      ["Staff must never: Shout.", "a.md"],
      ["Record: Invoices; Years: 7", "b.md"],
      ["Record: Logs; Years: 2", "a.md"],
    ]);
  });

  it("finds its quotations, but not terms or titles", () => {
    const text =
      'The "Data Retention Policy" calls "old" ones “safe to burn … after a year,” today [1].\n\n' +
      "> Nothing is kept.\n> — [The policy](a.md)";
    expect(claimsOfReport(text + REFERENCES).map(({ quotes }) => quotes)).toEqual([
      ["safe to burn", "after a year"],
      ["Nothing is kept"],
    ]);
  });

  it("gives each claim the line that it starts on, however the text is wrapped", () => {
    const gaps = fc.array(fc.constantFrom(" ", "\n"), { minLength: 28, maxLength: 28 });
    const words = ["Apples", "Boxes", "Cables", "Desks"].flatMap((subject) =>
      `${subject} are kept for seven years. [1]`.split(" "),
    );
    const property = fc.property(gaps, (between) => {
      const text = `# Title\n\n${words.map((word, at) => word + between[at]).join("")}`;
      const lineOf = (word) => text.slice(0, text.indexOf(word)).split("\n").length;
      expect(claimsOfReport(text + REFERENCES).map((c) => [c.line, c.targets.length])).toEqual(
        ["Apples", "Boxes", "Cables", "Desks"].map((word) => [lineOf(word), 1]),
      );
    });
    fc.assert(property, { seed: 1 });
  });

  it("reads no hidden file through a link, and outside its folder only documents", async () => {
    const links = ["my%20a.md#x", "../b.md", ".env", "alias.md", "../keys.json", "no.md", "r.md"];
    const folder = scratch({
      "in/r.md": links.map((link) => `${KEPT} [1](${link}).`).join("\n"),
      ...Object.fromEntries(["in/my a.md", "b.md", "in/.env", "keys.json"].map((n) => [n, "x"])),
    });
    symlinkSync(join(folder, "in/.env"), join(folder, "in/alias.md"));
    const { rows, files } = await reportInput(join(folder, "in/r.md"), false);
    expect(files).toMatchObject([
      { name: "my a.md", outside: false },
      { name: "../b.md", outside: true },
    ]);
    expect(rows.slice(2).map(({ settled }) => settled.reason)).toEqual(
      ["hidden", "hidden", "only documents", "no such file", "its own source"].map((words) =>
        expect.stringContaining(words),
      ),
    );
  });
});

describe("a file of claims", () => {
  const short = { id: 7, claim: "A.", source: "B." };
  const evidence = [{ source: "b.md", quote: "B", set: "s" }];
  const long = { id: "x", claim: "A.", evidence, quotes: ["A"] };

  it.each([
    `${JSON.stringify(short)}\n\n${JSON.stringify(long)}\n`,
    JSON.stringify([short, long], null, 2),
    JSON.stringify({ claims: [short, long] }),
    JSON.stringify({ status: "complete", findings: [short, long] }),
  ])("reads both shapes of row in %j", (text) => {
    expect(readClaims(text, "c").rows).toMatchObject([{ id: 7, evidence: [{ text: "B." }] }, long]);
  });

  it("keeps the place of a row that it cannot read, and refuses a file of nothing else", () => {
    const { rows } = readClaims(`{"claim": "A\n{"id": "b"}\n${JSON.stringify(short)}`, "c");
    expect(rows.map(({ id, settled }) => [id, settled?.reason])).toEqual([
      ["1", "Invalid line 1 of c: malformed JSON."],
      ["b", "Invalid line 2 of c: claim: must be text."],
      [7, undefined],
    ]);
    expect(() => readClaims("\n", "c")).toThrow("c has no claims.");
    expect(() => readClaims("# Report", "c")).toThrow("leave out --claims");
    expect(() => readClaims('[{"question": "Why?"}]', "c")).toThrow("row 1 of c: claim");
  });

  it("goes out in batches that keep its order", () => {
    const rows = Array.from({ length: 90 }, (_, id) => ({
      id,
      evidence: [{ text: "x".repeat(id < 3 ? 250_000 : 1) }],
    }));
    expect(batchesOf(rows).map(({ length }) => length)).toEqual([2, 40, 40, 8]);
    expect(batchesOf(rows).flat()).toEqual(rows);
  });
});
