import { expect, it } from "vitest";
import { RULE_DECIDER } from "./rules.ts";

it.each([
  ["direct", "How long are invoices kept?"],
  ["direct", "What does https://example.com/a?b=1?c=2?d say of sections 1.2, 3.4 and 5.6?"],
  ["loop", "¿Qué diferencia hay entre las dos políticas?"],
  ["loop", "Who approves flights? Above what price?"],
  ["plan", "¿Cuándo abre? ¿Dónde está? ¿Quién la dirige?"],
  ["plan", "Report on (a) retention, (b) travel and (c) parking."],
  ["plan", "Report on:\n- retention\n- travel\n- parking"],
])("chooses %s for %j", async (strategy, question) => {
  expect((await RULE_DECIDER.decide("strategy", { question })).value).toBe(strategy);
});
