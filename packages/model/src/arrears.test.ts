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

it("writes one state at a time, and only the latest of those that wait", async () => {
  const { arrears } = opened();
  const written = [];
  let endFirst;
  arrears.record(() => new Promise((resolve) => (endFirst = resolve)).then(() => written.push(1)));
  await vi.waitFor(() => expect(endFirst).toBeDefined());
  for (const state of [2, 3]) arrears.record(async () => void written.push(state));
  endFirst();
  await arrears.recorded;
  expect(written).toEqual([1, 3]);
});

it("writes nothing after a write that failed, and still settles", async () => {
  const { sent, arrears } = opened();
  const later = vi.fn<() => void>();
  arrears.record(() => Promise.reject(new Error("superseded")));
  await expect(arrears.recorded).rejects.toThrow("superseded");
  arrears.record(later);
  arrears.owe(used("a"));
  await expect(arrears.clear()).rejects.toThrow("superseded");
  expect(later).not.toHaveBeenCalled();
  expect(sent).toEqual(["a"]);
});
