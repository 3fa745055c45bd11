import { join } from "node:path";
import { expect, it } from "vitest";
import { finding, inTurn, submit } from "./fakes/scripts.ts";
import { cotejo } from "./support/command.ts";
import { scratch, startSystem } from "./support/system.ts";

const ROW = "| Ferries | 1,240 | (85) |";
const RESULTS = `---
title: Harbour report
audience: Who pays the pilots
---

# Results

## By route

Table 2. Profit, in thousands of euros

| Service | 2023 | 2024 |
| --- | --- | --- |
${ROW}
| Towing | 310 | 402 |

## Pilots

4.2 Pilots are paid by the port.
`;
const TARIFAS = `# Tarifas

<table>
<tr><th rowspan="2">Amarre</th><th colspan="2">Verano</th><th colspan="2">Invierno</th></tr>
<tr><th>Día</th><th>Mes</th><th>Día</th><th>Mes</th></tr>
<tr><td>Velero</td><td>30 €</td><td>610 €</td><td></td><td>380 €</td></tr>
<tr><td>Lancha</td><td>22 €</td><td>450 €</td><td>14 €</td><td>270 €</td></tr>
</table>
`;
const documents = { "results.md": RESULTS, "tarifas.md": TARIFAS };
const FERRIES = "What was the profit of the ferries in 2024?";
const CELL = {
  value: "(85)",
  rowHeaders: ["Ferries"],
  columnHeaders: ["2024"],
  caption: "Table 2. Profit, in thousands of euros",
};
const IN_ROW = { quote: ROW, section: ["Results", "By route"], cell: CELL };

const evidenceOf = ({ findings }) => findings.flatMap(({ evidence }) => evidence);

it("answers with a cell, a row or a clause, and checks and exports them, with no model", async () => {
  const system = await startSystem({ documents });
  const [ferries, lancha, empty, pilots] = await Promise.all(
    [
      FERRIES,
      "¿Cuánto cuesta un mes de amarre de una lancha en invierno?",
      "¿Cuánto cuesta un día de amarre de un velero en invierno?",
      "Who pays the pilots?",
    ].map((question) => system.ask(question)),
  );
  expect(ferries.answer).toBe("Ferries — 2024: (85) (in thousands of euros) [1]");
  expect(evidenceOf(ferries)).toMatchObject([IN_ROW]);
  expect(evidenceOf(lancha)).toMatchObject([
    { cell: { value: "270 €", rowHeaders: ["Lancha"], columnHeaders: ["Invierno", "Mes"] } },
  ]);
  expect(evidenceOf(empty).map(({ quote, cell }) => [quote.includes("Velero"), cell])).toEqual([
    [true, undefined],
  ]);
  expect(evidenceOf(pilots)).toMatchObject([
    { quote: "4.2 Pilots are paid by the port.", section: ["Results", "Pilots", "4.2"] },
  ]);

  const claim = "The ferries lost 85 thousand euros in 2024.";
  const rows = (...all) => all.map((row) => JSON.stringify(row)).join("\n");
  const folder = scratch({
    ...documents,
    "claims.jsonl": rows({ id: "a", claim, evidence: [{ source: "results.md", quote: "(85)" }] }),
    "questions.jsonl": rows(
      { id: "right", file: "results.md", question: FERRIES, answer: "(85)" },
      { id: "wrong", file: "results.md", question: "Towing profit in 2023?", answer: "402" },
    ),
  });
  const run = (...args) => cotejo(args, system.env);
  const bundle = join(folder, "bundle.json");
  const [checked, markdown, scored] = await Promise.all([
    run("check", "--json", "--claims", join(folder, "claims.jsonl")),
    run("runs", "export", ferries.id),
    run("eval", "tables", folder, "--json"),
    run("runs", "export", ferries.id, lancha.id, "-o", bundle),
  ]);
  expect(JSON.parse(checked.stdout).evidence).toMatchObject([IN_ROW]);
  expect(markdown.stdout).toContain("Results › By route");
  expect(JSON.parse(scored.stdout)).toMatchObject({ rightCell: 0.5, wrongCell: 0.5 });
  expect(JSON.parse((await run("verify", "--json", bundle)).stdout)).toMatchObject({
    ok: true,
    quotes: 2,
  });
});

it("widens a model's quote of a value to its row, and names the cell from the stored table", async () => {
  const script = inTurn(submit([finding("In 2024 the ferries lost 85 thousand euros.", "(85)")]));
  const system = await startSystem({ script, documents: { "results.md": RESULTS } });
  expect(evidenceOf(await system.ask(FERRIES))).toMatchObject([IN_ROW]);
});
