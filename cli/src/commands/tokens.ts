import { Option, type Command } from "commander";
import { z } from "zod";
import { AccessLimits, CollectionName, collectionTitlesOf, limitsOf, Name } from "#contracts";
import { invalid, oneLine, parseInput, systemClock } from "#runtime";
import { TokenRole, Tokens, type TokenRecord } from "#services/gateway";
import { parseId } from "../arguments.ts";
import { show, showAll, type Context, type ContextOf } from "../command.ts";
import { Connection } from "../connection.ts";
import { note } from "../terminal.ts";

const DAY_MS = 24 * 60 * 60 * 1_000;
const error = "must be a number of days above 0, and at most 3650";
const Days = z.coerce.number({ error }).positive(error).max(3_650, error);
const Label = z.string().trim().min(1, "is empty").max(200);

interface CreateOptions {
  user: string;
  role: TokenRole;
  label?: string;
  days?: number;
  collection?: string[];
  ownRuns?: boolean;
}

function withTokens({ settings, signal }: Context, work: (tokens: Tokens) => Promise<void>) {
  if (settings.natsUrl && !settings.mongodbUrl) {
    throw invalid("Tokens are kept in the gateway's database. With NATS_URL, set MONGODB_URL too.");
  }
  return Connection.use(settings, { signal }, async (connection) =>
    work(await Tokens.open(await connection.store())),
  );
}

function renderToken({
  id,
  user,
  role,
  expiresAt,
  label = "",
  collections,
  ownRuns,
}: TokenRecord): string {
  const limits = [
    collections && `[${collectionTitlesOf(collections)}]`,
    ownRuns && "own runs",
  ].filter(Boolean);
  const until = expiresAt ? `until ${expiresAt.slice(0, 16).replace("T", " ")}` : "no expiry";
  return [id, role.padEnd(8), until.padEnd(22), user, ...limits, oneLine(label)]
    .join("  ")
    .trimEnd();
}

export function addTokens(program: Command, contextOf: ContextOf): void {
  const group = program.command("tokens").description("grant and revoke access to the gateway");

  group
    .command("create")
    .description("make a token and print it, this once")
    .requiredOption("--user <name>", "whom it stands for", (user) => parseInput(Name, user, "user"))
    .addOption(
      new Option("--role <role>", "each may do all that the earlier ones may")
        .choices(TokenRole.options)
        .default("asker"),
    )
    .option("--label <text>", "what it is for", (label) => parseInput(Label, label, "label"))
    .option("--days <n>", "how long it lasts (default: until revoked)", (days) =>
      parseInput(Days, days, "--days"),
    )
    .option(
      "--collection <name>",
      "limit it to this collection; repeat for more",
      (name, earlier?: string[]) => [
        ...(earlier ?? []),
        parseInput(CollectionName, name, "collection name"),
      ],
    )
    .option("--own-runs", "limit it to its user's runs")
    .action(
      ({ days, collection: collections, ownRuns, ...fields }: CreateOptions, command: Command) => {
        const limits = limitsOf(parseInput(AccessLimits, { collections, ownRuns }, "limits"));
        const context = contextOf(command);
        return withTokens(context, async (tokens) => {
          const expiresAt = days
            ? new Date(systemClock.now() + days * DAY_MS).toISOString()
            : undefined;
          const made = await tokens.create({
            tenant: context.tenant,
            ...fields,
            ...limits,
            expiresAt,
          });
          note(`Made token ${made.id}, for ${made.user} as ${made.role}. Only its hash is kept.`);
          show(context, made, ({ token }) => token);
        });
      },
    );

  group
    .command("list")
    .description("list the tenant's tokens, oldest first")
    .action((_options, command: Command) => {
      const context = contextOf(command);
      return withTokens(context, async (tokens) =>
        showAll(context, await tokens.list(context.tenant), renderToken, "There are no tokens."),
      );
    });

  group
    .command("revoke")
    .description("end a token on every replica of the gateway")
    .argument("<id>", "as `tokens list` gives it", parseId)
    .action((id: string, _options, command: Command) => {
      const context = contextOf(command);
      return withTokens(context, async (tokens) =>
        show(context, await tokens.revoke(context.tenant, id), () => `Revoked ${id}.`),
      );
    });
}
