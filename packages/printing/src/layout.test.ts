import { expect, it } from "vitest";
import { columnShares, inRanges } from "./layout.ts";

it("joins three or more numbers in a row into a range", () => {
  expect(inRanges([9, 1, 3, 4, 5, 6, 10])).toBe("1, 3–6, 9, 10");
});

it("gives a column of sentences more of the page than one of names", () => {
  const row = ["north.pdf", "The tenant repairs the roof. ".repeat(4)].map((text) => ({ text }));
  const [names, sentences] = columnShares(["Lease", "Repairs"], [row]);
  expect(names + sentences).toBeCloseTo(1);
  expect(sentences).toBeGreaterThan(4 * names);
});
