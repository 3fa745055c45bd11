import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import MarkdownIt from "markdown-it";
import { expect, it } from "vitest";
import manifest from "../package.json" with { type: "json" };

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const DOCS = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const PAGES = ["README.md", "CONTRIBUTING.md", ...DOCS];

const textOf = (page) => readFileSync(join(ROOT, page), "utf8");
const tokensOf = (page) => new MarkdownIt().parse(textOf(page), {});

/** As GitHub makes them. */
const anchorsOf = (page) =>
  tokensOf(page)
    .filter((_, at, tokens) => tokens[at - 1]?.type === "heading_open")
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\p{L}\d _-]/gu, "")
        .replaceAll(" ", "-"),
    );

const localLinksOf = (page) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .map((token) => token.attrGet("href") ?? token.attrGet("src"))
    .filter((link) => link && !/^https?:/.test(link))
    .map((link) => {
      const [path, anchor] = link.split("#");
      return { page, target: path ? join(dirname(page), path) : page, anchor };
    });

it("has no link to a missing file or heading", () => {
  const anchors = new Map(PAGES.map((page) => [page, anchorsOf(page)]));
  const broken = PAGES.flatMap(localLinksOf).filter(({ target, anchor }) =>
    anchor ? !anchors.get(target)?.includes(anchor) : !existsSync(join(ROOT, target)),
  );
  expect(broken).toEqual([]);
});

it("links to every page from the README", () => {
  const linked = new Set(localLinksOf("README.md").map(({ target }) => target));
  expect(DOCS.filter((page) => !linked.has(page))).toEqual([]);
});

it("names only npm scripts that exist", () => {
  const named = PAGES.flatMap((page) =>
    Array.from(textOf(page).matchAll(/npm run (?:--silent )?([a-z][\w:-]*)/g), ([, name]) => name),
  );
  expect(named.filter((name) => name !== "bench:NAME" && !manifest.scripts[name])).toEqual([]);
});
