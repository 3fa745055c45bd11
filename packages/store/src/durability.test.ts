import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { startMongod, startPrimary } from "../../../test/support/mongod.ts";
import { openStore } from "./store.ts";

async function open({ host, admin }) {
  const store = await openStore(`mongodb://${host}/cotejo`, 30_000);
  onTestFinished(() => store.close());
  const things = await store.collection({ name: "things" });
  await things.insert("t:old", { old: true });
  return { admin, things };
}

it("answers no write until a standalone server has flushed its journal", async () => {
  const { admin, things } = await open(await startMongod("--setParameter=enableTestCommands=1"));
  const failPoint = "pauseJournalFlusherBeforeFlush";
  const { count } = await admin.command({ configureFailPoint: failPoint, mode: "alwaysOn" });
  await admin.command({ waitForFailPoint: failPoint, timesEntered: count + 1, maxTimeMS: 20_000 });
  const writes = [things.insert("t:new", {}), things.removeAll({ old: true })];
  expect(await Promise.race([...writes, sleep(1_000, "unanswered")])).toBe("unanswered");
  await admin.command({ configureFailPoint: failPoint, mode: "off" });
  expect(await Promise.all(writes)).toEqual([true, 1]);
});

it("asks a replica set for a journaled majority", async () => {
  const { admin, things } = await open(await startPrimary());
  const majorities = async () =>
    (await admin.command({ serverStatus: 1 })).metrics.getLastError.wtime.num;
  const before = await majorities();
  for (let n = 0; n < 20; n++) await things.insert(`t:${n}`, {});
  expect((await majorities()) - before).toBeGreaterThanOrEqual(20);
});

it("starts although an index takes longer than the deadline", async () => {
  const { host, admin } = await startMongod("--setParameter=enableTestCommands=1");
  const store = await openStore(`mongodb://${host}/cotejo`, 2_000);
  onTestFinished(() => store.close());
  await admin.command({
    configureFailPoint: "failCommand",
    mode: { times: 1 },
    data: { failCommands: ["createIndexes"], blockConnection: true, blockTimeMS: 2_500 },
  });
  await expect(
    store.collection({ name: "slow", indexes: [{ key: { at: 1 } }] }),
  ).resolves.toBeDefined();
});
