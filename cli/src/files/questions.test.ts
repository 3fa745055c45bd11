import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { xlsxOf, zipBombOf } from "../../../test/support/documents.ts";
import { scratch } from "../../../test/support/system.ts";
import { readQuestions } from "./questions.ts";

const [A, B] = ["Who pays, and when?", "¿Cuándo abre?"];
const read = (name, content) => readQuestions(join(scratch({ [name]: content }), name));

it.each([
  ["clean.csv", `id,question\n1,"${A}"\n2,${B}\n`],
  ["semicolons.csv", `\uFEFFID;Pregunta\r\n1;${A}\r\n2;${B}\r\n`],
  ["titled.csv", `Audit 2024,\n,\n QUESTION ,Ref\n"${A}",1\n,\n\n${B},2`],
  ["titled-questions.csv", `Questions,\nid,question\n1,"${A}"\n2,${B}`],
  ["paged.csv", `sep=;\nid;Question text\n1;${A}\nid;Question text\n2;${B}`],
  ["unicode.txt", Buffer.from(`\uFEFFid\tquestion\r\n1\t"${A}"\r\n2\t${B}\r\n`, "utf16le")],
  ["rows.jsonl", `{"id":1,"question":"${A}"}\n\n{"id":"2","question":"${B}"}`],
  [
    "book.xlsx",
    xlsxOf({ Cover: [["Audit"]], List: [["Audit"], [], ["id", "Question"], [1, A], [2, B]] }),
  ],
])("reads questions and ids from %s", async (name, content) => {
  expect(await read(name, content)).toEqual([
    { question: A, ref: "1" },
    { question: B, ref: "2" },
  ]);
});

it.each([
  ["plain.txt", `${A}\r\n\r\n  ${B}  `],
  ["titled.txt", `Audit 2024\n\nQuestions:\n${A}\n${B}`],
  ["late-heading.txt", `${A}\nPreguntas\n${B}`],
  ["latin.csv", Buffer.from(`question\n"${A}"\n${B}`, "latin1")],
  ["column.csv", `question\n${A}\n${B}`],
])("reads questions without ids from %s", async (name, content) => {
  expect(await read(name, content)).toEqual([{ question: A }, { question: B }]);
});

it.each([
  ["empty.csv", "", /has no questions/],
  ["headless.csv", `1,${B}`, /no column headed "question"/],
  ["twice.csv", "question,pregunta\na,b", /2 question columns/],
  ["unquoted.csv", `id,question\n1,${A}`, /more cells than headers on line 2/],
  ["unclosed.csv", `id,question\n1,"${A}\n2,${B}`, /not valid CSV/],
  ["gap.csv", `id,question\n1,${B}\n2,`, /line 3 .*is empty/],
  ["latin.txt", Buffer.from(`question\n${B}`, "latin1"), /Line 2 .* not UTF-8/],
  ["list.json", `[{"question":"${A}"}]`, /JSON list/],
  ["broken.jsonl", `{"question":"${A}"}\n{"question":`, /line 2 .*malformed JSON/],
  ["broken.xlsx", "not a zip", /not a valid XLSX/],
  ["vast.xlsx", zipBombOf(65 * 2 ** 20), /too big for a checklist/],
  ["old.xls", "\0", /Save .* as XLSX/],
])("names what is wrong with %s", async (name, content, cause) => {
  await expect(read(name, content)).rejects.toThrow(cause);
});

it("gives back any quoted questions, whatever the delimiter and the line ending", async () => {
  const unit = fc.constantFrom(...Array.from('añ🦉 ,;|"\t\n'));
  const questions = fc.array(
    fc.string({ unit }).map((text) => `Q${text}?`),
    { minLength: 1 },
  );
  const [delimiters, endings] = [fc.constantFrom(",", ";", "\t"), fc.constantFrom("\n", "\r\n")];
  const property = fc.asyncProperty(questions, delimiters, endings, async (all, delimiter, end) => {
    const rows = all.map((question, n) => `${n}${delimiter}"${question.replaceAll('"', '""')}"`);
    const parsed = await read("q.csv", [`id${delimiter}question`, ...rows].join(end));
    expect(parsed).toEqual(all.map((question, n) => ({ question, ref: String(n) })));
  });
  await fc.assert(property, { seed: 4, numRuns: 60 });
});

it.each(["policies", "solid"])("reads the example checklist %s", async (name) => {
  const rows = await readQuestions(`examples/checklists/${name}.csv`);
  expect(rows.length).toBeGreaterThan(5);
  expect(rows.filter(({ ref, question }) => !ref || !question.endsWith("?"))).toEqual([]);
});
