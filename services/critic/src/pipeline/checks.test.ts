import { describe, expect, it } from "vitest";
import { wordingOf } from "../text/wording-of-claim.ts";
import { LocalChecker } from "./local-checker.ts";

/** Its models pass everything, so whatever is stopped was stopped by a rule. */
const sure = async () => ({ large: 8, support: 8, contradiction: 0 });
const credulous = new LocalChecker({}, { askLarge: sure, askBest: sure });
async function outcomeOf(claim, text) {
  const { verdict, checks } = await credulous.check(claim, [{ text }]);
  return `${verdict} by ${checks.at(-1)}`;
}

describe("a figure in a table", () => {
  const text = `Results by route, in millions of euros

| Route | Sales | Profit | Change |
|---|---|---|---|
| Ferries | 1,240 | 310 | (12)% |
| Trams | 860 | 95 | 8% |
`;
  it.each([
    ["The profit of the ferries was 310 million euros.", "supported by cell"],
    ["Ferry sales were about 1.2 billion euros.", "supported by cell"],
    ["Ferries fell 12%.", "supported by cell"],
    ["The profit of the ferries was 1,240 million euros.", "contradicted by cell"],
    ["The profit of the ferries was 95 million euros.", "contradicted by cell"],
    ["Ferries rose 12%.", "contradicted by cell"],
    ["Trams fell 8%.", "contradicted by cell"],
    [
      "The profit of the ferries was 310 million euros, thanks to fares.",
      "supported by entailment",
    ],
    ["Zenith's profit from the ferries was 310 million euros.", "supported by entailment"],
  ])("%j is %s", async (claim, outcome) => {
    expect(await outcomeOf(claim, text)).toBe(outcome);
    expect(await outcomeOf(claim, text.replaceAll("\n", "\r\n"))).toBe(outcome);
  });
});

const KEPT = "Visitor lists are kept for 6 months. Payroll files are kept for 4 years.";

it.each([
  ["Visitor lists are kept for 4 years.", KEPT, "contradicted by subject"],
  ["Payroll files are kept for 48 months.", KEPT, "supported by entailment"],
  [
    "The company has a fire certificate.",
    "We ask suppliers for their fire certificate.",
    "partial by conditions",
  ],
  [
    "Vendors are asked for a fire certificate.",
    "We ask suppliers for their fire certificate.",
    "supported by entailment",
  ],
  ["Orders grew 9%.", "Orders: 412 units, (9)% on last year.", "contradicted by sign"],
  ["Orders grew 9%.", "Orders grew by 34 units (9%).", "supported by entailment"],
  ["All laptops are encrypted.", "Laptops are encrypted where possible.", "partial by conditions"],
  [
    "Laptops get encrypted when feasible.",
    "Laptops are encrypted where possible.",
    "supported by entailment",
  ],
  [
    "The office must publish its minutes.",
    "The office may publish its minutes.",
    "partial by conditions",
  ],
  ["Both day and night shifts get a meal.", "Day shifts get a meal.", "partial by conditions"],
  [
    "All drivers, including temps, take a test.",
    "Permanent drivers take a test.",
    "partial by conditions",
  ],
  [
    "All drivers, including temps, take a test.",
    "Drivers and temps take a test.",
    "supported by entailment",
  ],
  [
    "4. Rinse the filter in cold water.",
    "Open the lid. Rinse the filter in cold water.",
    "supported by verbatim",
  ],
  [
    "According to passage 2, the lid lasts 5 years.",
    "The lid lasts 5 years.",
    "supported by verbatim",
  ],
])("%j, beside %j, is %s", async (claim, text, outcome) => {
  expect(await outcomeOf(claim, text)).toBe(outcome);
});

describe("a claim's context", () => {
  it.each([
    [
      "They renew it in May.",
      { before: "It rains. Club members must hold a card." },
      "Club members renew it in May.",
    ],
    ["It closes at six.", { before: "The pool is heated." }, "The pool closes at six."],
    ["They close at six.", { before: "The pool is heated." }, "They close at six."],
    ["It is wise to book.", { before: "The pool is heated." }, "It is wise to book."],
    ["Six weeks.", { question: "How long is the course?" }, "How long is the course? Six weeks."],
  ])("makes %j, with %j, state %j", (claim, context, statement) => {
    expect(wordingOf(claim, context).statement).toBe(statement);
  });

  it("finds the claim's place, and is never shown to the model as evidence", async () => {
    const premises = [];
    const askLarge = (premise) => (premises.push(premise), sure());
    const filler = "The hall is swept and the bins go out. ".repeat(30);
    const text = `${filler}Lifeguards sit an exam on joining, and then each spring. ${filler}`;
    const context = { before: "Lifeguards sit an exam in the purple room." };
    await new LocalChecker({}, { askLarge, askBest: sure }).check(
      "They do so again later.",
      [{ text }],
      { context },
    );
    expect(premises).toEqual([expect.stringContaining("each spring")]);
    expect(premises[0]).not.toContain("purple");
  });
});
