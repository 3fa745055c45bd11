import type { Command } from "commander";
import { z } from "zod";
import { inboxOf } from "#bus";
import { Name } from "#contracts";
import { invalid, parseInput } from "#runtime";
import { show, type ContextOf } from "../command.ts";
import { newPassword, readUsers, tenantOf, userOf, writeUsers } from "../stack/permissions-file.ts";
import { note } from "../terminal.ts";

const ServerUrl = z.url({
  protocol: /^(nats|tls)$/,
  hostname: /./,
  error: "must be a URL such as nats://localhost:4222",
});

interface Options {
  readonly out: string;
  readonly server: string;
  readonly remove?: string[];
}

export function addPermissions(program: Command, contextOf: ContextOf): void {
  program
    .command("permissions")
    .description("write a NATS configuration that holds each tenant to its own subjects")
    .argument("[tenants...]", "tenants to add. Users already in the file keep their passwords")
    .option("--out <file>", "the file to write or update", "nats-permissions.conf")
    .option(
      "--remove <tenants...>",
      "tenants to take out. One that is also added gets a new password",
    )
    .option("--server <url>", "the server, for the URLs that are printed", "nats://localhost:4222")
    .action(async (tenants: string[], { out, server, remove = [] }: Options, command: Command) => {
      const context = contextOf(command);
      const address = parseInput(ServerUrl, server, "server");
      const users = await readUsers(out);
      const named = command.getOptionValueSourceWithGlobals("tenant") === "cli";
      const implied = named || (users.size === 0 && tenants.length === 0) ? [context.tenant] : [];
      const added = [...tenants, ...implied].map((name) =>
        userOf(parseInput(Name, name, "tenant name")),
      );

      for (const tenant of new Set(remove)) {
        if (!users.delete(userOf(tenant))) throw invalid(`${out} has no tenant ${tenant}.`);
      }
      const wanted = ["services", "operator", ...added];
      for (const user of wanted) users.set(user, users.get(user) ?? newPassword());
      await writeUsers(out, users);

      note(`Wrote ${out}. Start nats-server with -js -c ${out}, or have it reload.`);
      for (const [user, password] of users) {
        if (added.length + remove.length > 0 && !wanted.includes(user)) continue;
        const url = Object.assign(new URL(address), { username: user, password }).href;
        const tenant = tenantOf(user);
        const login = { user, password, url, tenant, inboxPrefix: tenant && inboxOf(tenant) };
        show(context, login, () => (tenant ? `${url}  (inbox prefix ${login.inboxPrefix})` : url));
      }
    });
}
