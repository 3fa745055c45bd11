import { expect, it } from "vitest";
import { isSameAnswer } from "./diff.ts";

const resultOf = ({ claim, quote = claim, start = 0, ...short }) => ({
  findings: claim ? [{ claim, evidence: [{ quote, start }] }] : [],
  rejected: [],
  short: short.type && short,
});
const KEPT = "Logs are kept for 30 days.";
const yes = { type: "yesno", value: "yes" };

it.each([
  [true, { claim: KEPT }, { claim: KEPT, start: 90 }],
  [true, { claim: KEPT }, { claim: "Logs last a month.", quote: KEPT }],
  [true, { claim: KEPT }, { claim: "For 30 days, logs are kept." }],
  [false, { claim: KEPT }, { claim: "Logs are kept for 35 days." }],
  [false, { claim: KEPT }, { claim: "Logs are not kept for 30 days." }],
  [false, { claim: "Fix 5 within 30 days." }, { claim: "Fix 30 within 5 days." }],
  [false, {}, { claim: KEPT }],
  [true, { ...yes, claim: KEPT }, { ...yes, claim: "We retain logs for a month." }],
  [false, { ...yes, claim: KEPT }, { ...yes, value: "no", claim: KEPT }],
  [false, { ...yes, claim: KEPT }, { ...yes, claim: "Most are.", condition: "except on leave" }],
  [false, { ...yes, value: null }, { ...yes, claim: KEPT }],
  [true, { ...yes, value: null }, { ...yes, value: null, suggestion: "yes" }],
  [
    false,
    { type: "number", value: "30 days", claim: KEPT },
    { type: "number", value: "30 months", claim: "Logs are kept for 30 months." },
  ],
])("is %s of %j and %j", (same, before, after) => {
  expect(isSameAnswer(resultOf(before), resultOf(after))).toBe(same);
});
