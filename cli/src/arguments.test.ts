import { expect, it } from "vitest";
import { parseLimit, withUsageHint } from "./arguments.ts";

it("gathers limits, and says what to write in place of a wrong one", () => {
  expect(parseLimit("toolCalls.search=5", parseLimit("effort=low"))).toEqual({
    effort: "low",
    toolCalls: { search: 5 },
  });
  expect(() => parseLimit("cycle=1")).toThrow("cycle is not one of tokens, modelCalls");
  expect(() => parseLimit("usd=1")).toThrow("--budget");
  expect(() => parseLimit("seconds.search=5")).toThrow("toolCalls.search=5");
});

it("adds a cure only to the slips that it knows", () => {
  expect(withUsageHint("error: unknown command 'How long?'\n")).toMatch(/\?'\. .*cotejo ask.*\n$/);
  expect(
    withUsageHint("error: too many arguments for 'add'. Expected 1 argument but got 3.\n"),
  ).toContain("3. Put text that has spaces in quotes.");
  for (const message of [
    "error: unknown command 'aks'\n(Did you mean ask?)\n",
    "error: too many arguments for 'list'. Expected 0 arguments but got 1.\n",
  ])
    expect(withUsageHint(message)).toBe(message);
});
