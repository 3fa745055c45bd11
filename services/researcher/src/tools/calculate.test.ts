import fc from "fast-check";
import { expect, it } from "vitest";
import { CotejoError } from "#runtime";
import { evaluate } from "#search";
import { calculate } from "./calculate.ts";

it.each([
  ["2 + 3 * 4", 14],
  ["10 - 4 - 3", 3],
  ["-2^2", -4],
  ["2^3**2", 512],
  ["2^-1", 0.5],
  ["sum(0.1, 0.2, -0.3)", 0],
  ["0.1 + 0.2", 0.3],
  ["1000000.1 - 1000000", 0.1],
  ["(1250.5 − 980) × 15%", 40.575],
  ["round(1.005, 2) + round(-2.5)", -1.99],
  ["floor(4.35 * 100)", 435],
  ["MAX(1, 200) / mean(1, 2, 3) + sqrt(1.6e1)", 104],
  ["9007199254740990 + 1", 9_007_199_254_740_991],
  [`${"(".repeat(499)}1${")".repeat(499)}`, 1],
])("works out %.40s", (expression, value) => {
  expect(evaluate(expression)).toBe(value);
});

it.each([
  ["1,200 * 2", /thousands separator/],
  ["max(1,200)", /thousands separator/],
  ["1.234,5 + 1", /like 1234.5/],
  ["sum(1,5, 2,5)", /like 1234.5/],
  ["$5 + 1", /"\$" is out of place/],
  ["7 % 2", /"2" is out of place/],
  ["sqrt(4, 9)", /"," is out of place/],
  ["constructor(1)", /"constructor" is out of place/],
  ["(1 + 2", /ends too soon/],
  ["1 / (1 / 0)", /no finite value/],
  ["9^9^9", /no finite value/],
])("says what is wrong with %s", (expression, reason) => {
  expect(() => evaluate(expression)).toThrow(reason);
});

it("says how it read a point that may mark thousands", async () => {
  expect(await calculate.run({ expression: "1.200 * 3" })).toMatch(/3.6<.*send 1200/s);
  expect(await calculate.run({ expression: "0.125 * 1000.125 * 0" })).toBe("<output>0</output>");
});

it("adds and subtracts money to the cent", () => {
  const cents = fc.integer({ min: -1e9, max: 1e9 });
  const property = fc.property(fc.array(cents, { minLength: 1, maxLength: 20 }), (amounts) => {
    const value = evaluate(amounts.map((amount) => (amount / 100).toFixed(2)).join(" + "));
    expect(value).toBe(amounts.reduce((a, b) => a + b) / 100);
  });
  fc.assert(property, { seed: 1 });
});

it("gives a finite number or a correctable failure for any input", () => {
  const pieces = fc.constantFrom(..."0 1 9.5 1e308 + - * / ^ % ( ) , . round( ln( x".split(" "));
  const property = fc.property(fc.array(pieces, { maxLength: 8 }), (tokens) => {
    let outcome;
    try {
      outcome = evaluate(tokens.join(" "));
    } catch (error) {
      outcome = error;
    }
    expect(outcome instanceof CotejoError || Number.isFinite(outcome)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 2_000 });
});
