import { expect, it } from "vitest";
import { rivalryWith } from "./measures.ts";

const sentence = (text) => ({ text, passage: text, heading: "", source: "" });
const rivalry = (ours, theirs) => rivalryWith(sentence(ours), "")?.(sentence(theirs));

it.each([
  ["Taxi fares are capped at 30 euros per day.", "Spending on taxis is limited to 45 euros a day."],
  ["The trial lasts 14 days.", "The trial period is one month."],
  ["El tope de los taxis es de 30 euros.", "El gasto de taxi se limita a 45 euros."],
])("sets %j against %j with no model", (ours, theirs) => {
  expect([rivalry(ours, theirs), rivalry(theirs, ours)]).toMatchObject([
    { isPlain: true },
    { isPlain: true },
  ]);
});

it.each([
  ["Taxis are capped at 30 euros per day.", "Airport taxis are limited to 45 euros a day."],
  ["Taxis are capped at 30 euros per day.", "Taxis for directors are limited to 45 euros a day."],
  ["Taxis are capped at 30 euros per day.", "Taxis are limited to 300 euros a month."],
  ["A trial lasts at least 14 days.", "The maximum trial period is 30 days."],
  ["Tapes are kept for 30 days.", "Tapes are due in 2 days."],
])("does not set %j against %j", (ours, theirs) => {
  expect([rivalry(ours, theirs)?.isPlain, rivalry(theirs, ours)?.isPlain]).not.toContain(true);
});

it("finds that the same amount in another unit agrees", () => {
  expect(rivalry("The trial lasts 14 days.", "The trial period is two weeks.")).toBe("agrees");
});
