// What `doctor` finds out from the servers and the running services.
import { checkStreams } from "#bus";
import { GetHealth, GetMode, Role, type ReplyOf } from "#contracts";
import { plural, systemClock } from "#runtime";
import type { Connection } from "./connection.ts";

/** A sick replica takes nine tenths of a second to find out that it is. */
const REPLIES_MS = 1_500;
const TOLERATED_SKEW_MS = 5_000;

type Health = ReplyOf<typeof GetHealth>;

const nameOf = ({ roles, process }: Health) => `${roles.join(", ")} (${process})`;

function describeClocks(clocks: { name: string; skewMs: number }[]): string {
  const wrong = clocks
    .filter(({ skewMs }) => Math.abs(skewMs) > TOLERATED_SKEW_MS)
    .map(({ name, skewMs }) => {
      const seconds = Math.round(Math.abs(skewMs) / 1_000);
      return `${name} is ${seconds} s ${skewMs > 0 ? "ahead of" : "behind"} MongoDB's clock`;
    });
  if (wrong.length === 0)
    return `${plural(clocks.length, "clock")} within ${TOLERATED_SKEW_MS / 1_000} s of MongoDB's`;
  throw new Error(`Skew: ${wrong.join("; ")}. Cotejo goes by MongoDB's, so see that it is right.`);
}

function describeReplicas(replicas: Health[]): string {
  const sick = replicas
    .filter(({ ready }) => !ready)
    .map((replica) => {
      const failed = Object.keys(replica.checks).filter((check) => !replica.checks[check]);
      return `${nameOf(replica)} fails its check of ${failed.join(" and ")}`;
    });
  if (sick.length > 0) throw new Error(`Not ready: ${sick.join("; ")}.`);
  return `${replicas.length} ready`;
}

/** Each check gives its finding, or throws it. */
export async function checkupOf(connection: Connection, tenant: string) {
  const { bus, mongodbUrl } = connection;
  if (mongodbUrl) await connection.store();
  const [missing, replicas] = await Promise.all([
    connection.missing(Role.options),
    // There may be none, and a tenant's credentials may not ask.
    bus.callAll(GetHealth, tenant, REPLIES_MS).catch(() => []),
  ]);
  const clocks = [
    ...(mongodbUrl ? [{ name: "this machine", skewMs: systemClock.skewMs() }] : []),
    ...replicas.map((replica) => ({ name: nameOf(replica), skewMs: replica.skewMs })),
  ];

  async function servers() {
    if (missing.length > 0 && !mongodbUrl) throw new Error(`Not running: ${missing.join(", ")}.`);
    const running = Role.options.filter((role) => !missing.includes(role));
    const answer = `NATS ${bus.serverVersion}${mongodbUrl ? " and MongoDB answer" : " answers"}`;
    if (running.length === 0) return `${answer}; services start with each command`;
    // They keep the settings that they were started with, which may not be this command's.
    const stack = running.includes("researcher") && (await bus.call(GetMode, tenant, {}));
    return `${answer}; running${stack ? ` in ${stack.mode} mode` : ""}: ${running.join(", ")}`;
  }

  return {
    ...(clocks.length > 0 && { clocks: async () => describeClocks(clocks) }),
    ...(mongodbUrl && {
      queues: () => checkStreams(bus).then(() => "each stream keeps a message and gives it back"),
    }),
    ...(replicas.length > 0 && { replicas: async () => describeReplicas(replicas) }),
    servers,
  };
}
