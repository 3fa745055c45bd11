import { describe, expect, it } from "vitest";
import { cellAt, statementOfCell } from "../structure.ts";
import { chooseCells } from "./cells.ts";

/** A slash parts the levels of a header, or a row's groups from its label. */
function tableOf(caption, header, ...lines) {
  const rows = lines.map((line) => {
    const [path, ...values] = line.split("|");
    const groups = path.split(" / ");
    return { start: 0, end: 0, values: [groups.pop(), ...values], groups };
  });
  const columns = header.split("|").map((path) => path.split(" / ").filter(Boolean));
  return { context: "", table: { caption, columns, labels: 1, rows } };
}

const ACCOUNTS = tableOf(
  "In millions of dollars",
  "|Three months ended June 30 / 2031|Three months ended June 30 / 2030|Twelve months ended June 30 / 2031",
  "Net sales / Repairs|11|12|13",
  "Cost of sales / Repairs|21|22|23",
  "Research and development|31|32|33",
  "Long-term debt|41||43",
  "Total current assets|51|52|53",
  "Total liabilities|61|62|(63)",
);
const VISITORS = tableOf(
  "Museum visitors",
  "Country|Total|Women / Total|Women / Under 16|Members|Non-members",
  "Austria|101|102|103|104|105",
  "Germany|201|202|203|204|205",
  "South Korea|301|302|303|304|305",
);
const SEDES = tableOf(
  "Sedes",
  "Sede|N.º de empleados|Superficie (m²)|Responsable",
  "Lugo|12|340|Dirección norte",
  "Cádiz|30|515|Dirección sur",
);
const ALL = [ACCOUNTS, VISITORS, SEDES];

const answerTo = (question, sources = ALL) =>
  chooseCells(question, sources).map(({ row, column }) =>
    column === undefined ? `row ${row.values[0]}` : row.values[column],
  );

describe("the cell that a question names", () => {
  it.each([
    ["What was the revenue from repairs in the full year 2031?", "13"],
    ["What was the cost of sales of repairs in the quarter ended June 30, 2030?", "22"],
    ["How much went on R&D in fiscal 2031?", "33"],
    ["What were total liabilities for the year 2031?", "(63)"],
    ["What was long-term debt for the year to mid-2031?", "43"],
    ["How many visitors came from Austria?", "101"],
    ["How many female visitors under 16 came from Germany?", "203"],
    ["How many members came from South Korea?", "304"],
    ["How many nonmembers came from South Korea?", "305"],
    ["¿Cuántas mujeres de Alemania hubo en total?", "202"],
    ["¿Cuántos trabajadores tiene la sede de Cadiz?", "30"],
    ["¿Cuántos metros cuadrados tiene Lugo?", "340"],
    ["¿Quién es el responsable de Lugo?", "Dirección norte"],
    ["¿Qué sede tiene 30 empleados?", "Cádiz"],
  ])("%s", (question, value) => expect(answerTo(question)).toEqual([value]));

  it.each([
    ["What was research and development?", "Research and development"],
    ["What was long-term debt in the quarter ended June 30, 2030?", "Long-term debt"],
    ["What were total current liabilities for the year 2031?", "Total liabilities"],
  ])("is left to its row when in doubt: %s", (question, label) =>
    expect(answerTo(question)).toEqual([`row ${label}`]),
  );

  it.each([
    "What was short-term debt for the year 2031?",
    "What were total liabilities in 2025?",
    "How many members came from Australia?",
    "How many members came from North Korea?",
    "How many women under 30 came from Germany?",
    "How many elderly women came from Germany?",
    "¿Por qué cerró la sede de Lugo?",
  ])("is not guessed: %s", (question) =>
    expect(answerTo(question).filter((answer) => !answer.startsWith("row "))).toEqual([]),
  );

  it("does not depend on the order of tables or rows", () => {
    const reversed = ALL.toReversed().map(({ table }) => ({
      context: "",
      table: { ...table, rows: table.rows.toReversed() },
    }));
    for (const { values } of VISITORS.table.rows) {
      expect(answerTo(`How many members came from ${values[0]}?`, reversed)).toEqual([values[4]]);
    }
  });

  it("is stated with the caption's units, unless it has its own", () => {
    const cell = cellAt(ACCOUNTS.table, ACCOUNTS.table.rows[0], 3);
    expect(statementOfCell(cell)).toBe(
      "Net sales, Repairs — Twelve months ended June 30, 2031: 13 (in millions of dollars)",
    );
    expect(statementOfCell({ ...cell, rowHeaders: ["Tax rate"] })).toMatch(/: 13$/);
  });
});
