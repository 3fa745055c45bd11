import { expect, it } from "vitest";
import { readOutline, writeOutline } from "./outline-file.ts";

const table = {
  corner: "Site",
  columns: [{ heading: "Rent", question: "What is the rent: gross | net?" }],
  rows: ["a.md", "b.md"],
};
const OUTLINE = {
  title: "Sites",
  sections: [
    { heading: "Costs", questions: ["Who pays?"], table },
    { heading: "¿Y el resto?", questions: ["¿Cuándo abre la sede de Sevilla?", "List the doors"] },
  ],
};

it("reads back what it writes", () => {
  expect(readOutline(writeOutline(OUTLINE))).toEqual(OUTLINE);
});

it("reads numbered, wrapped and bare questions, past comments", () => {
  const text =
    "# Sites #\n<!-- a\nnote -->\n## ¿Y el resto?\n1. ¿Cuándo abre\n   la sede de Sevilla?\nList the doors";
  expect(readOutline(text).sections).toEqual([OUTLINE.sections[1]]);
});

it.each([
  ["## A\n- Why?", "no title"],
  ["# A\n- Why?", "Line 2 is not under a section"],
  ["# A\n## B\n### C", "Line 3 is neither"],
])("names what is wrong with %j", (text, cause) => {
  expect(() => readOutline(text)).toThrow(cause);
});
