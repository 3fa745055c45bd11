import { expect, it } from "vitest";
import { normalised } from "./reuse.ts";

it.each([
  ["How long are invoices kept?", "  how long are  INVOICES kept"],
  ["¿Cuántas plazas hay?", "cua\u0301ntas plazas hay ?"],
  ["What's the limit?", "What’s the limit"],
])("takes %j and %j for the same question", (one, other) => {
  expect(normalised(one)).toBe(normalised(other));
});

it.each([
  ["Who wrote C++?", "Who wrote C?"],
  ["What is 10³?", "What is 103?"],
  ["Is 1.5 allowed?", "Is 15 allowed?"],
  ["¿Quién es el papá?", "¿Quién es el papa?"],
  ["Did Ana pay Luis?", "Did Luis pay Ana?"],
])("keeps %j and %j apart", (one, other) => {
  expect(normalised(one)).not.toBe(normalised(other));
});
