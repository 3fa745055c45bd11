// The provider and the peer run in processes of their own, and take orders over IPC.
import { fork } from "node:child_process";
import { once } from "node:events";

/** One order at a time. */
export async function startChild(file, env = {}) {
  const child = fork(new URL(file, import.meta.url), { env: { ...process.env, ...env } });
  const exited = once(child, "exit");
  const reply = async () => {
    const [message] = await Promise.race([once(child, "message"), exited]);
    if (child.exitCode !== null || child.signalCode) throw new Error(`${file} exited.`);
    return message;
  };
  return {
    ...(await reply()),
    pid: child.pid,
    ask: (order) => (child.send(order), reply()),
    stop: () => (child.kill("SIGKILL"), exited),
  };
}

export function obey(greeting, handle) {
  process.on("message", (order) => void handle(order).then((reply) => process.send(reply)));
  process.on("disconnect", () => process.exit());
  process.send(greeting);
}
