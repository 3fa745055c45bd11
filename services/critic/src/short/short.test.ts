import { expect, it } from "vitest";
import { suppliedText } from "../claim/source-text.ts";
import { negated } from "./negation.ts";
import { checkShort } from "./short-answer.ts";
import { byThreshold } from "./threshold.ts";

it.each([
  ["Refunds are paid within 14 days.", "Refunds are paid within 30 days.", "no"],
  ["Refunds are paid within 3 days.", "We refund within forty-eight (48) hours.", "yes"],
  ["Refunds are paid in 14 days or less.", "We refund within two weeks.", "yes"],
  ["Lifts are inspected at least annually.", "Lifts are inspected quarterly.", "yes"],
  ["Lifts are inspected every 90 days.", "Lifts are inspected on a quarterly basis.", "yes"],
  ["Lifts are inspected at least monthly.", "Lifts are inspected semi-annually.", "no"],
  ["Receipts are kept for at least one year.", "Receipts are kept for 12 months.", "yes"],
  ["Crews have at least 12 members.", "A crew has a minimum of 8 members.", "no"],
  ["We run Acme 2.1 or higher.", "All tills run Acme 2.4.", "yes"],
  ["Se paga en un plazo de 30 días.", "Se paga en 60 días.", "no"],
  ["Se revisa al menos una vez al año.", "Se revisa trimestralmente.", "yes"],
  ["Receipts are kept for at least one year.", "Receipts are kept for up to 2 years.", undefined],
  ["Refunds are paid within 14 days.", "Cards take 5 days, and cheques 30 days.", undefined],
  ["Lifts are inspected at least annually.", "Lifts are not inspected monthly.", undefined],
  ["Lifts are inspected at least annually.", "Reports are kept for 5 years.", undefined],
])("decides %j from %j", (statement, quote, value) => {
  expect(byThreshold(statement, quote)?.value).toBe(value);
});

it("states a threshold with the source's figure, so that its subject can be checked", () => {
  expect(byThreshold("Refunds are paid within 24 hours.", "It takes 1 business day.")).toEqual({
    value: "yes",
    statement: "Refunds are paid within 1 business day.",
    isClose: true,
  });
});

it.each([
  ["We sell tickets.", "We do not sell tickets."],
  ["Dogs are allowed.", "Dogs are not allowed."],
  ["Guests who are late pay more.", "It is not true that guests who are late pay more."],
])("negates %j", (statement, denial) => expect(negated(statement)).toBe(denial));

function check(draft, { text = "Dogs are allowed, except on the beach.", score = 0.9 } = {}) {
  const verdict = score >= 0.5 ? "supported" : "unsupported";
  const asked = { type: "yesno", value: "yes", statement: "Dogs are allowed.", odds: 5 };
  return checkShort({
    question: "Are dogs allowed?",
    draft: { ...asked, evidence: [{ quote: text }], ...draft },
    citations: [{ of: suppliedText("rules.md", text), quote: { start: 0, end: text.length } }],
    decide: async () => ({ verdict, score, checks: [], reason: "", spans: [] }),
  });
}

it("gives a value with its condition, in the spelling of the caller's choices", async () => {
  expect(await check({ type: "choice", choices: ["Sí", "No", "N/A"] })).toMatchObject({
    value: "Sí",
    condition: "except on the beach",
    doubts: [],
  });
});

it.each([
  ["a low score", {}, { score: 0.1 }],
  ["another subject", { statement: "The beach is open." }, {}],
  ["a figure that is not quoted", { type: "number", value: "2 dogs" }, {}],
  ["none of the choices", { type: "choice", choices: ["Cats", "Birds"] }, {}],
])("leaves only a suggestion, for %s", async (_, draft, source) => {
  const short = await check(draft, source);
  expect(short).toMatchObject({ value: null, suggestion: draft.value ?? "yes" });
  expect(short.doubts).toHaveLength(1);
});
