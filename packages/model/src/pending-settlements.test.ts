import { setImmediate as turn } from "node:timers/promises";
import { afterEach, expect, it, vi } from "vitest";
import { PendingSettlements } from "./pending-settlements.ts";

const used = (leaseId) => ({ leaseId, outcome: "used" });

function opened(settle = async () => {}) {
  const sent = [];
  const pending = new PendingSettlements((settlement) => (sent.push(settlement.leaseId), settle()));
  return { sent, pending };
}

afterEach(() => vi.useRealTimers());

it("gives each settlement to one request, and sends it alone if none comes", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const { sent, pending } = opened();
  pending.owe(used("a"));
  expect(await pending.handOver()).toEqual([{ ...used("a"), lateMs: expect.any(Number) }]);
  pending.owe(used("b"));
  vi.advanceTimersByTime(1_000);
  expect(sent).toEqual(["b"]);
  pending.owe(used("c"));
  await pending.clear();
  expect(await pending.handOver()).toEqual([]);
  expect(sent).toEqual(["b", "c"]);
});

it("holds a request back until the settlements before it have arrived", async () => {
  let arrive;
  const { pending } = opened(() => new Promise((resolve) => (arrive = resolve)));
  pending.owe(used("a"));
  pending.sendOwed();
  const handed = vi.fn<() => void>();
  const handing = pending.handOver().then(handed);
  await turn();
  expect(handed).not.toHaveBeenCalled();
  arrive();
  await handing;
  expect(handed).toHaveBeenCalledWith([]);
});
