import fc from "fast-check";
import { expect, it } from "vitest";
import { isNestedDeeper } from "./nesting.ts";

const depthOf = (value) =>
  value && typeof value === "object" ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

it("counts the levels of any value, and none of the brackets in its strings", () => {
  const stringUnit = fc.constantFrom('"', "\\", "[", "{", "]", "}", "a");
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit, depthSize: "large" }), fc.nat(5), (value, levels) => {
      expect(isNestedDeeper(JSON.stringify(value), levels)).toBe(depthOf(value) > levels);
    }),
    { seed: 1, numRuns: 1_000 },
  );
});
