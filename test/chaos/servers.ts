// NATS and MongoDB on loopback, as one server each or as clusters of three.
import { mkdirSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { MongoClient } from "mongodb";
import { choosePort, isListening } from "../../cli/src/stack/ports.ts";
import { Child, until } from "./child.ts";

const HOST = "127.0.0.1";
const ASK_MS = 2_000;
/** About 30 seconds. */
const CATCH_UP_LOOKS = 300;
const LEADERS = {
  "nats work stream leader": (jsz) => streamIn(jsz, "COTEJO_WORK").cluster.leader,
  "nats meta leader": (jsz) => jsz.meta_cluster.leader,
  "nats request stream leader": (jsz) => streamIn(jsz, "COTEJO_REQUESTS").cluster.leader,
  "nats consumer leader": (jsz) =>
    streamIn(jsz, "COTEJO_WORK").consumer_detail.find(({ name }) => name === "admitted").cluster
      .leader,
};

const streamIn = ({ account_details: [{ stream_detail: streams }] }, wanted) =>
  streams.find(({ name }) => name === wanted);

const taken = new Set();
/** One that is not in use, and that has not been promised to a process that is yet to start. */
export async function newPort() {
  for (;;) {
    const port = await choosePort(HOST);
    if (!taken.has(port)) return (taken.add(port), port);
  }
}

const several = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n + 1)));

const fetched = (port, path) =>
  fetch(`http://${HOST}:${port}${path}`, { signal: AbortSignal.timeout(ASK_MS) });

export async function natsServers({ program, folder, size }) {
  const ports = await several(size, async (n) => ({
    name: `nats-server-${n}`,
    client: await newPort(),
    route: await newPort(),
    http: await newPort(),
  }));
  const routes = ports.map(({ route }) => `nats://${HOST}:${route}`);
  const behind = new Set();
  const members = await several(size, async (n) => {
    const { name, client, route, http } = ports[n - 1];
    const config = {
      server_name: name,
      listen: `${HOST}:${client}`,
      http: `${HOST}:${http}`,
      // As docs/operating/deployment.md advises, so that a client that has fallen silent is sent no more calls.
      ping_interval: "2s",
      ping_max: 3,
      jetstream: { store_dir: join(folder, name) },
      ...(size > 1 && { cluster: { name: "chaos", listen: `${HOST}:${route}`, routes } }),
    };
    const path = join(folder, `${name}.conf`);
    await writeFile(path, JSON.stringify(config, null, 2));
    // In a cluster it is healthy once its streams have caught up, and then another may go down.
    let refusals = 0;
    async function isReady() {
      const { ok } = await fetched(http, "/healthz");
      if (!ok && ++refusals < CATCH_UP_LOOKS) return false;
      // A replica on 2.9.10 can fail to catch up for good. Cotejo must then do with the other two.
      if (!ok) behind.add(name);
      refusals = 0;
      return true;
    }
    const child = new Child({ name, program, args: ["-c", path], folder, isReady });
    const loseStore = () =>
      rmSync(join(folder, name), { recursive: true, force: true, maxRetries: 5 });
    return Object.assign(child, { loseStore });
  });
  const state = async ({ http }) =>
    (await fetched(http, "/jsz?accounts=true&consumers=true&config=true")).json();
  const leaderBy = (leaderIn) => async () => {
    const name = leaderIn(await state(ports[0]));
    return members.find((member) => member.name === name);
  };
  return {
    kind: "nats-server",
    url: ports.map(({ client }) => `nats://${HOST}:${client}`).join(","),
    members,
    start: () => Promise.all(members.map((member) => member.start())),
    leaders: Object.entries(LEADERS).map(([name, leaderIn]) => ({
      name,
      find: leaderBy(leaderIn),
    })),
    behind,
    replicas: async () => streamIn(await state(ports[0]), "COTEJO_WORK").config.num_replicas,
  };
}

async function command(port, body) {
  const client = new MongoClient(`mongodb://${HOST}:${port}`, {
    directConnection: true,
    serverSelectionTimeoutMS: ASK_MS,
    socketTimeoutMS: 5 * ASK_MS,
  });
  return client
    .db("admin")
    .command(body)
    .finally(() => client.close());
}

export async function mongoServers({ program, folder, size }) {
  const ports = await several(size, newPort);
  const hosts = ports.map((port) => `${HOST}:${port}`);
  let initiated = false;
  const members = ports.map((port, index) => {
    const name = `mongod-${index + 1}`;
    mkdirSync(join(folder, name));
    const args = [
      `--dbpath=${join(folder, name)}`,
      `--logpath=${join(folder, `${name}.log`)}`,
      "--logappend",
      `--bind_ip=${HOST}`,
      `--port=${port}`,
      "--nounixsocket",
      "--quiet",
      "--wiredTigerCacheSizeGB=1",
      "--setParameter=diagnosticDataCollectionEnabled=false",
      // On SIGTERM it would first wait 15 seconds for clients to move away.
      ...(size > 1
        ? ["--replSet=chaos", "--setParameter=shutdownTimeoutMillisForSignaledShutdown=1000"]
        : []),
    ];
    async function isReady() {
      if (!(await isListening(HOST, port))) return false;
      if (!initiated) return true;
      const { isWritablePrimary, secondary } = await command(port, { hello: 1 });
      return isWritablePrimary || secondary;
    }
    return new Child({ name, program, args, folder, isReady });
  });
  async function primary() {
    const hellos = await Promise.all(ports.map((port) => command(port, { hello: 1 })));
    return members[hellos.findIndex(({ isWritablePrimary }) => isWritablePrimary)];
  }
  return {
    kind: "mongod",
    url: `mongodb://${hosts.join(",")}/cotejo${size > 1 ? "?replicaSet=chaos" : ""}`,
    members,
    async start() {
      await Promise.all(members.map((member) => member.start()));
      if (size === 1) return;
      const config = { _id: "chaos", members: hosts.map((host, _id) => ({ _id, host })) };
      await command(ports[0], { replSetInitiate: config });
      initiated = true;
      await until("a primary", primary);
    },
    leaders: [{ name: "mongod primary", find: primary }],
  };
}
