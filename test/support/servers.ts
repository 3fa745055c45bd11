import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import envPaths from "env-paths";
import { choosePort } from "../../cli/src/stack/ports.ts";
import { ensureProgram } from "../../cli/src/stack/programs.ts";
import { ServerProcess } from "../../cli/src/stack/server-process.ts";
import { sendSignal } from "./signals.ts";

export const programOf = (name) =>
  ensureProgram(name, envPaths("cotejo", { suffix: "" }).cache, new AbortController().signal);

/** A server as a child process, which a test can kill, pause and start again on the same port. */
export async function startEmbedded(name) {
  const folder = mkdtempSync(join(tmpdir(), "cotejo-server-"));
  const launch = { server: name, program: await programOf(name), folder, host: "127.0.0.1" };
  const server = await ServerProcess.start(launch);
  const pid = () => Number(readFileSync(join(folder, "server.pid"), "utf8"));
  return {
    url: server.url,
    pid,
    signal: (signal) => sendSignal(pid(), signal),
    kill: () => server.stop("SIGKILL"),
    restart: () => server.restart(),
    wipe: () => rmSync(join(folder, "data"), { recursive: true }),
    async stop() {
      await server.stop("SIGKILL");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

const IMAGES = {
  "nats-server": {
    image: "nats:2.14",
    command: ["-js"],
    port: 4222,
    ready: /Server is ready/,
    scheme: "nats",
    path: "",
  },
  mongod: {
    image: "mongo:8.0",
    command: ["mongod"],
    // With the image's own value, mongod refuses to start on Linux 6.19 and later.
    env: { GLIBC_TUNABLES: "glibc.pthread.rseq=1" },
    port: 27017,
    ready: /Waiting for connections/,
    scheme: "mongodb",
    path: "/cotejo",
  },
};

async function startContainer(name) {
  const { GenericContainer, Wait } = await import("testcontainers");
  const { image, command, env = {}, port, ready, scheme, path } = IMAGES[name];
  const container = await new GenericContainer(image)
    .withCommand(command)
    .withEnvironment(env)
    .withExposedPorts(port)
    .withWaitStrategy(Wait.forLogMessage(ready))
    .start();
  return {
    url: `${scheme}://${container.getHost()}:${container.getMappedPort(port)}${path}`,
    stop: () => container.stop(),
  };
}

/** In a container where a Docker engine answers, and embedded elsewhere. */
export const startServer = (name) =>
  process.env.TEST_SERVERS === "docker" ? startContainer(name) : startEmbedded(name);

/** A database of its own on the server at `url`. */
export const freshDatabase = (url) =>
  url.replace(/\/cotejo(?=\?|$)/, `/test_${Math.random().toString(36).slice(2)}`);

/** A NATS server that reads `config`, a file in `folder`, in place of the embedded stack's own. */
export async function startConfiguredNats(folder, config) {
  const port = await choosePort("127.0.0.1");
  const data = mkdtempSync(join(tmpdir(), "cotejo-server-"));
  const args = ["-c", config, "-a", "127.0.0.1", "-p", String(port)];
  const child = spawn(await programOf("nats-server"), args, {
    cwd: folder,
    env: { STORE: data },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  const exited = once(child, "close");
  await new Promise((resolve, reject) => {
    child.stderr.setEncoding("utf8").on("data", (text) => {
      if ((log += text).includes("Server is ready")) resolve();
    });
    void exited.then(() => reject(new Error(`nats-server exited: ${log}`)));
  });
  return {
    address: `127.0.0.1:${port}`,
    log: () => log,
    reload: () => child.kill("SIGHUP"),
    async stop() {
      child.kill("SIGKILL");
      await exited;
      rmSync(data, { recursive: true, force: true });
    },
  };
}
