import { join } from "node:path";
import { Option, type Command } from "commander";
import { z } from "zod";
import { inboxOf } from "#bus";
import { Name } from "#contracts";
import { invalid, parseInput } from "#runtime";
import { show, type Context, type ContextOf } from "../command.ts";
import { attach } from "../stack/attach.ts";
import { newPassword, readUsers, tenantOf, userOf, writeUsers } from "../stack/permissions-file.ts";
import { PERMISSIONS_FILE } from "../stack/servers.ts";
import { note } from "../terminal.ts";

const USUAL_SERVER = "nats://localhost:4222";
const ServerUrl = z.url({
  protocol: /^(nats|tls)$/,
  hostname: /./,
  error: "must be a URL such as nats://localhost:4222",
});

interface Options {
  readonly out: string;
  readonly server?: string;
  readonly embedded?: boolean;
  readonly remove?: string[];
}

export function addPermissions(program: Command, contextOf: ContextOf): void {
  program
    .command("permissions")
    .description("write a NATS configuration that holds each tenant to its own subjects")
    .argument("[tenants...]", "tenants to add. Users already in the file keep their passwords")
    .option("--out <file>", "the file to write or update", "nats-permissions.conf")
    .addOption(new Option("--embedded", "write it for this home's embedded NATS").conflicts("out"))
    .option("--remove <tenants...>", "tenants to take out. One also added gets a new password")
    .option("--server <url>", `for the URLs that are printed (default: ${USUAL_SERVER})`, (url) =>
      parseInput(ServerUrl, url, "server"),
    )
    .action(async (tenants: string[], options: Options, command: Command) => {
      const context = contextOf(command);
      const { remove = [], embedded } = options;
      const { home } = context.settings;
      const out = embedded ? join(home, "nats-server", PERMISSIONS_FILE) : options.out;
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
      const usual = embedded ? await embeddedServer(context) : USUAL_SERVER;
      await writeUsers(out, users);

      const advice = embedded
        ? "It applies from the next start of the embedded NATS."
        : "Include it in nats-server's configuration, and start or reload the server. " +
          "That configuration needs a jetstream block, since a reload can undo the -js flag.";
      note(`Wrote ${out}. ${advice}`);
      for (const [user, password] of users) {
        const unasked = added.length + remove.length > 0 && !wanted.includes(user);
        // The embedded services sign in with the URL that `up` prints.
        if (unasked || (embedded && user === "services")) continue;
        const { href: url } = Object.assign(new URL(options.server ?? usual), {
          username: user,
          password,
        });
        const tenant = tenantOf(user);
        const login = { user, password, url, tenant, inboxPrefix: tenant && inboxOf(tenant) };
        show(context, login, () => (tenant ? `${url}  (inbox prefix ${login.inboxPrefix})` : url));
      }
    });
}

/** Its port is chosen at its first start, so it may have to start now. */
async function embeddedServer({ settings, signal }: Context): Promise<string> {
  const { url, release } = await attach("nats-server", settings, signal);
  await release();
  return url;
}
