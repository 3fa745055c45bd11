import { expect, it, vi } from "vitest";
import { CheckpointWriter } from "./checkpoint-writer.ts";

it("writes one state at a time, and only the latest of those that wait", async () => {
  const checkpointWriter = new CheckpointWriter();
  const written = [];
  let endFirst;
  checkpointWriter.record(() =>
    new Promise((resolve) => (endFirst = resolve)).then(() => written.push(1)),
  );
  await vi.waitFor(() => expect(endFirst).toBeDefined());
  for (const state of [2, 3]) checkpointWriter.record(async () => void written.push(state));
  endFirst();
  await checkpointWriter.recorded;
  expect(written).toEqual([1, 3]);
});

it("writes nothing after a write that failed", async () => {
  const checkpointWriter = new CheckpointWriter();
  const later = vi.fn<() => void>();
  checkpointWriter.record(() => Promise.reject(new Error("superseded")));
  await expect(checkpointWriter.recorded).rejects.toThrow("superseded");
  checkpointWriter.record(later);
  await expect(checkpointWriter.recorded).rejects.toThrow("superseded");
  expect(later).not.toHaveBeenCalled();
});
