// What processes and databases have used. CPU and memory come from /proc, so they need Linux.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { MongoClient } from "mongodb";

const MS_PER_TICK = 10;
const proc = (pid, file) =>
  existsSync("/proc") ? readFileSync(`/proc/${pid}/${file}`, "utf8") : "";

export function cpuMsOf(pid) {
  const [user, system] = proc(pid, "stat").split(") ").at(-1).split(" ").slice(11);
  return (Number(user) + Number(system)) * MS_PER_TICK;
}

/** A process and all that it has started. */
export function familyOf(pid) {
  const { stdout } = spawnSync("pgrep", ["-P", String(pid)], { encoding: "utf8" });
  return [pid, ...stdout.split("\n").filter(Boolean).flatMap(familyOf)];
}

export const residentMbOf = (pid) =>
  Number(/VmRSS:\s*(\d+)/.exec(proc(pid, "status"))?.[1]) / 1_024;

/** The time that all cores have had, that they had nothing to do, and that the host kept from them. */
export function machineMs() {
  const ticks = proc(".", "stat").split(/\s+/, 9).slice(1);
  const ms = ticks.map((count) => Number(count) * MS_PER_TICK);
  const [idle, waitingForDisk, , , stolen] = ms.slice(3);
  return { total: ms.reduce((a, b) => a + b, 0), idle: idle + waitingForDisk, stolen };
}

/**
 * Flushes the server, so that no side waits for the other's data. Gives a database's size as BSON,
 * and the server's flushes of its journal so far.
 */
export async function flushAndWeigh(url) {
  const client = new MongoClient(url);
  try {
    await client.db("admin").command({ fsync: 1 });
    const { log } = (await client.db("admin").command({ serverStatus: 1 })).wiredTiger;
    return {
      bytes: (await client.db().stats()).dataSize,
      flushes: log["log sync operations"],
      flushMs: log["log sync time duration (usecs)"] / 1_000,
    };
  } finally {
    await client.close();
  }
}
