// Which third-party packages go inside the bundle, and the notices that their licences ask for.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Those that most commands load, which Node would find and compile file by file at every start.
 * The rest stay outside: they have native code or files of their own, or are seldom loaded.
 */
const BUNDLED = new Set([
  "@exodus/bytes",
  "@nats-io/jetstream",
  "@nats-io/transport-node",
  "@noble/hashes",
  "@orama/stemmers",
  "commander",
  "env-paths",
  "fflate",
  "franc-min",
  "htmlparser2",
  "ignore",
  "lru-cache",
  "markdown-it",
  "mongodb",
  "p-limit",
  "pino",
  "proper-lockfile",
  "which",
  "zod",
]);

const packageOf = (specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0];
const folderOf = (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0];
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

export const bundledPackages = {
  name: "bundled-packages",
  setup(build) {
    build.onResolve({ filter: /^[@\w]/ }, ({ path, importer, kind }) => {
      if (kind === "entry-point") return undefined;
      const [name, within] = [packageOf(path), folderOf(importer)];
      // An optional peer, such as the MongoDB driver's Kerberos, is for the user to install.
      const external = within
        ? manifestIn(within).peerDependenciesMeta?.[name]?.optional
        : !BUNDLED.has(name);
      return external ? { path, external } : undefined;
    });
    // Half of zod is its messages in other languages, which `z` would keep in the bundle.
    build.onLoad({ filter: /node_modules\/zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

/** The licence of each package that has a file among `inputs`. */
export function noticesOf(root, inputs) {
  const folders = new Set(inputs.flatMap((path) => folderOf(join(root, path)) ?? []));
  const notices = [...folders].map((folder) => {
    const { name, version, license, author } = manifestIn(folder);
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(join(folder, file), "utf8").trim());
    const by = author ? `, by ${author.name ?? author}` : "";
    return [`${name} ${version} (${license})${by}`, ...texts].join("\n\n");
  });
  return `${[...new Set(notices)].sort((a, b) => a.localeCompare(b, "en")).join("\n\n----\n\n")}\n`;
}
