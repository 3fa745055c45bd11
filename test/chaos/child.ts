import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sendSignal } from "../support/signals.ts";

const START_MS = 60_000;
const STOP_MS = 40_000;

const alive = new Set();
// A paused process would outlast any gentler signal.
process.on("exit", () => alive.forEach((child) => child.kill("SIGKILL")));

/** Repeats `look` until it returns something. What it throws counts as not yet. */
export async function until(what, look, forMs = START_MS) {
  const giveUpAt = Date.now() + forMs;
  let reason = "";
  do {
    try {
      const seen = await look();
      if (seen) return seen;
    } catch (error) {
      reason = error.message;
    }
    await sleep(100);
  } while (Date.now() < giveUpAt);
  throw new Error(`Gave up waiting for ${what}. ${reason}`);
}

/** A process that can be killed, paused and started again. `isReady` is given its standard output. */
export class Child {
  #launch;
  #process;
  #retired = false;
  /** How often it ended when nobody had asked it to. */
  crashes = 0;

  constructor(launch) {
    this.name = launch.name;
    this.#launch = launch;
  }

  async start() {
    if (this.#retired) return;
    const { program, args, env, folder, isReady } = this.#launch;
    const log = openSync(join(folder, `${this.name}.log`), "a");
    const child = spawn(program, args, { env, stdio: ["ignore", "pipe", log] });
    closeSync(log);
    this.#process = child;
    alive.add(child);
    let printed = "";
    child.stdout.on("data", (text) => (printed += text));
    child.once("exit", () => {
      alive.delete(child);
      if (!child.killed) this.crashes++;
    });
    await once(child, "spawn").catch((error) => {
      alive.delete(child);
      throw error;
    });
    await until(`${this.name} to start`, async () => !alive.has(child) || isReady(printed));
    if (!alive.has(child) && !child.killed) {
      // A service gives up on servers that are away for 20 seconds, and its supervisor tries again.
      if (child.exitCode !== 3) throw new Error(`${this.name} did not start. See its log.`);
      this.crashes--;
      await this.start();
    }
  }

  signal(signal) {
    if (alive.has(this.#process)) sendSignal(this.#process.pid, signal);
  }

  /** Ends it for good, although a repair may still be under way. */
  retire() {
    this.#retired = true;
    return this.stop("SIGKILL");
  }

  async stop(signal) {
    const child = this.#process;
    if (!alive.has(child)) return;
    child.kill(signal);
    await until(`${this.name} to exit`, () => !alive.has(child), STOP_MS);
  }
}
