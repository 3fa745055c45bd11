// Real servers, and each role in a process of its own, whose memory can be read.
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { MongoClient } from "mongodb";
import { pino } from "pino";
import { Bus, connectNats } from "#bus";
import { Client } from "#client";
import { choosePort } from "../../../cli/src/stack/ports.ts";
import { cotejo, folderWith, launch } from "../../support/command.ts";
import { callerOf } from "../../support/gateway.ts";
import { startConfiguredNats, startEmbedded } from "../../support/servers.ts";

const LOOPBACK = "127.0.0.1";
const PROBE = new URL("probe.js", import.meta.url);

export const megabytes = (bytes) => Number((bytes / 1e6).toFixed(1));
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export const toolCall = (name, json) =>
  `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${json}}}`;

/** Posts one message of MCP, and gives the text of the reply. */
const mcpOf = (url, token) => async (body) => {
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
  };
  return (await fetch(`${url}/mcp`, { method: "POST", headers, body })).text();
};

export function print(rows, asJson) {
  if (asJson) for (const row of rows) console.log(JSON.stringify(row));
  else console.table(rows);
}

export async function startInstallation({ policy = {}, env: extra = {} } = {}) {
  const monitor = `${LOOPBACK}:${await choosePort(LOOPBACK)}`;
  const home = folderWith({
    "policy.json": JSON.stringify(policy),
    "nats.conf": `http: "${monitor}"\njetstream { store_dir: $STORE }\n`,
  });
  const [nats, mongod] = await Promise.all([
    startConfiguredNats(home, "nats.conf"),
    startEmbedded("mongod"),
  ]);
  const env = {
    COTEJO_HOME: home,
    COTEJO_LOG_LEVEL: "error",
    NATS_URL: `nats://${nats.address}`,
    MONGODB_URL: mongod.url,
    ...extra,
  };
  const bus = await Bus.connect(env.NATS_URL, pino({ enabled: false }));
  const bare = await connectNats(env.NATS_URL, "bench");
  const mongo = new MongoClient(mongod.url, { maxPoolSize: 1 });
  const running = new Set();

  async function serve(role) {
    const port = await choosePort(LOOPBACK);
    const address = role === "gateway" ? ["--port", String(await choosePort(LOOPBACK))] : [];
    const child = launch(["serve", role, "--json", ...address], {
      ...env,
      COTEJO_MONITOR_PORT: String(port),
      NODE_OPTIONS: `--expose-gc --import=${PROBE}`,
    });
    running.add(child);
    const { http } = await child.ready();
    return {
      role,
      http,
      pid: child.pid,
      errors: () => child.output.stderr.split("\n").filter(Boolean),
      metrics: async () => (await fetch(`http://${LOOPBACK}:${port}/metrics`)).text(),
      /**
       * In bytes: `rss`, and `live`, which is the heap and buffers that outlast a collection. With
       * COUNT_ALLOCATION set it is only `allocated`, and nothing is collected.
       */
      async memory({ snapshot = false } = {}) {
        child.output.stdout = "";
        child.signal(snapshot ? "SIGURG" : "SIGUSR2");
        while (!child.output.stdout.endsWith("\n")) {
          if (await Promise.race([sleep(10), child.ended]))
            throw new Error(`The ${role} has exited: ${child.output.stderr}`);
        }
        return JSON.parse(child.output.stdout);
      },
      stop: () => running.delete(child) && child.stop("SIGKILL"),
    };
  }

  return {
    env,
    db: mongo.db(),
    serve,
    natsReport: async (page) => (await fetch(`http://${monitor}/${page}`)).json(),
    /** A tenant's ways in: its client, a bare connection, HTTP, and MCP's tools. */
    async tenant(tenant, gatewayUrl) {
      const args = ["tokens", "create", "--json", "--user", "ana", "--role", "operator"];
      const [{ token }] = (await cotejo([...args, "--tenant", tenant], env)).json;
      const [http, mcp] = [callerOf(gatewayUrl, token), mcpOf(gatewayUrl, token)];
      const tool = (name, input) => mcp(toolCall(name, JSON.stringify(input)));
      return { tenant, client: new Client(bus, tenant), bare, http, mcp, tool };
    },
    async stop() {
      await Promise.all([...running].map((child) => child.stop("SIGKILL")));
      await Promise.all([bus.close(), bare.close(), mongo.close()]);
      await Promise.all([nats.stop(), mongod.stop()]);
      rmSync(home, { recursive: true });
    },
  };
}
