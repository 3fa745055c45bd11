import { expect, it } from "vitest";
import { claimMeasures } from "./claim-measures.ts";

const rows = (count, label, verdict, checks = ["entailment"], uncertain = false) =>
  Array.from({ length: count }, () => ({ label, verdict, checks, uncertain }));

it("weighs both classes alike, and counts what was not checked as stopped", () => {
  const measures = claimMeasures([
    ...rows(3, "supported", "supported"),
    ...rows(1, "supported", "not_checked", [], true),
    ...rows(4, "contradicted", "contradicted", ["numbers"]),
    ...rows(1, "contradicted", "supported", ["entailment"], true),
    ...rows(11, "unsupported", "partial", ["entailment", "judge"]),
  ]);
  expect(measures).toMatchObject({
    balancedAccuracy: Number(((3 / 4 + 15 / 16) / 2).toFixed(4)),
    precision: 0.75,
    recall: 0.75,
    contradictionsPassed: 0.2,
    decidedByRules: 0.2,
    decidedByJudge: 0.55,
    rightByModel: 0.75,
    uncertain: 0.1,
    rightWhenSure: 1,
    notChecked: 1,
  });
});

it("narrows the interval as a set grows, and gives no figure without both classes", () => {
  const perfect = (n) => [
    ...rows(n, "supported", "supported"),
    ...rows(n, "unsupported", "partial"),
  ];
  expect(claimMeasures(perfect(5)).interval95[0]).toBeLessThan(0.7);
  expect(claimMeasures(perfect(500)).interval95[0]).toBeGreaterThan(0.99);
  expect(claimMeasures(rows(5, "supported", "supported"))).toMatchObject({
    balancedAccuracy: null,
    contradictionsPassed: null,
  });
});
