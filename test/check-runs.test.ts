import { expect, it } from "vitest";
import { CancelRun, SubmitCheck } from "#contracts";
import { eventually, startSystem } from "./support/system.ts";

const claimsOf = (chars) =>
  Array.from({ length: 200 }, (_, n) => ({
    id: String(n),
    claim: "ñ".repeat(1_400),
    evidence: [{ text: "x".repeat(chars) }],
  }));

it("refuses an oversized check under its own id, and passes nothing of one that is cancelled", async () => {
  const system = await startSystem({ roles: ["gatekeeper"] });

  const oversized = JSON.stringify({ claims: claimsOf(1_500), id: "over" });
  system.bare.publish("cotejo.v1.default.request.check", oversized);
  await eventually(() => expect(system.eventsOf("over", "refused")).toHaveLength(1));

  await system.call(SubmitCheck, { id: "large", claims: claimsOf(10) });
  const { status, claims, findings } = await system.call(CancelRun, { id: "large" });
  expect([status, findings]).toEqual(["cancelled", []]);
  expect(claims.map(({ verdict }) => verdict)).toEqual(Array(200).fill("not_checked"));
});
