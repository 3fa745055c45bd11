import { expect, it } from "vitest";
import { confidenceOf } from "./confidence.ts";

const quote = (snapshot, words = `Words of ${snapshot}.`) => ({ snapshot, quote: words });
const passed = (score, ...evidence) => ({
  claim: "A claim.",
  verdict: "supported",
  score,
  evidence,
});
const whole = {
  status: "complete",
  mode: "agent",
  findings: [passed(1, quote("a"))],
  rejected: [],
};

it.each([
  ["high", "a clear pass", {}],
  ["medium", "a narrow pass", { findings: [passed(0.6, quote("a"))] }],
  [
    "high",
    "a narrow pass that two sources bear out",
    { findings: [passed(0.6, quote("a"), quote("b"))] },
  ],
  [
    "medium",
    "a narrow pass on one sentence in two files",
    { findings: [passed(0.6, quote("a", "Same."), quote("b", "Same."))] },
  ],
  ["medium", "a pass beside a rejection", { rejected: [{}] }],
  ["low", "sources that disagree", { conflicts: [{}] }],
  ["low", "part of an answer", { status: "partial" }],
  ["none", "no finding", { findings: [] }],
])("is %s for %s", (level, _, changes) => {
  expect(confidenceOf({ ...whole, ...changes }).level).toBe(level);
});
