import { setMaxListeners } from "node:events";
import { rmSync } from "node:fs";
import { MongoClient } from "mongodb";
import { pino } from "pino";
import { expect, onTestFinished, vi } from "vitest";
import { Bus, connectNats } from "#bus";
import { Client } from "#client";
import { Role } from "#contracts";
import { openDecider } from "#decider";
import { openModel } from "#model";
import { newId, stopAll } from "#runtime";
import { startCritic } from "#services/critic";
import { startResearcher } from "#services/researcher";
import { openStore } from "#store";
import { startRole, STOP_ORDER, tuningOf } from "../../cli/src/roles.ts";
import { readSettings } from "../../cli/src/settings.ts";
import { API_KEY, startMessagesApi } from "../fakes/messages-api.ts";
import { folderWith, launch } from "./command.ts";
import { freshDatabase, startEmbedded, startServer } from "./servers.ts";

export const silent = pino({ level: process.env.TEST_LOG_LEVEL ?? "silent" });

export const eventually = (check, timeout = 30_000) => vi.waitFor(check, { timeout, interval: 25 });

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));

/** A folder that is removed when the test ends. */
export function scratch(files = {}) {
  const folder = folderWith(files);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export const HANDBOOK = {
  "retention.md":
    "# Retention\n\nInvoices are kept for seven years. Job applications are deleted after 6 months.\n",
  "travel.md": "# Travel\n\nFlights over 1,200 euros need the approval of a director.\n",
  "oficina.md":
    "# Oficina\n\nLa oficina de Sevilla abre a las ocho. El aparcamiento tiene 42 plazas.\n",
};

/**
 * Real servers and real services, all stopped when the test ends.
 * - `script` sets up a fake provider, and so agent mode.
 * - `roles` run in this process, and `processes` each in one of their own.
 * - `killable` gives the test its own embedded servers.
 */
export async function startSystem({
  script,
  provider: providerOptions,
  policy = {},
  env: extra = {},
  processes = [],
  roles = Role.options.filter((role) => !processes.includes(role)),
  killable = false,
  documents = HANDBOOK,
} = {}) {
  const [nats, mongod] = await Promise.all(
    killable
      ? [startEmbedded("nats-server"), startEmbedded("mongod")]
      : [startServer("nats-server")],
  );
  const provider = script && (await startMessagesApi(script, providerOptions));
  const env = {
    COTEJO_HOME: scratch({ "policy.json": JSON.stringify(policy) }),
    COTEJO_LOCAL_MODELS: "off",
    NATS_URL: nats.url,
    MONGODB_URL: freshDatabase(mongod?.url ?? process.env.TEST_MONGODB_URL),
    ...(provider && { ANTHROPIC_BASE_URL: provider.url, ANTHROPIC_API_KEY: API_KEY }),
    ...extra,
  };
  const bus = await Bus.connect(nats.url, silent);
  const store = await openStore(env.MONGODB_URL);
  const mongo = new MongoClient(env.MONGODB_URL);
  const bare = await connectNats(nats.url, "test");
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  const hosted = new Map();
  const children = [];

  const events = [];
  bare.subscribe("cotejo.v1.*.event.>", {
    callback(_, message) {
      const [, , tenant, , id, type] = message.subject.split(".");
      events.push({ tenant, id, type, body: message.json(), headers: message.headers });
    },
  });
  await bare.flush();

  const system = {
    env,
    bus,
    store,
    bare,
    nats,
    mongod,
    provider,
    events,
    children,
    db: mongo.db(),
    client: (tenant = "default") => new Client(bus, tenant, over.signal),
    call: (contract, body = {}, tenant = "default") => system.client(tenant).call(contract, body),
    async ask(question, { tenant, ...request } = {}) {
      const result = await system.client(tenant).ask({ question, id: newId(), ...request });
      // `events` is fed by another connection, which must have caught up too.
      await bare.flush().catch(() => {});
      return result;
    },
    /** As a new user, who is never given an earlier answer. */
    askAfresh: (question) => system.ask(question, { user: newId() }),
    eventsOf: (id, type) =>
      events.filter((event) => event.id === id && (!type || event.type === type)),
    storedRun: (id, tenant = "default") =>
      system.db.collection("gatekeeper_runs").findOne({ _id: `${tenant}:${id}` }),
    async add(files, tenant = "default") {
      async function* local() {
        for (const [name, content] of Object.entries(files))
          yield { name, origin: name, bytes: Buffer.from(content) };
      }
      return system.client(tenant).addDocuments(local());
    },
    async host(role) {
      hosted.set(role, await startRole(role, bus, store, silent, readSettings(env)));
    },
    /** A researcher or a critic with a decider or tools of the test's own. */
    async hostWith(role, parts) {
      const settings = readSettings(env);
      const start = { researcher: startResearcher, critic: startCritic }[role];
      const usual = {
        model: await openModel(settings.researcher),
        decider: await openDecider(settings.jev),
        settings: { researcher: settings.research, critic: settings.criticism }[role],
        localModels: settings.localModels,
      };
      const stops = await start({ bus, log: silent, tuning: tuningOf(settings) }, store, {
        ...usual,
        ...parts,
      });
      hosted.set(role, () => stopAll(stops));
    },
    async spawn(role, overrides = {}) {
      const child = { role, ...launch(["serve", role, "--json"], { ...env, ...overrides }) };
      children.push(child);
      await child.ready();
      return child;
    },
    paused: (id) => eventually(() => system.eventsOf(id, "paused").at(-1).body),
    /** The latest process of a role. */
    process: (role) => children.findLast((child) => child.role === role),
  };

  onTestFinished(async () => {
    over.abort();
    provider?.close();
    await Promise.all(children.map((child) => child.stop("SIGKILL")));
    for (const group of STOP_ORDER) await stopAll(group.flatMap((role) => hosted.get(role) ?? []));
    if (!mongod) await system.db.dropDatabase();
    await Promise.all([bus.close(), bare.close(), store.close(), mongo.close()]);
    await Promise.all([nats.stop(), mongod?.stop()]);
    // Whatever a test is about, Cotejo must never send what the real API would reject.
    expect(provider?.calls.flatMap((call) => call.malformed || []) ?? []).toEqual([]);
  }, 60_000);

  await Promise.all([
    ...roles.map((role) => system.host(role)),
    ...processes.map((role) => system.spawn(role)),
  ]);
  if ([...roles, ...processes].includes("library")) await stock(system, documents);
  return system;
}

const READ = ["library_readings", "library_snapshots"];
/** What the library stored when it first read the handbook. */
let handbookAsRead;

/** Starting a reader's process for the same three files would be most of the time of most tests. */
async function stock(system, documents) {
  const collections = READ.map((name) => system.db.collection(name));
  const known = documents === HANDBOOK ? handbookAsRead : undefined;
  await Promise.all(known?.map((rows, index) => collections[index].insertMany(rows)) ?? []);
  await system.add(documents);
  if (documents === HANDBOOK)
    handbookAsRead ??= await Promise.all(collections.map((rows) => rows.find().toArray()));
}
