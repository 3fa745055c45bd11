import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished, vi } from "vitest";
import { freshDatabase } from "../../../test/support/servers.ts";
import { openStore } from "./store.ts";

it("fails a write to a socket that has just been destroyed, and goes on", async () => {
  const connecting = vi.spyOn(net, "createConnection");
  const store = await openStore(freshDatabase(process.env.TEST_MONGODB_URL));
  onTestFinished(() => store.close());
  const things = await store.collection({ name: "things" });
  await things.insert("t:before", {});

  // From a timer, so that the write comes after the sockets are destroyed and before they say so.
  await sleep(0);
  for (const { value: socket } of connecting.mock.results) socket.destroy();

  // Without the mend, it is the store's own deadline that ends the wait, with "no answer".
  await expect(things.insert("t:during", {})).rejects.toThrow(/connection .* closed/);
  expect(await things.insert("t:after", {})).toBe(true);
});
