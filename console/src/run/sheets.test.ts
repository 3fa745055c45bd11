import fc from "fast-check";
import { expect, it } from "vitest";
import { pagesOf, partsOf } from "./sheets.ts";

it("keeps empty pages, so that page numbers hold, and opens none at the end", () => {
  const text = "one\f\fthree\f";
  expect(pagesOf(text).map(({ start, end }) => text.slice(start, end))).toEqual([
    "one",
    "",
    "three",
  ]);
});

it("cuts a text into short parts that lose nothing, and split no quote or character", () => {
  const stretch = fc.tuple(fc.constantFrom("word ", "😀", "x", "line\n"), fc.nat(4_000));
  fc.assert(
    fc.property(fc.array(stretch, { maxLength: 5 }), fc.nat(), (stretches, pick) => {
      const text = stretches.map(([unit, times]) => unit.repeat(times)).join("");
      const points = Array.from(text);
      const from = pick % (points.length + 1);
      const [start, end] = [from, from + 900].map((n) => points.slice(0, n).join("").length);
      const parts = partsOf(text, { start, end });
      const texts = parts.map((part) => text.slice(part.start, part.end));
      expect(texts.join("")).toBe(text);
      expect(texts.every((one) => one.isWellFormed() && one.length < 8_000)).toBe(true);
      expect(parts.some((part) => part.start <= start && end <= part.end)).toBe(true);
    }),
    { seed: 9, numRuns: 50 },
  );
});
