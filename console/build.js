import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const pathOf = (url) => fileURLToPath(new URL(url, import.meta.url));
const inPdfJs = (path) => pathOf(new URL(path, import.meta.resolve("pdfjs-dist/package.json")));

/** PDF.js as its makers built it, with the decoder and the fonts that it may ask for. */
const PDF_JS = [
  "legacy/build/pdf.min.mjs",
  "legacy/build/pdf.worker.min.mjs",
  "wasm/openjpeg_nowasm_fallback.js",
  "wasm/LICENSE_OPENJPEG",
  ...readdirSync(inPdfJs("standard_fonts")).map((file) => `standard_fonts/${file}`),
];

/** Leaves PDF.js out of the bundle, so that a browser loads it only to draw a page. */
const pdfJsApart = {
  name: "pdf-js-apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^pdfjs-dist$/ }, () => ({
      path: "./pdf.min.mjs",
      external: true,
    })),
};

/** The samples in base64, in one file that a browser loads only when they are asked for. */
function samples() {
  const folder = pathOf("../examples/sample/");
  const read = (name) => [basename(name), readFileSync(folder + name, "base64")];
  const policies = readdirSync(`${folder}policies`).map((name) => `policies/${name}`);
  const parts = {
    documents: policies.map(read),
    questionnaire: [read("questionnaire.xlsx")],
    text: [read("draft.md")],
    outline: [read("outline.md")],
  };
  return { path: pathOf("../dist/console/samples.json"), contents: JSON.stringify(parts) };
}

/** The files of dist/console, which the gateway serves. */
export async function buildConsole() {
  const { outputFiles } = await build({
    absWorkingDir: pathOf("."),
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
    plugins: [pdfJsApart],
    write: false,
  });
  const copies = PDF_JS.map((file) => ({
    path: pathOf(`../dist/console/${basename(file)}`),
    contents: readFileSync(inPdfJs(file)),
  }));
  return [...outputFiles, ...copies, samples()];
}
