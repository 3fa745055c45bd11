import { expect, it } from "vitest";
import { cycleLimit, HARD_CYCLE_CAP } from "./cycle-limit.ts";

const runs = (count, cycles) => Array(count).fill(cycles);

it.each([
  ["the default before 50 runs", 5, runs(49, 20), undefined, 5],
  [
    "2.5 times the 95th percentile from then on",
    5,
    [...runs(95, 4), ...runs(5, 90)],
    undefined,
    10,
  ],
  ["never under the default", 5, runs(50, 1), undefined, 5],
  ["never over the cap by history", 5, runs(50, 400), undefined, HARD_CYCLE_CAP],
  ["never over the cap by policy", 9_000, [], undefined, HARD_CYCLE_CAP],
  ["what a request lowers it to", 5, runs(50, 20), 3, 3],
  ["not what a request would raise it to", 5, [], 50, 5],
])("is %s", (_, usual, history, asked, limit) => {
  expect(cycleLimit(usual, history, asked)).toBe(limit);
});
