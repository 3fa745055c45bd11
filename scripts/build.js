// Bundles the command, the client and the console into dist/.
import { mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildConsole } from "../console/build.js";
import { bundledPackages, noticesOf } from "./bundled-packages.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const workers = ["packages", "services"]
  .flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
  )
  .filter((path) => path.endsWith(".worker.ts"));

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: [
    { in: "cli/src/main.ts", out: "cli" },
    { in: "packages/client/src/cotejo.ts", out: "client" },
    { in: "cli/src/stack/keeper.ts", out: "keeper" },
    // A file named *.worker.ts is the entry of a thread or a process.
    ...workers.map((path) => ({ in: path, out: basename(path, ".ts") })),
  ],
  outdir: "dist",
  bundle: true,
  splitting: true,
  chunkNames: "[name]-[hash]",
  format: "esm",
  platform: "node",
  target: "node20.19",
  plugins: [bundledPackages],
  // Bundled CommonJS packages require Node's own modules.
  banner: {
    js: `#!/usr/bin/env node
import { createRequire as requireFrom } from "node:module";
const require = requireFrom(import.meta.url);`,
  },
  metafile: true,
  write: false,
});
const notices = {
  path: join(root, "dist/THIRD-PARTY-NOTICES.txt"),
  contents: noticesOf(root, Object.keys(metafile.inputs)),
};
const files = [...outputFiles, notices, ...(await buildConsole())];

// Another command may be starting from dist/, so each file appears whole and the entry comes last.
const isEntry = ({ path }) => Number(path.endsWith("cli.js"));
for (const { path, contents } of files.toSorted((a, b) => isEntry(a) - isEntry(b))) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, contents, { mode: 0o755 });
  renameSync(`${path}.${process.pid}`, path);
}
