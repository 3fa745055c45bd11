import { setImmediate as turn } from "node:timers/promises";
import { afterEach, expect, it, vi } from "vitest";
import { Arrears } from "./arrears.ts";

const used = (leaseId) => ({ leaseId, outcome: "used" });

function opened(settle = async () => {}) {
  const sent = [];
  const arrears = new Arrears((settlement) => (sent.push(settlement.leaseId), settle()));
  return { sent, arrears };
}

afterEach(() => vi.useRealTimers());

it("gives each settlement to one request, and sends it alone if none comes", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const { sent, arrears } = opened();
  arrears.owe(used("a"));
  expect(await arrears.handOver()).toEqual([{ ...used("a"), lateMs: expect.any(Number) }]);
  arrears.owe(used("b"));
  vi.advanceTimersByTime(1_000);
  expect(sent).toEqual(["b"]);
  arrears.owe(used("c"));
  await arrears.clear();
  expect(await arrears.handOver()).toEqual([]);
  expect(sent).toEqual(["b", "c"]);
});

it("holds a request back until the settlements before it have arrived", async () => {
  let arrive;
  const { arrears } = opened(() => new Promise((resolve) => (arrive = resolve)));
  arrears.owe(used("a"));
  arrears.sendOwed();
  const handed = vi.fn<() => void>();
  const handing = arrears.handOver().then(handed);
  await turn();
  expect(handed).not.toHaveBeenCalled();
  arrive();
  await handing;
  expect(handed).toHaveBeenCalledWith([]);
});
