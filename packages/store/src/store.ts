import type { Document, IndexDescription, MongoClient, WriteConcernSettings } from "mongodb";
import { invalid, messageOf, outage, systemClock, within, withoutCredentials } from "#runtime";
import { Collection, type Migration } from "./collection.ts";
import { Contact } from "./contact.ts";
import { loadDriver } from "./driver.ts";
import { groupCommit, orOutage, type Wait } from "./group-commit.ts";
import { dropTenant, keysOf, type Keyed } from "./keys.ts";

/** MongoDB 8.0, the first whose bulk write reports the outcome of each operation. */
const MIN_WIRE_VERSION = 25;

export interface CollectionDefinition {
  readonly name: string;
  readonly indexes?: IndexDescription[];
  /** Entry `n` upgrades a document from format `n + 1`. Add one whenever the shape changes. */
  readonly migrations?: readonly Migration[];
}

export interface Store {
  readonly contact: Contact;
  collection<T extends object>(definition: CollectionDefinition): Promise<Collection<T>>;
  /** Calls `listener` whenever a tenant is erased, to drop what this process holds of it. */
  onErase(listener: (tenant: string) => void): void;
  /** Registers a cache whose keys come from `keyOf`, so that erasure empties it of the tenant. */
  erasing<Cache extends Keyed>(cache: Cache): Cache;
  /** Drops what this process holds of a tenant, as an erasure does. */
  dropCaches(tenant: string): void;
  /** Removes a tenant from a role's collections, named `ROLE_…`, and counts what each held. */
  erase(tenant: string, role: string): Promise<Record<string, number>>;
  close(): Promise<void>;
}

/** From then on, `systemClock` has MongoDB's date. */
export async function openStore(url: string, deadlineMs = 10_000): Promise<Store> {
  const client = await connect(url, deadlineMs);
  const greet = () => client.db().command({ hello: 1 });
  const askedAt = systemClock.elapsed();
  const hello = await greet();
  systemClock.follow(dateIn(hello), askedAt);
  if (hello.maxWireVersion < MIN_WIRE_VERSION) {
    await client.close();
    throw invalid(`MongoDB at ${withoutCredentials(url)} is too old: Cotejo needs 8.0 or newer.`);
  }
  const writeConcern = durableOn(hello);
  const db = client.db(client.options.dbName === "test" ? "cotejo" : undefined, { writeConcern });
  // Batches go one at a time, so one that the driver never answered would hold up all the rest.
  const overallMs = 1.5 * deadlineMs;
  const contact = new Contact(() => orOutage(within(overallMs, greet())).then(dateIn), systemClock);
  const stopContact = contact.keep();
  const wait: Wait = (pending) => contact.watch(within(overallMs, pending));
  const commit = groupCommit(client, writeConcern, wait);
  const listeners: ((tenant: string) => void)[] = [];
  const store: Store = {
    contact,
    async collection<T extends object>({ name, indexes, migrations = [] }: CollectionDefinition) {
      const collection = new Collection<T>(db.collection(name), commit, migrations, wait, store);
      if (indexes) await collection.ensureIndexes(indexes);
      return collection;
    },
    onErase: (listener) => void listeners.push(listener),
    erasing(cache) {
      listeners.push((tenant) => dropTenant(cache, tenant));
      return cache;
    },
    dropCaches: (tenant) => listeners.forEach((listener) => listener(tenant)),
    async erase(tenant, role) {
      // Before, so that background work stops writing. After, since a read may refill a cache.
      store.dropCaches(tenant);
      const all = await orOutage(wait(db.listCollections({}, { nameOnly: true }).toArray()));
      const removed: Record<string, number> = {};
      for (const { name } of all.filter((one) => one.name.startsWith(`${role}_`))) {
        const count = await (await store.collection({ name })).removeAll(keysOf(tenant));
        if (count > 0) removed[name] = count;
      }
      store.dropCaches(tenant);
      return removed;
    },
    close() {
      stopContact();
      return client.close();
    },
  };
  return store;
}

const dateIn = ({ localTime }: Document) => Number(localTime);

/**
 * Without the journal, a killed mongod forgets writes that it has acknowledged. Asked for a
 * majority, a standalone server starts a flush of its journal and answers without waiting for it.
 */
function durableOn({ setName, msg }: Document): WriteConcernSettings {
  const standalone = setName === undefined && msg !== "isdbgrid";
  return { w: standalone ? 1 : "majority", journal: true };
}

async function connect(url: string, deadlineMs: number): Promise<MongoClient> {
  const driver = await loadDriver();
  // The driver leaves this option out of its types.
  const unlisted = { connectionType: driver.ClosingConnection };
  try {
    return await driver.MongoClient.connect(url, {
      readPreference: "primary",
      // Not "majority": just after a failover, that view can lack writes that were acknowledged.
      readConcern: { level: "local" },
      // The driver ignores `timeoutMS`, so each wait has its own deadline.
      socketTimeoutMS: deadlineMs,
      connectTimeoutMS: deadlineMs,
      waitQueueTimeoutMS: deadlineMs,
      serverSelectionTimeoutMS: Math.min(deadlineMs, 5_000),
      // A restarted server is noticed within a second, whatever state its loss left the driver in.
      serverMonitoringMode: "poll",
      heartbeatFrequencyMS: 1_000,
      ignoreUndefined: true,
      maxPoolSize: 16,
      ...unlisted,
    });
  } catch (error) {
    const message = `Cannot connect to MongoDB at ${withoutCredentials(url)}: ${messageOf(error)}`;
    const unreachable = error instanceof Error && /Selection|Network|Timeout/.test(error.name);
    throw unreachable ? outage(message, error) : invalid(message);
  }
}
