import { expect, it, vi } from "vitest";
import { Recorder } from "./recorder.ts";

it("writes one state at a time, and only the latest of those that wait", async () => {
  const recorder = new Recorder();
  const written = [];
  let endFirst;
  recorder.record(() => new Promise((resolve) => (endFirst = resolve)).then(() => written.push(1)));
  await vi.waitFor(() => expect(endFirst).toBeDefined());
  for (const state of [2, 3]) recorder.record(async () => void written.push(state));
  endFirst();
  await recorder.recorded;
  expect(written).toEqual([1, 3]);
});

it("writes nothing after a write that failed", async () => {
  const recorder = new Recorder();
  const later = vi.fn<() => void>();
  recorder.record(() => Promise.reject(new Error("superseded")));
  await expect(recorder.recorded).rejects.toThrow("superseded");
  recorder.record(later);
  await expect(recorder.recorded).rejects.toThrow("superseded");
  expect(later).not.toHaveBeenCalled();
});
