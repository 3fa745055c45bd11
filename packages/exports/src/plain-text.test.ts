import { expect, it } from "vitest";
import { plainText } from "./plain-text.ts";

it.each([
  [
    "See the **[fee table](/fees_(new))**, or _ask_ at `desk`.",
    "See the fee table, or ask at desk.",
  ],
  ["Bring:\n\n- a towel\n- a hat", "Bring: a towel; a hat"],
  ["| Boat: Sloop | Fee: 40 |", "Boat: Sloop; Fee: 40"],
  ["_It is shut in May.", "It is shut in May."],
])("reads out %j", (text, plain) => expect(plainText(text)).toBe(plain));

it("leaves alone what only looks like a mark", () => {
  const text = "Set max_boat_size and __init__ to 2 * 3 * 4, for 5* hotels [sic].";
  expect(plainText(text)).toBe(text);
});
