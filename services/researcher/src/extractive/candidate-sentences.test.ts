import { expect, it } from "vitest";
import { candidatesIn, claimsFrom } from "./candidate-sentences.ts";

it("quotes a list item with its number only if the question asks for that", () => {
  const text = "7. Oars are stowed.\n8. Guests may moor overnight.";
  const passage = { source: "a.md", snapshot: "", start: 0, end: text.length, heading: "", text };
  const last = { ...candidatesIn(passage).at(-1), score: 1 };
  const quoteFor = (question) => claimsFrom([last], 1, question)[0].evidence[0].quote;
  expect(quoteFor("Under which clause may guests moor?")).toBe("8. Guests may moor overnight.");
  expect(quoteFor("May guests moor?")).toBe("Guests may moor overnight.");
});
