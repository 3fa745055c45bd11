import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { sendSignal } from "./signals.ts";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** A developer's own key and servers must never reach a test. */
export const INHERITED = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(ANTHROPIC_|COTEJO_|TYPESAFE_|NATS_|OTEL_|MONGODB_URL)/.test(name),
  ),
);

/** Starts the built `cotejo` command. */
export function launch(args, env) {
  const child = spawn(process.execPath, [CLI, ...args], {
    env: { ...INHERITED, COTEJO_LOCAL_MODELS: "off", ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const ended = once(child, "close").then(([code]) => ({
    ...output,
    code,
    get json() {
      return output.stdout
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
  }));
  return {
    pid: child.pid,
    output,
    ended,
    signal: (signal) => sendSignal(child.pid, signal),
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return ended;
    },
    /** The first value that it prints with --json, which a service prints once it is ready. */
    async ready() {
      while (!output.stdout.includes("\n")) {
        const exited = await Promise.race([once(child.stdout, "data").then(() => false), ended]);
        if (exited) throw new Error(`cotejo ${args.join(" ")} exited: ${output.stderr}`);
      }
      return JSON.parse(output.stdout.split("\n")[0]);
    },
  };
}

export const cotejo = (args, env) => launch(args, env).ended;

/** A new temporary folder holding these files. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "cotejo-test-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** The settings that put a process's clock ahead, or with a negative number, behind. */
export const skewedBy = (ms) => ({
  NODE_OPTIONS: `--import ${new URL("skew.js", import.meta.url).href}`,
  TEST_SKEW_MS: String(ms),
});
