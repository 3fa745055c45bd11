// What processes and databases have used. CPU and memory come from /proc, so they need Linux.
import { existsSync, readFileSync } from "node:fs";
import { MongoClient } from "mongodb";

const MS_PER_TICK = 10;
const proc = (pid, file) =>
  existsSync("/proc") ? readFileSync(`/proc/${pid}/${file}`, "utf8") : "";

export function cpuMsOf(pid) {
  const [user, system] = proc(pid, "stat").split(") ").at(-1).split(" ").slice(11);
  return (Number(user) + Number(system)) * MS_PER_TICK;
}

export const residentMbOf = (pid) =>
  Number(/VmRSS:\s*(\d+)/.exec(proc(pid, "status"))?.[1]) / 1_024;

/** Flushes the server, so that no side waits for the other's data, and gives a database's size as BSON. */
export async function flushAndWeigh(url) {
  const client = new MongoClient(url);
  try {
    await client.db("admin").command({ fsync: 1 });
    return (await client.db().stats()).dataSize;
  } finally {
    await client.close();
  }
}
