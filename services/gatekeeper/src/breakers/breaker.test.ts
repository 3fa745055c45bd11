import { expect, it } from "vitest";
import { CLOSED, clearance, record } from "./breaker.ts";

const POLICY = { failures: 3, openSeconds: 10, successes: 1 };

/** An upper-case letter is a failure of that tenant, and a lower-case one a success. */
const sharedAfter = (calls) =>
  Array.from(calls).reduce((breaker, call, id) => {
    const succeeded = call === call.toLowerCase();
    const outcome = {
      id,
      tenant: call.toLowerCase(),
      shared: true,
      succeeded,
      outage: succeeded ? undefined : "erring",
    };
    return record(breaker, outcome, POLICY, 0);
  }, CLOSED);

it.each([
  ["AAAAAA", "clear"],
  ["AAAAAbB", "clear"],
  ["ABaAB", "clear"],
  ["ABA", "open"],
])("leaves the shared breaker, after %s, %s", (calls, state) => {
  expect(clearance(sharedAfter(calls), 1).is).toBe(state);
});
