import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { claimsOfReport, claimsOfText, withFaults } from "./index.ts";

const KEPT = "Invoices are kept for seven years";
const split = (text, more) => claimsOfText({ id: "t", text, source: "Nothing.", ...more });
const claimsIn = (text) => split(text).map(({ claim }) => claim);
const placesIn = (text) =>
  split(text).map(({ start, end }) => Array.from(text).slice(start, end).join(""));
const citedIn = (text) =>
  claimsOfReport(text).map(({ claim, targets }) => [
    claim,
    ...targets.map((target) => target.address ?? target.broken),
  ]);

describe("a text whose sources are given", () => {
  it.each([
    "Certainly! Here's a digest of the memo in 40 words:",
    "Here is my summary, in under 90 words.",
    "I'm sorry, but I cannot answer that from the excerpts.",
    "The supplied documents don't say who signs.",
    "The deadline is not specified in source 2.",
    "Hope that helps! Just let me know about anything else.",
    "## Retention\n\n**Key points**\n\nWhat about logs?\n\n(Word count: 52)",
    "¡Claro! Aquí tienes un resumen de 50 palabras:",
    "Los documentos proporcionados no mencionan el plazo. Espero que te sirva.",
  ])("finds no claim in %j", (text) => {
    expect(claimsIn(text)).toEqual([]);
  });

  it.each([
    `Based on the supplied excerpts, invoices are kept for seven years.`,
    `Document 2 also notes that invoices are kept for seven years.`,
    `${KEPT} (see sources 1 and 3).`,
    `${KEPT} [2].`,
    `[1] ${KEPT}.`,
    `[cite_start]${KEPT}[cite: 1, 2].`,
    `Here is the answer:\n\n    ${KEPT}.`,
    `<div>\n${KEPT}.\n</div>`,
    `${KEPT}.\n---`,
    `• ${KEPT}.`,
    `\`\`\`markdown\n${KEPT}.\n\`\`\``,
    `Step 2: ${KEPT}.`,
    "Invoices are kept for\nseven years.",
  ])("finds the claim in %j", (text) => {
    expect(claimsIn(text)).toEqual([`${KEPT}.`]);
  });

  it.each([
    "The contract does not include parking.",
    "The sources do not name a date, but the fee doubled in May.",
    "Thanks to the merger, staff doubled.",
    "Consider a second opinion.",
    "Pay at https://example.org/pay before noon.",
    "Sales fell.",
    "Press <Enter> twice.",
    "Here is the catch: nobody is insured.",
    "Tenants cannot provide their own locks.",
  ])("checks %j", (text) => {
    expect(claimsIn(text)).toEqual([text]);
  });

  it("takes bold words for a title only if something follows them", () => {
    expect(claimsIn("**Capital**\n\n**Lisbon**")).toEqual(["Lisbon"]);
  });

  it("reads lines, short items and rows as claims, each in its own place", () => {
    const text =
      "🙂 Sure!\r\nPrice: 20 euros\r\nWeight: 3 kg\r\n\r\nThe kit has:\r\n1. **Rope**\r\n2. A map that shows every hut.\r\n\r\n| Hut | Beds |\r\n|-|-|\r\n| North | 12 |";
    expect(claimsIn(text.replace("🙂 ", ""))).toEqual([
      "Price: 20 euros",
      "Weight: 3 kg",
      "The kit has: Rope",
      "A map that shows every hut.",
      "Hut: North; Beds: 12",
    ]);
    expect(placesIn(text)).toEqual([
      "Price: 20 euros",
      "Weight: 3 kg",
      "**Rope**",
      "A map that shows every hut.",
      "North | 12",
    ]);
  });

  it("places every sentence exactly, whatever stands around it", () => {
    const sentence = fc.constantFrom(`${KEPT}.`, "The **café** 🙂 opens at 9 [1].", "Ana won 40%.");
    const gap = fc.constantFrom(" ", "\n", "\r\n\r\n", "\n\n- ", "\n\n7. ", "\n\n# 𝒜 title\n\n");
    const property = fc.property(fc.array(fc.tuple(gap, sentence)), (parts) => {
      expect(placesIn(parts.flat().join(""))).toEqual(parts.map(([, one]) => one));
    });
    fc.assert(property, { seed: 1 });
  });

  it("gives a claim its context, and the likeliest of many sources", () => {
    const source = [
      ...Array.from({ length: 20 }, (_, n) => `Room ${n} is blue.`),
      "Drills are yearly.",
    ];
    const [, second] = split("Staff do a drill. The drills are yearly.", {
      source,
      question: "When?",
    });
    expect(second).toMatchObject({ id: "t#2", before: "Staff do a drill.", question: "When?" });
    expect(second.evidence).toHaveLength(8);
    expect(second.evidence.at(-1)).toEqual({ source: "source 21", text: "Drills are yearly." });
  });

  it("points to the words that the critic names, or that no source has", () => {
    const text = "🙂 In 2020 the firm paid **$1,500** to Ruiz for 5 desks.";
    const [claim] = split(text, { source: "In 2020 it paid for five desks." });
    const faults = (verdict, reason) =>
      withFaults({ verdict, reason }, claim, Array.from(text)).faults;
    expect(faults("unsupported", "No.").map(({ words }) => words)).toEqual(["$1,500", "Ruiz"]);
    expect(faults("contradicted", "The claim says 5 desks, but the source says 6.")).toEqual([
      { words: "5 desks", start: 47, end: 54 },
    ]);
    expect(faults("not_checked", "No model.")).toBeUndefined();
  });
});

describe("a report's citations", () => {
  const WORKS =
    "\n\n## References\n\nLee, A., & Ruiz, B. (2021). *Records*. [a](a.md)\n\n" +
    "Ruiz, B. (2021). Notes.\nhttps://example.org/n\n\n- World Paper Council. 2019a. Rules, c.pdf\n";

  it.each([
    [`${KEPT} (Lee & Ruiz, 2021).`, ["a.md"]],
    [`${KEPT} (Lee et al. 2021, p. 4; WPC, 2019a).`, ["a.md", "c.pdf"]],
    [`${KEPT} (Ruiz,\n2021).`, ["https://example.org/n"]],
    ["Lee and Ruiz (2021) found that invoices are kept for seven years.", ["a.md"]],
    ["According to Lee (2021), invoices are kept for seven years.", ["a.md"]],
    [`${KEPT} (Lee, 1999).`, ["The report has no reference Lee, 1999."]],
  ])("reads %j", (text, sources) => {
    expect(citedIn(text + WORKS)).toEqual([[`${KEPT}.`, ...sources]]);
  });

  it("takes no date or event for a citation", () => {
    const text = "The rule changed (March, 2021) before the games (Paris 2024).";
    expect(citedIn(text + WORKS)).toEqual([[text]]);
  });

  it("lets a paragraph's last marker cover it, but not a link on some words", () => {
    const list = "\n\n[1] a.md\n[2] b.md";
    expect(citedIn(`Let's begin. The office has a gym. ${KEPT} [1].${list}`)).toEqual([
      ["The office has a gym.", "a.md"],
      [`${KEPT}.`, "a.md"],
    ]);
    expect(citedIn(`The office has a gym. It is free [1]. ${KEPT}. [2]${list}`)[0]).toEqual([
      "The office has a gym.",
      "a.md",
      "b.md",
    ]);
    const linked = "The office has a gym. Invoices are kept for [seven years](a.md).";
    expect(citedIn(linked)[0]).toEqual(["The office has a gym."]);
  });
});
