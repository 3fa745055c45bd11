import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

export type ServerName = "nats-server" | "mongod";

/** How to reach an embedded server. It is stored, so that its URL survives restarts. */
export interface Access {
  readonly format: 1;
  readonly port: number;
  readonly password: string;
  /** Whether the server has been given its user. */
  readonly provisioned: boolean;
}

interface Server {
  urlOf(access: Access, host: string): string;
  /** Writes what the server needs into its folder, and returns its arguments. */
  prepare(folder: string, access: Access, host: string): Promise<string[]>;
  provision?(access: Access): Promise<void>;
}

export const LOOPBACK = "127.0.0.1";
const USER = "cotejo";
/** In the embedded NATS's folder, once `cotejo permissions --embedded` has been run. */
export const PERMISSIONS_FILE = "permissions.conf";

/** The address at which this machine reaches a server that listens on `host`. */
export const reachable = (host: string) => (["0.0.0.0", "::"].includes(host) ? LOOPBACK : host);

const authority = ({ port, password }: Access, host: string) =>
  `${USER}:${password}@${host.includes(":") ? `[${host}]` : host}:${port}`;

/** The stack's own user keeps its URL when permissions come on, and takes the services' rights. */
async function natsUsers(permissionsPath: string, password: string): Promise<object[]> {
  if (!existsSync(permissionsPath)) return [{ user: USER, password }];
  try {
    const file = JSON.parse(await readFile(permissionsPath, "utf8")) as {
      authorization: { users: { user: string }[] };
    };
    return file.authorization.users.map((entry) =>
      entry.user === "services" ? { ...entry, user: USER, password } : entry,
    );
  } catch {
    throw new Error(`${permissionsPath} is damaged. Delete it, and add its tenants again.`);
  }
}

export const SERVERS: Record<ServerName, Server> = {
  "nats-server": {
    urlOf: (access, host) => `nats://${authority(access, reachable(host))}`,
    async prepare(folder, { port, password }, host) {
      // In a file, because any user can read a process's arguments.
      const config = join(folder, "server.conf");
      const authorization = { users: await natsUsers(join(folder, PERMISSIONS_FILE), password) };
      await writeFile(config, JSON.stringify({ authorization }, null, 2), { mode: 0o600 });
      return ["-c", config, "-a", host, "-p", String(port), "-js", "-sd", join(folder, "data")];
    },
  },
  mongod: {
    urlOf: (access) => `mongodb://${authority(access, LOOPBACK)}/cotejo?authSource=admin`,
    prepare: async (folder, { port }) => [
      `--dbpath=${join(folder, "data")}`,
      `--bind_ip=${LOOPBACK}`,
      `--port=${port}`,
      "--auth",
      "--nounixsocket",
      "--quiet",
      "--wiredTigerCacheSizeGB=1",
      "--setParameter=diagnosticDataCollectionEnabled=false",
    ],
    async provision(access) {
      const { admin } = await import("./mongod-admin.ts");
      // A new mongod lets the first user be made from loopback. If it refuses, an interrupted
      // start has made the user already, and signing in shows that.
      const user = {
        createUser: USER,
        pwd: access.password,
        roles: ["root"],
        writeConcern: { j: true },
      };
      await admin(`mongodb://${LOOPBACK}:${access.port}`, user).catch(() =>
        admin(this.urlOf(access, LOOPBACK), { ping: 1 }),
      );
    },
  },
};
