import fc from "fast-check";
import { expect, it } from "vitest";
import {
  costMicroUsd,
  PRICED_MODELS,
  toMicroUsd,
  withRegionFactor,
  worstCaseMicroUsd,
} from "./prices.ts";

it("never costs more than the worst case that was held, however it was cached and wherever it ran", () => {
  const tokens = fc.nat(80_000);
  const usages = fc.record({
    input: tokens,
    cacheWrite: tokens,
    cacheRead: tokens,
    output: tokens,
    region: fc.constantFrom(undefined, "global", "us", "not_available"),
  });
  const property = fc.property(
    fc.constantFrom(...Object.entries(PRICED_MODELS).map((entry) => withRegionFactor(...entry))),
    usages,
    tokens,
    (model, usage, slack) => {
      const held = worstCaseMicroUsd(
        model,
        usage.input + usage.cacheWrite + usage.cacheRead + slack,
        usage.output,
      );
      expect(costMicroUsd(model, usage)).toBeLessThanOrEqual(held);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1_000 });
});

it("prices a long Haiku prompt at the dearer rate throughout", () => {
  const cost = (input) =>
    costMicroUsd(PRICED_MODELS["claude-haiku-5-5"], {
      input,
      cacheWrite: 0,
      cacheRead: 0,
      output: 1_000,
    });
  expect([cost(100_000), cost(100_002)]).toEqual([10_500, 52_501]);
});

it("turns dollars into whole micro-dollars without losing one", () => {
  fc.assert(
    fc.property(fc.nat(2e9), (microUsd) => toMicroUsd(microUsd / 1e6) === microUsd),
    { seed: 1 },
  );
  expect(toMicroUsd(0.0000019)).toBe(1);
});
