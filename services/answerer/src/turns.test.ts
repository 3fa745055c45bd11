import { expect, it } from "vitest";
import { Turns } from "./turns.ts";

const row = (waitedMs) => ({ tenant: "a", inBatch: true, waitedMs });

it("serves a lone question before waiting rows, and rows by how long they have waited", async () => {
  const turns = new Turns(10_000);
  const first = await turns.take(row(0), 1_000);
  const order = [];
  const claimants = { new: row(0), old: row(5_000), lone: { ...row(0), inBatch: false } };
  const served = Object.entries(claimants).map(async ([name, claimant]) => {
    const turn = await turns.take(claimant, 1_000);
    order.push(name);
    await turns.end(turn);
  });
  await Promise.all([turns.end(first), ...served]);
  expect(order).toEqual(["lone", "old", "new"]);
});

it("ends the turn of a holder that has gone silent, and keeps a turn to its tenant", async () => {
  const turns = new Turns(20);
  const silent = await turns.take(row(0), 1_000);
  expect(turns.held("b", silent.id)).toBeUndefined();
  expect(await turns.take(row(0), 1_000)).toBeDefined();
  expect(silent.signal.aborted).toBe(true);
  expect(turns.held("a", silent.id)).toBeUndefined();
});
