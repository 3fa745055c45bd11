import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { invalid, messageOf, parseJson, systemCodeOf } from "#runtime";
import type { Tokens } from "#services/gateway";
import { choosePort, isFree } from "./stack/ports.ts";

const Kept = z.object({
  format: z.literal(1),
  port: z.int().optional(),
  /** The `up` that last listened on the port. */
  pid: z.int().positive().optional(),
  tokens: z.array(z.object({ tenant: z.string(), token: z.string() })),
});

const unusable = (error: unknown) => invalid(`COTEJO_HOME cannot be used: ${messageOf(error)}`);

function isAnotherProcess(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function keep(path: string, kept: z.infer<typeof Kept>): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(`${path}.${process.pid}`, JSON.stringify(kept), { mode: 0o600 });
    await rename(`${path}.${process.pid}`, path);
  } catch (error) {
    throw unusable(error);
  }
}

/**
 * The port and the operator's token that `up` prints. They are kept in the home, so that its URL
 * survives restarts, unless a program has taken the port or the token was revoked.
 */
export async function gatewayAccess(
  home: string,
  tokens: Tokens,
  wanted: { tenant: string; host: string; port: number | undefined },
): Promise<{ port: number; token: string }> {
  const { tenant, host } = wanted;
  const path = join(home, "gateway", "access.json");
  const text = await readFile(path, "utf8").catch((error: unknown) => {
    if (systemCodeOf(error) === "ENOENT") return undefined;
    throw unusable(error);
  });
  const kept = text === undefined ? undefined : parseJson(Kept, text, `file ${path}`);

  const usual = kept?.port && (await isFree(host, kept.port)) ? kept.port : undefined;
  const port = wanted.port ?? usual ?? (await choosePort(host));
  let token = kept?.tokens.find((entry) => entry.tenant === tenant)?.token;
  if (!token || !(await tokens.bearerOf(token))) {
    const fields = { tenant, user: "operator", role: "operator", label: "cotejo up" } as const;
    ({ token } = await tokens.create(fields));
  }

  const others = kept?.tokens.filter((entry) => entry.tenant !== tenant) ?? [];
  // A second `up` beside the first must not move the address that clients know.
  const shared = kept?.pid && !usual && isAnotherProcess(kept.pid);
  const listener = shared ? { port: kept.port, pid: kept.pid } : { port, pid: process.pid };
  await keep(path, { format: 1, ...listener, tokens: [...others, { tenant, token }] });
  return { port, token };
}
