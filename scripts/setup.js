// Makes a checkout runnable: installs its packages and builds it, each only when out of date.
// It runs before anything is installed, so it uses nothing but Node.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

// npm writes its own lock file last, so an interrupted install leaves none.
const needsPackages = () =>
  changedAt("node_modules/.package-lock.json") + 1_000 < changedAt("package-lock.json");

function needsBuild() {
  const sources = ["contracts/src", "packages", "services", "cli", "console"].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
  );
  const builtAt = changedAt("dist/cli.js");
  return [...sources, "package.json"].some((file) => changedAt(file) > builtAt);
}

/** Two commands may start in a fresh clone at once. A port is a lock that a crash cannot leave held. */
async function takeTurn() {
  const port = 12_000 + (createHash("sha256").update(root).digest().readUInt16BE() % 7_000);
  for (let waited = 0; waited < 300; waited++) {
    const lock = createServer().listen(port, "127.0.0.1");
    if (await once(lock, "listening").catch(() => false)) return lock;
    await sleep(1_000);
    if (!needsPackages()) break;
  }
  return undefined;
}

if (needsPackages()) {
  const lock = await takeTurn();
  if (needsPackages()) {
    console.error("Installing packages, once…");
    const args = [
      "ci",
      "--include=dev",
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      "--loglevel=error",
    ];
    // Standard output is kept for the command's own results.
    const { status } = spawnSync("npm", args, { cwd: root, stdio: ["ignore", 2, 2] });
    if (status !== 0) process.exit(3);
  }
  lock?.close();
}
if (needsBuild()) await import("./build.js");
