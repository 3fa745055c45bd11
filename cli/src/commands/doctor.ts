import { constants } from "node:fs";
import { access, mkdir } from "node:fs/promises";
import type { Command } from "commander";
import { Role } from "#contracts";
import { messageOf, withoutCredentials } from "#runtime";
import { pricesWith } from "#settings/gatekeeper";
import { checkupOf } from "../checkup.ts";
import { EXIT, show, withClient, type Context, type ContextOf } from "../command.ts";
import { Connection } from "../connection.ts";
import { TRIAL_USD, trialsOf } from "../live-trial.ts";
import { dollars } from "../render.ts";
import type { Settings } from "../settings.ts";
import { findProgram } from "../stack/programs.ts";
import type { ServerName } from "../stack/servers.ts";
import { note } from "../terminal.ts";

const MOST_USD = TRIAL_USD.research + TRIAL_USD.verdict;

export function addDoctor(program: Command, contextOf: ContextOf): void {
  program
    .command("doctor")
    .description("check the settings, the servers and the services, without calling a model")
    .option("--live", `also try the provider, for at most ${dollars(MOST_USD)}`)
    .action(async ({ live }: { live?: boolean }, command: Command) => {
      const context = contextOf(command);
      const trials = live && trialsOf((work) => withClient(context, Role.options, work));
      if (live)
        note(
          `--live sends a made-up sentence to the provider, and spends at most ${dollars(MOST_USD)}.`,
        );
      await runChecks(context, checksFor(context));
      await checkServers(context).catch((error: unknown) =>
        runChecks(context, { servers: () => Promise.reject(error) }),
      );
      if (trials) await runChecks(context, trials);
    });
}

type Checks = Record<string, () => Promise<string>>;

async function runChecks(context: Context, checks: Checks): Promise<void> {
  for (const [check, run] of Object.entries(checks)) {
    context.signal.throwIfAborted();
    const outcome = await run().then(
      (detail) => ({ check, ok: true, detail }),
      (error: unknown) => ({ check, ok: false, detail: messageOf(error) }),
    );
    show(
      context,
      outcome,
      ({ ok, detail }) => `${ok ? "ok  " : "FAIL"}  ${check.padEnd(12)}${detail}`,
    );
    if (!outcome.ok) process.exitCode = EXIT.failed;
  }
}

function checksFor(context: Context): Checks {
  const { settings } = context;
  const { home, natsUrl, mongodbUrl } = settings;
  const program = (name: ServerName) => ({
    [name]: async () => {
      const found = await findProgram(name, settings.cache);
      if (!found) return "not installed yet; the first run installs it";
      return `${found.path}, version ${found.version}${found.supported ? "" : ", which is past support"}`;
    },
  });
  return {
    node: async () => {
      const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
      if (major < 20 || (major === 20 && minor < 19))
        throw new Error("Cotejo needs Node 20.19 or newer.");
      return process.version;
    },
    home: async () => {
      await mkdir(home, { recursive: true, mode: 0o700 });
      await access(home, constants.W_OK);
      return home;
    },
    mode: async () => describeMode(settings),
    search: async () => {
      const { enabled, embedding, reranking, reading } = settings.localModels;
      const names = [embedding, reranking, reading].map(({ name }) => name).join(", ");
      return enabled
        ? `by words and meaning, loading on first use: ${names}`
        : "by words; local models are off";
    },
    ...(!natsUrl && program("nats-server")),
    ...(!natsUrl && !mongodbUrl && program("mongod")),
  };
}

function describeMode({ researcher, research, judge, policy, localModels }: Settings): string {
  if (!researcher) return "extractive; set ANTHROPIC_API_KEY or ANTHROPIC_BASE_URL for agent mode";
  for (const model of [researcher.model, judge?.model, ...Object.values(research.models)]) {
    if (model && !pricesWith(policy.models).has(model)) {
      throw new Error(`Model ${model} has no price. Add it under "models" in the policy file.`);
    }
  }
  const unjudged = localModels.enabled ? "the local model decides" : "only exact quotes pass";
  const judging = judge ? `judged by ${judge.model}` : `no judge, so ${unjudged}`;
  return `agent, ${researcher.model} at ${withoutCredentials(researcher.baseUrl)}; ${judging}`;
}

async function checkServers(context: Context): Promise<void> {
  const { settings, signal } = context;
  const { natsUrl, mongodbUrl, cache } = settings;
  const ready =
    natsUrl ??
    ((await findProgram("nats-server", cache)) &&
      (mongodbUrl ?? (await findProgram("mongod", cache))));
  if (!ready)
    return runChecks(context, {
      servers: async () => "not tried, since a program is not installed yet",
    });
  await Connection.use(settings, { signal }, async (connection) =>
    runChecks(context, await checkupOf(connection, settings.tenant)),
  );
}
