import { expect, it } from "vitest";
import { selectFields } from "./from-tables.ts";

const text = "Notice period: 30 days\n\nMinimum notice period: 5 days\n\nDeposit: ____";
const form = { source: "form.pdf", snapshot: "", start: 0, end: text.length, heading: "", text };
const claimsFor = (question) => selectFields(question, [form]).map(({ claim }) => claim);

it("answers with the filled field whose label is just what was asked", () => {
  expect(claimsFor("What is the notice period?")).toEqual(["Notice period: 30 days"]);
  expect(claimsFor("What is the trial period?")).toEqual([]);
  expect(claimsFor("What is the deposit?")).toEqual([]);
});
