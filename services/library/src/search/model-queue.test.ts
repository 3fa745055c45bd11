import { afterEach, expect, it, vi } from "vitest";
import { ModelQueue } from "./model-queue.ts";

afterEach(() => vi.useRealTimers());

it("serves the longest waiter first, and turns away unserved whoever waits too long", async () => {
  vi.useFakeTimers();
  const modelQueue = new ModelQueue(1, 150);
  const served = [];
  const call = (name, waitedMs) =>
    modelQueue
      .take(waitedMs, () => new Promise((resolve) => setTimeout(resolve, 100, served.push(name))))
      .then(
        () => "done",
        (error) => error.code,
      );
  const calls = Promise.all([call("first", 0), call("new", 0), call("retried", 5_000)]);
  await vi.runAllTimersAsync();
  expect(await calls).toEqual(["done", "unavailable", "done"]);
  expect(served).toEqual(["first", "retried"]);

  await expect(modelQueue.take(0, () => Promise.reject(new Error("broken")))).rejects.toThrow(
    "broken",
  );
  expect(await modelQueue.take(0, async () => "free again")).toBe("free again");
});
