import { onTestFinished } from "vitest";
import { Bus } from "#bus";
import { openStore } from "#store";
import { startRole } from "../../cli/src/roles.ts";
import { readSettings } from "../../cli/src/settings.ts";
import { silent } from "./system.ts";

/** One more replica of a role, with connections and caches of its own. */
export async function addReplica({ env }, role, log = silent) {
  const [bus, store] = await Promise.all([
    Bus.connect(env.NATS_URL, silent),
    openStore(env.MONGODB_URL),
  ]);
  const stop = await startRole(role, bus, store, log, readSettings(env));
  onTestFinished(() => stop().then(() => Promise.all([bus.close(), store.close()])));
  return { bus, store };
}

/** Binary fields and base64 texts, decoded. */
function decoded(_key, value) {
  const isEncoded =
    typeof value === "string" &&
    /^[A-Za-z0-9+/]{16,}={0,2}$/.test(value) &&
    !/^[0-9a-f]+$/.test(value);
  return isEncoded ? `${value} ${Buffer.from(value, "base64").toString()}` : value;
}

/** Every document of every collection and every message of every stream, as text. */
export async function dump({ db, bus }) {
  const stored = [];
  for (const one of await db.collections())
    stored.push(one.collectionName, await one.find().toArray());
  const { streams } = await bus.manager();
  for await (const name of streams.names()) {
    for (
      let seq = 1, message;
      (message = await streams.getMessage(name, { seq, next_by_subj: ">" }));
      seq = message.seq + 1
    )
      stored.push(message.subject, message.string());
  }
  return JSON.stringify(stored, decoded);
}
