import { expect, it } from "vitest";
import { sendOnce } from "./attempts.ts";

it("sends a request under one id until it gets a reply, and another under its own", async () => {
  const idOf = (question) => sendOnce({ question }, async ({ id }) => id);
  const lost = await sendOnce({ question: "Who?" }, ({ id }) => Promise.reject(id)).catch(
    (id) => id,
  );
  expect(await idOf("When?")).not.toBe(lost);
  expect(await idOf("Who?")).toBe(lost);
  expect(await idOf("Who?")).not.toBe(lost);
});
