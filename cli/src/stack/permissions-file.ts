import { randomBytes } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { z } from "zod";
import { PERMISSIONS } from "#bus";
import { Name } from "#contracts";
import { decodeText, invalid, messageOf, parseJson, systemCodeOf } from "#runtime";

const TENANT_PREFIX = "tenant-";

/** NATS reads JSON as configuration. Anything else in the file would be lost, so it is refused. */
const PermissionsFile = z.strictObject({
  authorization: z.strictObject({
    users: z.array(
      z.strictObject({
        user: z.union([z.enum(["services", "operator"]), z.templateLiteral([TENANT_PREFIX, Name])]),
        password: z.string().min(1),
        permissions: z.unknown(),
      }),
    ),
  }),
});

/** Passwords by user name. The permissions follow from the names. */
export type Users = Map<string, string>;

export const userOf = (tenant: string) => `${TENANT_PREFIX}${tenant}`;

export const tenantOf = (user: string) =>
  user.startsWith(TENANT_PREFIX) ? user.slice(TENANT_PREFIX.length) : undefined;

export const newPassword = () => randomBytes(24).toString("hex");

/** A file that is missing or empty has none. */
export async function readUsers(path: string): Promise<Users> {
  const text = await readFile(path).then(decodeText, (error: unknown) =>
    systemCodeOf(error) === "ENOENT"
      ? ""
      : Promise.reject(invalid(`Cannot read ${path}: ${messageOf(error)}`)),
  );
  if (!text.trim()) return new Map();
  const what = `permissions file ${path}, which must hold only what this command wrote`;
  const { users } = parseJson(PermissionsFile, text, what).authorization;
  return new Map(users.map(({ user, password }) => [user, password]));
}

export async function writeUsers(path: string, passwords: Users): Promise<void> {
  const users = [...passwords].map(([user, password]) => {
    const tenant = tenantOf(user);
    const others = user === "services" ? PERMISSIONS.services : PERMISSIONS.operator;
    return { user, password, permissions: tenant ? PERMISSIONS.tenant(tenant) : others() };
  });
  const text = `${JSON.stringify({ authorization: { users } }, null, 2)}\n`;
  // In place, so that the file keeps an owner or a mount that lets the server read it.
  await writeFile(path, text, { mode: 0o600, flush: true }).catch((error: unknown) =>
    Promise.reject(invalid(`Cannot write ${path}: ${messageOf(error)}`)),
  );
}
