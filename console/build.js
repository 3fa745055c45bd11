import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** The files of dist/console, which the gateway serves. */
export async function buildConsole() {
  const { outputFiles } = await build({
    absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
    entryPoints: [
      { in: "src/main.tsx", out: "console" },
      { in: "styles/index.css", out: "console" },
      "index.html",
      "icon.svg",
    ],
    outdir: "../dist/console",
    loader: { ".html": "copy", ".svg": "copy", ".csv": "text" },
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome123", "firefox121", "safari17.5"],
    write: false,
  });
  return outputFiles;
}
