import { expect, it } from "vitest";
import { sentencesOf } from "./sentences.ts";

const split = (text) => sentencesOf(text).map(({ start, end }) => text.slice(start, end));

it.each([
  ["La Dra. Gil vive en la Pza. del Sol, núm. 4, 2.º izq. desde mayo.", "El piso es suyo."],
  ["Lo firmó Norte S.A. de C.V. en EE. UU. según el art. 5.", "Véase la pág. 4."],
  ["Gov. Hale paid approx. 40 dollars to the U.S. Mint on Jan. 5.", "See Fig. 3."],
  ["It was sold to Oakfield Inc.", "The price was low."],
  ["Post goes to Bldg. 4, Rm. 20, by Thu. 9 May.", "The Purch. office signs for it."],
  ["Firma la Sra. Vda. de Roca ante el Ayto. de Lugo.", "Consta en el Expte. 41."],
  ["We said no.", "They left."],
])("ends a sentence only at its real end: %s", (...sentences) =>
  expect(split(sentences.join(" "))).toEqual(sentences),
);

it("keeps a title apart from the sentence under it, and a wrapped line with its own", () => {
  const wrapped = "Refunds are paid within ten days by the office in\nLeeds, to the same card.";
  expect(split(`Refund policy\n${wrapped}`)).toEqual(["Refund policy", wrapped]);
});
