import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { create } from "tar";
import { expect, it, onTestFinished, vi } from "vitest";
import { scratch } from "../../../test/support/system.ts";
import { fromRelease } from "./installers.ts";
import { ensureProgram } from "./programs.ts";

const CACHED = "cache/programs/nats-server.files/nats-server";
const programSaying = (version) => `#!/bin/sh\necho nats-server: v${version}\n`;

/** A vendor's release page on loopback, and a PATH that holds only `onPath`. */
async function vendor({ checksum, onPath, cached } = {}) {
  const folder = scratch({
    "release/nats-server": programSaying("2.14.1"),
    ...(onPath && { "bin/nats-server": programSaying(onPath) }),
    ...(cached && { [CACHED]: programSaying(cached) }),
  });
  if (cached) {
    chmodSync(join(folder, CACHED), 0o755);
    symlinkSync("nats-server.files/nats-server", join(folder, "cache/programs/nats-server"));
  }
  chmodSync(join(folder, "release/nats-server"), 0o755);
  if (onPath) chmodSync(join(folder, "bin/nats-server"), 0o755);
  await create({ gzip: true, cwd: folder, file: join(folder, "release.tgz") }, ["release"]);
  const archive = readFileSync(join(folder, "release.tgz"));
  const sums = `${"0".repeat(64)}  other.tgz\n${checksum ?? createHash("sha256").update(archive).digest("hex")}  release.tgz\n`;
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response.end(url === "/SHA256SUMS" ? sums : archive);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  vi.stubEnv("PATH", join(folder, "bin"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close();
  });
  const base = `http://127.0.0.1:${server.address().port}`;
  const release = fromRelease({
    archive: `${base}/release.tgz`,
    checksums: `${base}/SHA256SUMS`,
    program: "nats-server",
  });
  const ensure = (...earlier) =>
    ensureProgram("nats-server", join(folder, "cache"), new AbortController().signal, [
      ...earlier,
      release,
    ]);
  return { folder, requests, ensure };
}

const broken = {
  from: "with a package manager",
  available: async () => true,
  install: () => Promise.reject(new Error("no such package")),
};

it("downloads a release once, when the package manager fails and two commands ask at once", async () => {
  const { requests, ensure } = await vendor();
  const [path, same] = await Promise.all([ensure(broken), ensure(broken)]);
  expect([same, await ensure()]).toEqual([path, path]);
  expect(readFileSync(path, "utf8")).toContain("2.14.1");
  expect(requests).toEqual(["/SHA256SUMS", "/release.tgz"]);
});

it("refuses a download that does not match its checksum, and names each failure", async () => {
  const { ensure } = await vendor({ checksum: "f".repeat(64) });
  await expect(ensure(broken)).rejects.toThrow(
    /on PATH.*no such package.*does not match its checksum/s,
  );
  await expect(ensure()).rejects.toThrow("checksum");
});

it.each([
  ["2.15.0", "bin"],
  ["2.10.1", "cache/programs"],
  ["2.9.9", "cache/programs"],
])("with version %s on PATH, uses the program in %s", async (onPath, where) => {
  const { folder, ensure } = await vendor({ onPath });
  expect(await ensure()).toBe(join(folder, where, "nats-server"));
});

it("replaces an outdated copy in the cache, under the same link", async () => {
  const { folder, ensure } = await vendor({ cached: "2.9.10" });
  expect(await ensure()).toBe(join(folder, "cache/programs/nats-server"));
  expect(readFileSync(await ensure(), "utf8")).toContain("2.14.1");
  expect(existsSync(join(folder, CACHED))).toBe(false);
});

it("keeps an outdated copy when no newer one can be had, and does not ask again at once", async () => {
  const { requests, ensure } = await vendor({ cached: "2.9.10", checksum: "f".repeat(64) });
  for (const _ of [1, 2]) expect(readFileSync(await ensure(), "utf8")).toContain("2.9.10");
  expect(requests).toEqual(["/SHA256SUMS", "/release.tgz"]);
});
