import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import which from "which";
import type { ServerName } from "./servers.ts";

/** One way to get a program into a folder, without root. */
export interface Installer {
  readonly from: string;
  /** It may give a version that is past support, so it is used only when there is no other. */
  readonly isLastResort?: boolean;
  available(): Promise<boolean>;
  /** Returns the program's path. */
  install(folder: string, signal: AbortSignal): Promise<string>;
}

const NATS_VERSION = "2.14.10";
const MONGODB_VERSION = "8.0.28";

const run = promisify(execFile);
const has = async (program: string) => (await which(program, { nothrow: true })) !== null;

const natsFromApt: Installer = {
  from: "with apt",
  isLastResort: true,
  available: () => has("apt-get"),
  async install(folder, signal) {
    // The system's package lists may be stale or missing, and only root can update them.
    const state = join(folder, "apt");
    await mkdir(join(state, "lists", "partial"), { recursive: true });
    const own = ["-qq", "-o", `Dir::State::Lists=${state}/lists`, "-o", `Dir::Cache=${state}`];
    // One broken repository fails the update, although the others may have the package.
    await run("apt-get", [...own, "update"], { signal }).catch(() => {});
    await run("apt-get", [...own, "download", "nats-server"], { cwd: state, signal });
    const archive = (await readdir(state)).find((file) => file.endsWith(".deb")) ?? "";
    await run("dpkg", ["-x", join(state, archive), folder], { signal });
    await rm(state, { recursive: true });
    return join(folder, "usr", "sbin", "nats-server");
  },
};

const fromConda = (program: ServerName, wanted: string): Installer[] =>
  ["micromamba", "conda"].map((tool) => ({
    from: `from conda-forge with ${tool}`,
    available: () => has(tool),
    async install(folder, signal) {
      const prefix = join(folder, "env");
      const channel = ["--override-channels", "--channel", "conda-forge"];
      await run(tool, ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, wanted], {
        signal,
      });
      return join(prefix, "bin", program);
    },
  }));

/** For a network that reaches package registries, and not GitHub. */
const natsFromGo: Installer = {
  from: "from its source with Go, which takes a minute or two",
  available: () => has("go"),
  async install(folder, signal) {
    const env = { ...process.env, GOBIN: folder, CGO_ENABLED: "0" };
    const source = `github.com/nats-io/nats-server/v2@v${NATS_VERSION}`;
    await run("go", ["install", "-ldflags=-s -w", source], { cwd: folder, env, signal });
    return join(folder, "nats-server");
  },
};

export interface Release {
  readonly archive: string;
  /** A file of `sha256sum` lines that has one for the archive. */
  readonly checksums: string;
  /** The program's path below the archive's one top folder. */
  readonly program: string;
}

export const fromRelease = ({ archive, checksums, program }: Release): Installer => ({
  from: `from ${new URL(archive).host}`,
  available: async () => true,
  async install(folder, signal) {
    const get = async (url: string) => {
      const response = await fetch(url, { signal });
      if (!response.ok) throw new Error(`${url} answered ${response.status}`);
      return response;
    };
    const lines = (await (await get(checksums)).text()).split("\n").map((line) => line.trim());
    const expected = lines.find((line) => line.endsWith(basename(archive)))?.split(/\s/)[0];
    if (!expected) throw new Error(`${checksums} does not list ${basename(archive)}`);

    const file = join(folder, "download.tgz");
    await pipeline((await get(archive)).body ?? [], createWriteStream(file));
    const hash = createHash("sha256");
    await pipeline(createReadStream(file), hash);
    if (hash.digest("hex") !== expected)
      throw new Error("the download does not match its checksum");
    const { extract } = await import("tar");
    await extract({ file, cwd: folder, strip: 1, filter: (path) => path.endsWith(`/${program}`) });
    await rm(file);
    return join(folder, program);
  },
});

function natsRelease({ platform, arch } = process): Release {
  const base = `https://github.com/nats-io/nats-server/releases/download/v${NATS_VERSION}`;
  const target = `${platform}-${arch === "x64" ? "amd64" : arch}`;
  return {
    archive: `${base}/nats-server-v${NATS_VERSION}-${target}.tar.gz`,
    checksums: `${base}/SHA256SUMS`,
    program: "nats-server",
  };
}

function mongodbRelease({ platform, arch } = process): Release {
  // MongoDB builds for each distribution. The Ubuntu 22.04 build suits those with OpenSSL 3.
  const target =
    platform === "darwin"
      ? `osx/mongodb-macos-${arch === "x64" ? "x86_64" : "arm64"}`
      : `linux/mongodb-linux-${arch === "x64" ? "x86_64" : "aarch64"}-ubuntu2204`;
  const archive = `https://fastdl.mongodb.org/${target}-${MONGODB_VERSION}.tgz`;
  return { archive, checksums: `${archive}.sha256`, program: "bin/mongod" };
}

export const INSTALLERS: Record<ServerName, readonly Installer[]> = {
  "nats-server": [
    ...fromConda("nats-server", "nats-server>=2.14"),
    fromRelease(natsRelease()),
    natsFromGo,
    natsFromApt,
  ],
  mongod: [...fromConda("mongod", "mongodb=8.0"), fromRelease(mongodbRelease())],
};
