import { setImmediate as turn } from "node:timers/promises";
import fc from "fast-check";
import { expect, it } from "vitest";
import { Policy, PolicyFile } from "../policy/policy.ts";
import { QueueLimits } from "./queue-limits.ts";

/** A room whose counts read the store when they start, and answer when `answerCount` is called. */
function roomWith(file, { slowCounts = false } = {}) {
  const world = { now: 0, stored: { a: 0, b: 0 }, counts: 0, answerCount() {} };
  const room = new QueueLimits({
    policy: new Policy(PolicyFile.parse(file)),
    now: () => world.now,
    onError: (error) => expect.unreachable(error),
    async count() {
      world.counts++;
      const seen = Object.entries(world.stored);
      if (slowCounts) await new Promise((resolve) => (world.answerCount = resolve));
      return seen;
    },
  });
  return { room, world };
}

it("never passes a limit, however counts and writes interleave, and has room again once runs leave", async () => {
  const file = {
    defaults: { queue: { waitingRuns: 3 } },
    installation: { queue: { waitingRuns: 5 } },
  };
  const step = fc.tuple(
    fc.constantFrom("ask", "ask", "ask", "store", "store", "repeat", "leave", "count", "wait"),
    fc.constantFrom("a", "b"),
  );
  const property = fc.asyncProperty(
    fc.array(step, { maxLength: 80, size: "max" }),
    async (steps) => {
      const { room, world } = roomWith(file, { slowCounts: true });
      const { stored } = world;
      const places = [];
      const actions = {
        async ask(tenant) {
          const place = await room.enter(tenant);
          if (typeof place === "function") places.push({ tenant, place });
        },
        store() {
          const { tenant, place } = places.shift() ?? {};
          if (place) stored[tenant]++;
          place?.(true);
        },
        repeat: () => places.shift()?.place(false),
        leave: (tenant) => (stored[tenant] = Math.max(0, stored[tenant] - 1)),
        count: () => world.answerCount(),
        wait: () => (world.now += 20_000),
      };
      for (const [action, tenant] of steps) {
        void actions[action](tenant);
        await turn();
        expect(Math.max(stored.a, stored.b)).toBeLessThanOrEqual(3);
        expect(stored.a + stored.b).toBeLessThanOrEqual(5);
      }
      // A request may wait for one count, and then for another that settles a doubt.
      async function answerCounts() {
        for (let counts = 0; counts < 3; counts++) {
          world.answerCount();
          await turn();
        }
      }
      await answerCounts();
      while (places.length > 0) actions.store();
      Object.assign(stored, { a: 0, b: 0 });
      actions.wait();
      const last = room.enter("a");
      await answerCounts();
      expect(await last).toBeTypeOf("function");
    },
  );
  await fc.assert(property, { seed: 1 });
});

it("lets in a burst of 10,000 by default, with one count", async () => {
  const { room, world } = roomWith({});
  for (let n = 0; n < 10_000; n++) (await room.enter("a"))(true);
  expect(world.counts).toBe(1);
});

it("sees what other replicas have let in, at its next count", async () => {
  const { room, world } = roomWith({ tenants: { a: { queue: { waitingRuns: 10 } } } });
  (await room.enter("a"))(true);
  Object.assign(world, { stored: { a: 10 }, now: 1_001 });
  (await room.enter("b"))(true);
  await turn();
  expect(await room.enter("a")).toMatchObject({ limit: "queue" });
});

it("does not refuse over a run that a count saw while it was being let in", async () => {
  const { room, world } = roomWith({ defaults: { queue: { waitingRuns: 2 } } });
  const place = await room.enter("a");
  Object.assign(world, { stored: { a: 1 }, now: 1_001 });
  (await room.enter("b"))(false);
  await turn();
  place(true);
  expect(await room.enter("a")).toBeTypeOf("function");
  expect(await room.enter("a")).toMatchObject({ limit: "queue" });
});

it("holds a tenant to its rate, which a resend does not use up", async () => {
  const { room, world } = roomWith({ tenants: { a: { queue: { requestsPerMinute: 2 } } } });
  for (const used of [true, false, false, true]) (await room.enter("a"))(used);
  expect(await room.enter("a")).toMatchObject({ limit: "rate", retryAfterSeconds: 30 });
  expect(await room.enter("b")).toBeTypeOf("function");
  world.now = 30_001;
  expect(await room.enter("a")).toBeTypeOf("function");
});
