import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readlink, rename, rm, stat, symlink, writeFile } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import { promisify } from "node:util";
import { lock } from "proper-lockfile";
import which from "which";
import { clip, messageOf, oneLine, outage, sleep, systemCodeOf } from "#runtime";
import { note } from "../terminal.ts";
import { INSTALLERS, type Installer } from "./installers.ts";
import type { ServerName } from "./servers.ts";

/** The oldest that works, and the oldest that its makers still mend. */
const VERSIONS: Record<ServerName, { works: string; supported: string }> = {
  "nats-server": { works: "2.9.10", supported: "2.14.0" },
  mongod: { works: "8.0.0", supported: "8.0.0" },
};
/** A machine that cannot fetch a newer version would otherwise wait for that at every start. */
const RETRY_MS = 24 * 60 * 60_000;

const isAtLeast = (version: string, least: string) =>
  version.localeCompare(least, "en", { numeric: true }) >= 0;

/** Nothing, if it is missing, does not run here or is too old to work. */
async function programAt(name: ServerName, path: string | null) {
  if (!path) return undefined;
  const { stdout } = await promisify(execFile)(path, ["--version"]).catch(() => ({ stdout: "" }));
  const version = /\d+\.\d+\.\d+/.exec(stdout)?.[0] ?? "0";
  if (!isAtLeast(version, VERSIONS[name].works)) return undefined;
  return { path, version, supported: isAtLeast(version, VERSIONS[name].supported) };
}

/** Made last, so that it leads only to an installation that is whole. */
const linkOf = (name: ServerName, cache: string) => join(cache, "programs", name);

/** The program on PATH, or the one in the cache if that alone is supported. */
export async function findProgram(name: ServerName, cache: string) {
  const onPath = await programAt(name, await which(name, { nothrow: true }));
  if (onPath?.supported) return onPath;
  const cached = await programAt(name, linkOf(name, cache));
  return cached?.supported ? cached : (onPath ?? cached);
}

/** Installs a supported version if there is none. Where that fails, an older one is used. */
export async function ensureProgram(
  name: ServerName,
  cache: string,
  signal: AbortSignal,
  installers: readonly Installer[] = INSTALLERS[name],
): Promise<string> {
  const link = linkOf(name, cache);
  const tried = `${link}.tried`;
  async function settled() {
    const found = await findProgram(name, cache);
    const triedAt = (await stat(tried).catch(() => undefined))?.mtimeMs ?? 0;
    return found?.supported || Date.now() - triedAt < RETRY_MS ? found?.path : undefined;
  }
  const ready = await settled();
  if (ready) return ready;

  await mkdir(dirname(link), { recursive: true });
  const unlock = await takeTurn(link, signal);
  try {
    const meanwhile = await settled();
    if (meanwhile) return meanwhile;
    const outdated = await findProgram(name, cache);
    const ways = installers.filter(({ isLastResort }) => !(outdated && isLastResort));
    const failures = await install(name, link, ways, signal);
    const found = await findProgram(name, cache);
    if (found?.supported) return found.path;
    const advice = `Put version ${VERSIONS[name].supported} or newer on PATH, or set NATS_URL and MONGODB_URL.${failures.join("")}`;
    if (!found) throw outage(`Cannot install ${name}. ${advice}`);
    note(`Using ${name} ${found.version}, which is past support. ${advice}`);
    await writeFile(tried, "");
    return found.path;
  } finally {
    await unlock().catch(() => {});
  }
}

async function takeTurn(link: string, signal: AbortSignal) {
  for (;;) {
    try {
      return await lock(link, { realpath: false, onCompromised: () => {} });
    } catch (error) {
      if (systemCodeOf(error) !== "ELOCKED") throw error;
      await sleep(250, signal);
    }
  }
}

/** Takes the first way that works, and returns why those before it did not. */
async function install(
  name: ServerName,
  link: string,
  installers: readonly Installer[],
  signal: AbortSignal,
): Promise<string[]> {
  const failures: string[] = [];
  for (const installer of installers) {
    if (!(await installer.available())) continue;
    note(`Installing ${name} ${installer.from}, once…`);
    const folder = await mkdtemp(`${link}.files-`);
    try {
      const program = await installer.install(folder, signal);
      if (!(await programAt(name, program))) throw new Error("it is too old, or does not run here");
      await relink(link, program, folder);
      break;
    } catch (error) {
      await rm(folder, { recursive: true, force: true });
      signal.throwIfAborted();
      failures.push(`\n  ${installer.from}: ${clip(oneLine(messageOf(error)), 300)}`);
    }
  }
  return failures;
}

/** The link is never missing, since another home's keeper may restart its server from it. */
async function relink(link: string, program: string, folder: string): Promise<void> {
  const [earlier = ""] = (await readlink(link).catch(() => "")).split(sep);
  await symlink(relative(dirname(link), program), join(folder, "link"));
  await rename(join(folder, "link"), link);
  // A link that a person made may lead to files that are not ours.
  if (earlier.includes(".files"))
    await rm(join(dirname(link), earlier), { recursive: true, force: true });
}
