import { expect, it } from "vitest";
import { AddMemory, Approve, ResolveCollection } from "#contracts";
import { WORDS } from "#exports";
import { parseInput } from "#runtime";
import { en } from "./en.ts";
import { explained } from "./errors.ts";
import { es } from "./es.ts";

async function refusalOf({ body }, request, words = { ...WORDS.en, ...en }) {
  const refused = Promise.resolve().then(() => parseInput(body, request, "request"));
  return explained((await refused.catch((error) => error)).message, words);
}

it("names a bad value by its label, and says what is allowed", async () => {
  const approval = { id: "r", by: "bo", reason: " ", addBudgetUsd: 2e6 };
  expect(await refusalOf(Approve, approval)).toBe(
    "Reason: it cannot be empty. Add to its budget (USD): at most 1,000,000.",
  );
  expect(await refusalOf(AddMemory, { content: "a".repeat(4_001) })).toBe(
    "What to remember: at most 4,000 characters.",
  );
  expect(await refusalOf(ResolveCollection, { collection: "a/b" }, { ...WORDS.es, ...es })).toMatch(
    /^Colección: usa letras/,
  );
});

it("gives any other error in the reader's language", () => {
  expect(explained("Run r is not waiting for review.", { ...WORDS.es, ...es })).toBe(
    "La ejecución r ya no espera una revisión.",
  );
});
