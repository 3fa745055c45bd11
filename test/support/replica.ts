import { onTestFinished } from "vitest";
import { Bus } from "#bus";
import { openStore } from "#store";
import { startRole } from "../../cli/src/roles.ts";
import { readSettings } from "../../cli/src/settings.ts";
import { silent } from "./system.ts";

/** One more replica of a role, with connections and caches of its own. */
export async function addReplica({ env }, role) {
  const [bus, store] = await Promise.all([
    Bus.connect(env.NATS_URL, silent),
    openStore(env.MONGODB_URL),
  ]);
  const stop = await startRole(role, bus, store, silent, readSettings(env));
  onTestFinished(() => stop().then(() => Promise.all([bus.close(), store.close()])));
}

/** Every stored document, as text. */
export async function dump({ db }) {
  const collections = await db.collections();
  return JSON.stringify(await Promise.all(collections.map((one) => one.find().toArray())));
}
