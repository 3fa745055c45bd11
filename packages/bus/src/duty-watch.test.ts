import { expect, it } from "vitest";
import { followingClock } from "#runtime";
import { Contact } from "#store";
import { silent } from "../../../test/support/system.ts";
import { createWorld } from "../../../test/simulation/world.ts";
import { watchDuty } from "./duty-watch.ts";

const HARM_MS = 20_000;
const cut = (host) => (host.cutUntil.store = 3_000 + HARM_MS);

it.each([
  ["it alone is cut off", ([one]) => cut(one), [false, true]],
  ["all are cut off", (hosts) => hosts.forEach(cut), []],
  ["it is only busy", ([one]) => (one.frozenUntil = 3_000 + HARM_MS), []],
])("takes a replica off duty, or not, when %s", async (_, harm, expected) => {
  const { scheduler, store, bus } = createWorld(1);
  const hosts = ["one", "other"].map((name) => scheduler.host(name));
  const changes = [];
  await scheduler.run(async () => {
    for (const host of hosts) {
      const clock = followingClock(host.clock);
      const contact = new Contact(() => store.dateFor(host), clock);
      contact.keep();
      watchDuty(host.duty, { role: "role", bus: bus.portFor(host), contact, clock, log: silent });
      host.duty.onChange(() => changes.push({ isOn: host.duty.isOn, at: scheduler.time }));
    }
    const { clock } = scheduler.host("test");
    await clock.sleep(3_000);
    harm(hosts);
    await clock.sleep(2 * HARM_MS);
  });
  expect(changes.map(({ isOn }) => isOn)).toEqual(expected);
  expect(changes[0]?.at ?? 0).toBeLessThan(3_000 + 2_000);
});
