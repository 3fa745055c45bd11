// The built `cotejo` command, with each replica of each role in a process of its own.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { allSettled } from "#runtime";
import { API_KEY } from "../fakes/messages-api.ts";
import { CLI, cotejo, INHERITED, skewedBy } from "../support/command.ts";
import { openLink } from "../support/link.ts";
import { programOf } from "../support/servers.ts";
import { Child } from "./child.ts";
import { mongoServers, natsServers, newPort } from "./servers.ts";

const SKEW_MS = 600_000;

/** Nothing runs until `start`, so that `stop` can always be reached. */
export async function deploymentOf(options, { folder, policy, providerUrl }) {
  const { cluster, natsServer, replicas, ackWaitMs, stallMs, linked } = options;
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
  const allLinks = [];
  async function serve(role, n, ahead) {
    const name = `${role}-${n}`;
    const links = linked && { nats: await openLink(nats.url), mongodb: await openLink(mongo.url) };
    if (links) allLinks.push(...Object.values(links));
    const child = new Child({
      name,
      program: process.execPath,
      args: [CLI, "serve", role, "--json", ...(role === "gateway" ? [`--port=${httpPort}`] : [])],
      env: {
        ...skewedBy(ahead ? SKEW_MS : -SKEW_MS),
        ...env,
        ANTHROPIC_API_KEY: `${API_KEY}~${name}`,
        ...(links && { NATS_URL: links.nats.url, MONGODB_URL: links.mongodb.url }),
        ...(role === "gatekeeper" && n === 1 && { COTEJO_MONITOR_PORT: monitorPort }),
      },
      folder,
      isReady: (printed) => printed.includes("\n"),
    });
    return Object.assign(child, { links });
  }
  const services = await Promise.all(
    Object.entries(replicas).map(async ([role, count], place) => ({
      kind: role,
      members: await Promise.all(
        Array.from({ length: count }, (_, n) => serve(role, n + 1, (place + n) % 2 === 0)),
      ),
    })),
  );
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
    async stop() {
      await Promise.all(members.map((member) => member.retire()));
      for (const link of allLinks) link.close();
    },
  };
}
