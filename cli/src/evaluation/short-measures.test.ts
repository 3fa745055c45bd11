import { expect, it } from "vitest";
import { shortMeasures } from "./short-measures.ts";

const row = (answers, value, review = false) => ({ answers, result: { short: { value, review } } });

it("counts not stated as an answer, and neither a changed figure nor a failed run", () => {
  const rows = [
    row(["within 2 working days"], "two working days"),
    row(["14 days"], "40 days", true),
    row(["no"], null, true),
    row([], null),
    { answers: [], result: { status: "failed" } },
  ];
  expect(shortMeasures(rows)).toMatchObject({
    right: 0.4,
    unflagged: 0.4,
    rightIfUnflagged: 1,
    unanswerableRefused: 0.5,
    failed: 1,
  });
});
