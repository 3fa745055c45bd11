// The linter's rule against circles passes over imports of types, and knows nothing of folders.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { describe, expect, it } from "vitest";

const ROOT = new URL("../", import.meta.url);
const read = (path) => readFileSync(new URL(path, ROOT), "utf8");
const ALIASES = JSON.parse(read("package.json")).imports;
const SPECIFIER = /\b(?:from |import[ (]\s*)"([.#][^"]+)"/g;

function resolve(file, specifier) {
  if (specifier.startsWith(".")) return posix.join(posix.dirname(file), specifier);
  const [alias, rest] = specifier.split("/");
  return posix.normalize(rest ? ALIASES[`${alias}/*`].replace("*", rest) : ALIASES[alias]);
}

const files = ["contracts", "packages", "services", "cli"]
  .flatMap((top) =>
    readdirSync(new URL(top, ROOT), { recursive: true }).map((path) =>
      posix.join(top, path.replaceAll("\\", "/")),
    ),
  )
  .filter((file) => /\/src\/.*(?<!\.test)\.ts$/.test(file));

/** Each import as `[importer, imported]`, whether of values or of types, and lazy or not. */
const imports = files.flatMap((file) =>
  Array.from(read(file).matchAll(SPECIFIER), ([, specifier]) => [file, resolve(file, specifier)]),
);

/** At least one circle from each group of nodes that reach each other. */
function circlesIn(edges) {
  const circles = [];
  const done = new Set();
  const visit = (node, path) => {
    if (path.includes(node)) circles.push([...path.slice(path.indexOf(node)), node].join(" → "));
    else if (!done.has(node)) {
      for (const [from, to] of edges) if (from === node) visit(to, [...path, node]);
      done.add(node);
    }
  };
  for (const [node] of edges) visit(node, []);
  return [...new Set(circles)];
}

/** A file at the top of a service counts as a folder of its own. */
const folderOf = (file) => /^services\/[^/]+\/src\/[^/]+/.exec(file)?.[0];

describe("the source's imports", () => {
  it("are read with those of types and of packages, and a circle among them is found", () => {
    const [client, api] = ["packages/client/src/client.ts", "packages/client/src/api.ts"];
    expect(imports).toContainEqual([client, api]);
    expect(imports).toContainEqual([client, "contracts/src/index.ts"]);
    expect(circlesIn([[api, client], ...imports])).toContain(`${api} → ${client} → ${api}`);
  });

  it("form no circle between files", () => {
    expect(circlesIn(imports)).toEqual([]);
  });

  it("form no circle between the folders of a service", () => {
    const between = imports
      .map((pair) => pair.map(folderOf))
      .filter(([from, to]) => from && to && from !== to);
    expect(between).not.toEqual([]);
    expect(circlesIn(between)).toEqual([]);
  });
});
