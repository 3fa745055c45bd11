import { expect, it, onTestFinished, vi } from "vitest";
import { MongoClient } from "mongodb";
import { freshDatabase, startEmbedded } from "../../../test/support/servers.ts";
import { openStore } from "./store.ts";
import { Versioned } from "./versioned.ts";

async function open(url = freshDatabase(process.env.TEST_MONGODB_URL), deadlineMs?: number) {
  const store = await openStore(url, deadlineMs);
  onTestFinished(() => store.close());
  return { url, store, things: await store.collection({ name: "things" }) };
}

async function ownServer() {
  const server = await startEmbedded("mongod");
  onTestFinished(() => server.stop());
  return server;
}

it("sends writes that queue together as one, and tells each its own outcome", async () => {
  const { things } = await open();
  await things.insert("t:a", { n: 1 });
  const bulkWrite = vi.spyOn(MongoClient.prototype, "bulkWrite");
  onTestFinished(() => bulkWrite.mockRestore());
  const outcomes = await Promise.allSettled([
    things.insert("t:a", { n: 2 }),
    things.insert("t:b", { n: 2 }),
    things.patch("t:a", { $set: { n: 3 } }, { n: 9 }),
    things.patch("t:a", { $push: { n: 1 } }, {}),
    things.patch("t:a", { $set: { m: 4 } }, { n: 1 }),
    things.remove("t:none"),
  ]);
  expect(outcomes.map(({ value, status }) => value ?? status)).toEqual([
    false,
    true,
    false,
    "rejected",
    true,
    false,
  ]);
  expect(bulkWrite).toHaveBeenCalledTimes(1);
  expect(await things.get("t:a")).toEqual({ n: 1, m: 4 });
});

it("gives up on a write that the driver never answers, and goes on with the next", async () => {
  const { things } = await open(undefined, 2_000);
  const bulkWrite = vi
    .spyOn(MongoClient.prototype, "bulkWrite")
    .mockReturnValueOnce(new Promise(() => {}));
  onTestFinished(() => bulkWrite.mockRestore());
  await expect(things.insert("t:a", {})).rejects.toMatchObject({ code: "unavailable" });
  expect(await things.insert("t:a", {})).toBe(true);
});

it("loses no change when replicas contend for one document", async () => {
  const { url, things } = await open();
  const replicas = [things, (await open(url)).things, (await open(url)).things].map(
    (rows) => new Versioned(rows),
  );
  const append = (replica, value) =>
    replica.update("t:hot", (state = { list: [] }) => [
      { list: [...state.list, value] },
      state.list.length,
    ]);
  const workers = Array.from({ length: 30 }, async (_, worker) => {
    const places = [];
    for (let n = 0; n < 10; n++) places.push(await append(replicas[worker % 3], `${worker}.${n}`));
    return places;
  });
  expect(new Set((await Promise.all(workers)).flat()).size).toBe(300);
  expect(new Set((await things.get("t:hot")).list).size).toBe(300);
});

it("never answers from a stale copy, even when it changes nothing", async () => {
  const { things } = await open();
  const [one, other] = [new Versioned(things), new Versioned(things)];
  await one.update("t:a", () => [{ n: 1, gone: true }, undefined]);
  await other.update("t:a", () => [{ n: 2 }, undefined]);
  expect(await one.update("t:a", (state) => [state, state])).toEqual({ n: 2 });
});

it("migrates old documents as it reads them, and refuses newer ones", async () => {
  const { store, things } = await open();
  await things.insert("t:a", { name: "Ana", version: 1 });
  const newer = await store.collection({
    name: "things",
    migrations: [({ name, ...rest }) => ({ ...rest, names: [name] })],
  });
  expect(await newer.find({}, { fields: ["names"] })).toMatchObject([{ names: ["Ana"] }]);

  await new Versioned(newer).update("t:a", ({ names }) => [
    { names: [...names, "Luz"] },
    undefined,
  ]);
  expect(await newer.get("t:a")).toEqual({ names: ["Ana", "Luz"], version: expect.any(Number) });
  await expect(things.get("t:a")).rejects.toThrow("Upgrade Cotejo");
});

it("keeps every acknowledged write through SIGKILL, and meets its deadline while the server hangs", async () => {
  const server = await ownServer();
  const { things } = await open(server.url, 1_500);
  await things.insert("t:first", {});
  await Promise.all(Array.from({ length: 500 }, (_, n) => things.insert(`t:${n}`, { n })));
  server.signal("SIGSTOP");
  await expect(things.insert("t:late", {})).rejects.toMatchObject({ code: "unavailable" });
  await server.kill();
  await server.restart();
  await vi.waitFor(async () => expect(await things.count({ n: { $gte: 0 } })).toBe(500), 20_000);
});

it("never builds on a write that it read, and that a failover then undid", async () => {
  const { things } = await open();
  const add = (replica, n) =>
    replica.update("t:a", ({ sum } = { sum: 0 }) => [{ sum: sum + n }, undefined]);
  const reader = new Versioned(things);
  await add(new Versioned(things), 1);
  const durable = await things.get("t:a");
  await add(new Versioned(things), 10);
  await reader.peek("t:a");
  await things.replace("t:a", durable);
  await add(new Versioned(things), 100);
  await add(reader, 1_000);
  expect((await things.get("t:a")).sum).toBe(1_101);
});
