import { expect, it } from "vitest";
import { dateOf } from "#search";
import { comparable, haveSameSubject } from "./subjects.ts";

const statement = (text, heading = "", before = "") => ({
  text,
  heading,
  source: "",
  passage: before + text,
});
const bothWays = (a, b, question = "") => [
  haveSameSubject(a, b, question),
  haveSameSubject(b, a, question),
];

it.each([
  ["Invoices are kept for five years.", "Invoices are kept for seven years."],
  ["Invoices are kept for 5 years.", "From January 2025, invoices are kept for 7 years."],
  ["Las facturas se guardan cinco años.", "Las facturas se guardan siete años."],
  ["The 2023 policy keeps invoices five years.", "The 2025 policy keeps invoices 7 years."],
  ["Logs are kept for 90 days, then shredded.", "Logs are kept for a year from their creation."],
  ["The bridge opened in 1989.", "The bridge opened in 1990."],
  ["Invoices are kept for five years.", "Invoices must be retained for seven years."],
])("takes %j and %j for the same subject", (ours, theirs) => {
  expect(bothWays(statement(ours), statement(theirs))).toEqual([true, true]);
});

it.each([
  ["Invoices are kept for five years.", "Contracts are kept for seven years."],
  ["Invoices are kept for five years.", "Draft invoices are kept for two years."],
  ["Invoices are kept for five years.", "Invoices are paid within 30 days."],
  ["The office in Madrid has 42 spaces.", "The office in Seville has 30 spaces."],
  ["The 1998 fair was held in May.", "The 1999 fair was held in May."],
  ["Room 12 has 20 seats.", "Room 14 has 30 seats."],
  ["Invoices are kept for five years.", "Invoices are audited every two years."],
  ["The notice period for managers is 90 days.", "The notice period for interns is 15 days."],
  ["Employees get 25 days of annual leave.", "Employees get 10 days of sick leave."],
  ["Revenue in 2022 was 5 million euros.", "Revenue in 2023 was 7 million euros."],
  ["Las facturas se guardan cinco años.", "Los contratos se guardan siete años."],
])("keeps %j apart from %j", (ours, theirs) => {
  expect(bothWays(statement(ours), statement(theirs))).toEqual([false, false]);
});

it("drops a bound that two rules share, and no other", () => {
  expect(comparable("It must last at least 5 days.", "It must last at least 7 days.")).toEqual([
    "It must last 5 days.",
    "It must last 7 days.",
  ]);
  const facts = ["It has over 40 rooms.", "It has over 50 rooms."];
  expect(comparable(...facts)).toEqual(facts);
});

it("tells subjects apart by their headings, when the question or the passage names them", () => {
  const [ours, theirs] = ["The car park has 42 spaces.", "The car park has 30 spaces."];
  const offices = [statement(ours, "Madrid office"), statement(theirs, "Seville office")];
  expect(haveSameSubject(...offices, "Can I park in Madrid?")).toBe(false);
  const towns = [
    statement(ours, "Lugo", "Lugo is a town. "),
    statement(theirs, "Vigo", "Vigo is a port. "),
  ];
  expect(bothWays(...towns)).toEqual([false, false]);
  expect(bothWays(statement(ours, "Parking"), statement(theirs, "Facilities"))).toEqual([
    true,
    true,
  ]);
});

it.each([
  ["policy-2023.md", "", "", "2023"],
  ["2021/policy_2025-03-01.pdf", "", "", "2025-03-01"],
  ["2021/policy.pdf", "", "", "2021"],
  ["policy.md", "Retention policy (March 2024)", "", "2024-03"],
  ["policy-2025.md", "", "Effective 1 March 2025. Invoices are kept.", "2025-03-01"],
  ["norma.md", "", "En vigor desde el 15 de enero de 2024.", "2024-01-15"],
  ["policy.md", "", "January 5, 2022\n\nInvoices are kept.", "2022-01-05"],
  ["policy.md", "", "Last updated: 01/02/2024", "2024"],
  ["history.md", "", "The firm was founded in 1998 by two sisters.", undefined],
  ["invoice-120245.md", "", "", undefined],
])("dates %j, headed %j and opening %j, as %s", (source, heading, text, date) => {
  expect(dateOf(source, { heading, text })).toBe(date);
});
