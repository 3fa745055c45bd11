import { expect, it } from "vitest";
import { rejectionOf } from "./overruled.ts";

const QUOTE = "Backups are encrypted and are kept for 30 days.";
const findingOf = (claim, quote = QUOTE, snapshot = "first") => ({
  claim,
  verdict: "supported",
  evidence: [{ source: "policy.md", snapshot, quote, start: 0, end: quote.length }],
});
const rejected = (claim) => [
  { ...findingOf(claim), verdict: "contradicted", reviewed: { at: "2026" } },
];

it.each([
  ["Backups are kept for 30 days.", "Copies are retained for a month.", true],
  ["Backups are kept for 30 days.", "The retention of backups is thirty days.", true],
  ["Backups are kept for 30 days.", "Backups are not kept past 30 days.", true],
  ["Backups are kept for 30 days.", QUOTE, true],
  ["Backups are kept for 30 days.", "Backups are encrypted.", false],
  ["Backups are kept for 90 days.", "Backups are kept for 30 days.", false],
  ["Backups are not encrypted.", "Backups are encrypted.", false],
])("after rejecting %j, stops %j: %j", (ruled, claim, stopped) => {
  expect(rejectionOf(findingOf(claim), rejected(ruled)) !== undefined).toBe(stopped);
});

it("holds in a new version of the document, until the words change", () => {
  const claim = "Backups are encrypted.";
  expect(rejectionOf(findingOf(claim, QUOTE, "second"), rejected(claim))).toBeDefined();
  expect(
    rejectionOf(findingOf(claim, "We encrypt backups.", "second"), rejected(claim)),
  ).toBeUndefined();
});
