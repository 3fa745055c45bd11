import { expect, it } from "vitest";
import { entryOf } from "./filling.ts";

it.each([
  ["en", "REVIEW: scan.pdf could not be read in full. Not stated in the 3 documents."],
  ["es", "REVISAR: scan.pdf no se pudo leer por completo. No consta en 3 documentos."],
])("says in %s why nothing was found, without repeating the question", (language, remark) => {
  const reason =
    'scan.pdf could not be read in full. Not stated in the 3 documents: 9 passages searched for "Who?".';
  const short = { type: "text", value: null, findings: [], review: true, reason };
  const result = { status: "insufficient_evidence", short, findings: [], gaps: [] };
  expect(entryOf({}, result, language).remark).toBe(remark);
});
