import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Env, Hono } from "hono";
import { etag } from "hono/etag";
import { getMimeType } from "hono/utils/mime";

/** Serves the built console. It is read once, so no request ever names a path on the server. */
export async function serveConsole<E extends Env>(app: Hono<E>): Promise<void> {
  const folder = dirname(createRequire(import.meta.url).resolve("#dist/console/index.html"));
  for (const name of await readdir(folder)) {
    const type = name.endsWith(".pfb") ? "application/x-font-type1" : getMimeType(name);
    if (!type) continue;
    const bytes = await readFile(join(folder, name));
    const headers = { "content-type": type, "cache-control": "no-cache" };
    app.get(name === "index.html" ? "/" : `/${name}`, etag(), (c) => c.body(bytes, 200, headers));
  }
}
