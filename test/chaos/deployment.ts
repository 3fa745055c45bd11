// The built `cotejo` command, with each replica of each role in a process of its own.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { allSettled } from "#runtime";
import { API_KEY } from "../fakes/messages-api.ts";
import { CLI, cotejo, INHERITED } from "../support/command.ts";
import { programOf } from "../support/servers.ts";
import { Child } from "./child.ts";
import { mongoServers, natsServers, newPort } from "./servers.ts";

/** Nothing runs until `start`, so that `stop` can always be reached. */
export async function deploymentOf(options, { folder, policy, providerUrl }) {
  const { cluster, natsServer, replicas, ackWaitMs, stallMs } = options;
  const size = cluster ? 3 : 1;
  const program = natsServer ?? (await programOf("nats-server"));
  const nats = await natsServers({ program, folder, size });
  const mongo = await mongoServers({ program: await programOf("mongod"), folder, size });
  writeFileSync(join(folder, "policy.json"), JSON.stringify(policy));
  const env = {
    ...INHERITED,
    COTEJO_HOME: folder,
    COTEJO_LOCAL_MODELS: "off",
    NATS_URL: nats.url,
    MONGODB_URL: mongo.url,
    ANTHROPIC_BASE_URL: providerUrl,
    ANTHROPIC_API_KEY: API_KEY,
    COTEJO_ACK_WAIT_MS: String(ackWaitMs),
    COTEJO_STREAM_IDLE_SECONDS: String(stallMs / 1_000),
    ...options.env,
  };
  const [httpPort, monitorPort] = [await newPort(), await newPort()];
  const serve = (role, n) =>
    new Child({
      name: `${role}-${n}`,
      program: process.execPath,
      args: [CLI, "serve", role, "--json", ...(role === "gateway" ? [`--port=${httpPort}`] : [])],
      env: {
        ...env,
        ...(role === "gatekeeper" && n === 1 && { COTEJO_MONITOR_PORT: monitorPort }),
      },
      folder,
      isReady: (printed) => printed.includes("\n"),
    });
  const services = Object.entries(replicas).map(([role, count]) => ({
    kind: role,
    members: Array.from({ length: count }, (_, n) => serve(role, n + 1)),
  }));
  const members = [nats, mongo, ...services].flatMap((group) => group.members);

  return {
    folder,
    nats,
    mongo,
    services,
    members,
    httpUrl: replicas.gateway ? `http://127.0.0.1:${httpPort}` : undefined,
    metricsUrl: `http://127.0.0.1:${monitorPort}/metrics`,
    async start() {
      await allSettled([nats.start(), mongo.start()]);
      await allSettled(services.flatMap((group) => group.members).map((one) => one.start()));
    },
    async tokenFor(tenant) {
      const args = ["tokens", "create", "--json", "--user=chaos", `--tenant=${tenant}`];
      const made = await cotejo(args, env);
      if (made.code !== 0) throw new Error(made.stderr);
      return made.json[0].token;
    },
    stop: () => Promise.all(members.map((member) => member.retire())),
  };
}
