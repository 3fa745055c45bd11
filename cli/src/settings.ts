import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { z } from "zod";
import { NatsUrl, readNatsAccess } from "#bus";
import { readAnswerModelSettings, readLocalModelSettings } from "#local-models";
import { CLAUDE_MODELS, DEFAULT_MODEL, type ProviderSettings } from "#model";
import { decodeText, invalid, messageOf, parseInput, parseJson } from "#runtime";
import { readCriticSettings } from "#settings/critic";
import { readResearcherSettings } from "#settings/researcher";
import { PolicyFile } from "#settings/gatekeeper";
import { readWebSettings } from "#web";

const wholeNumber = (min: number, max: number) => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int(error).min(min, error).max(max, error);
};

const HttpUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });
const ApiKey = z
  .string()
  .trim()
  .regex(/^[!-~]+$/, "has spaces or other characters that no key has");

export const Port = wholeNumber(1, 65_535);
export const Host = z.union(
  [z.ipv4(), z.ipv6(), z.literal("localhost")],
  "must be an IP address, such as 0.0.0.0",
);

const Environment = z.object({
  COTEJO_HOME: z.string().optional(),
  NATS_URL: NatsUrl.optional(),
  MONGODB_URL: z
    .string()
    .regex(/^mongodb(\+srv)?:\/\/./, "must be a URL such as mongodb://localhost:27017/cotejo")
    .optional(),
  ANTHROPIC_API_KEY: ApiKey.optional(),
  ANTHROPIC_BASE_URL: HttpUrl.optional(),
  ANTHROPIC_WORKSPACE_ID: z
    .string()
    .trim()
    .regex(/^[\w-]+$/, "must be an id such as wrkspc_01…")
    .optional(),
  COTEJO_INFERENCE_GEO: z
    .string()
    .trim()
    .regex(/^[a-z]+$/, "must be global, or a region such as us")
    .optional(),
  COTEJO_DECIDER: z.enum(["rules", "jev"]).default("rules"),
  TYPESAFE_API_KEY: ApiKey.optional(),
  TYPESAFE_BASE_URL: HttpUrl.default("https://api.typesafe.ai"),
  COTEJO_MODEL: z.string().default(DEFAULT_MODEL),
  COTEJO_JUDGE_MODEL: z.string().optional(),
  COTEJO_POLICY: z.string().optional(),
  COTEJO_SLOTS: wholeNumber(1, 10_000).default(64),
  COTEJO_ACK_WAIT_MS: wholeNumber(500, 600_000).default(10_000),
  COTEJO_STREAM_REPLICAS: wholeNumber(1, 5).optional(),
  COTEJO_MONITOR_PORT: Port.optional(),
  COTEJO_MONITOR_HOST: Host.default("127.0.0.1"),
  COTEJO_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).optional(),
});

export type Settings = ReturnType<typeof readSettings>;

export function readSettings(variables: NodeJS.ProcessEnv) {
  // Compose passes a variable that is not set as an empty one.
  const set = Object.fromEntries(Object.entries(variables).filter(([, value]) => value?.trim()));
  const env = parseInput(Environment, set, "setting");
  const folders = envPaths("cotejo", { suffix: "" });
  const home = resolve(env.COTEJO_HOME ?? folders.data);

  const provider = (model: string | undefined): ProviderSettings | undefined =>
    model && (env.ANTHROPIC_API_KEY || env.ANTHROPIC_BASE_URL)
      ? {
          model,
          apiKey: env.ANTHROPIC_API_KEY,
          baseUrl: env.ANTHROPIC_BASE_URL ?? "https://api.anthropic.com",
          workspace: env.ANTHROPIC_WORKSPACE_ID,
          region: env.COTEJO_INFERENCE_GEO,
        }
      : undefined;
  // A small local model must not vouch for its own claims, unless the operator says that it may.
  const listed = Object.hasOwn(CLAUDE_MODELS, env.COTEJO_MODEL) ? env.COTEJO_MODEL : undefined;

  // A key alone does not switch Jev on, since that sends text to a second provider.
  const jevKey = env.COTEJO_DECIDER === "jev" ? env.TYPESAFE_API_KEY : undefined;
  if (env.COTEJO_DECIDER === "jev" && !jevKey)
    throw invalid("COTEJO_DECIDER=jev needs TYPESAFE_API_KEY.");

  const localModels = readLocalModelSettings(set, folders.cache);
  return {
    /** `--tenant` replaces it. */
    tenant: "default",
    home,
    cache: folders.cache,
    localModels,
    answerModel: readAnswerModelSettings(set, localModels),
    web: readWebSettings(set),
    criticism: readCriticSettings(set),
    research: readResearcherSettings(set, home),
    natsUrl: env.NATS_URL,
    // They may be set for the `nats` command, and the embedded server would refuse them.
    natsAccess: env.NATS_URL
      ? { ...readNatsAccess(set), streamReplicas: env.COTEJO_STREAM_REPLICAS }
      : {},
    mongodbUrl: env.MONGODB_URL,
    researcher: provider(env.COTEJO_MODEL),
    judge: provider(env.COTEJO_JUDGE_MODEL ?? listed),
    jev: jevKey ? { apiKey: jevKey, baseUrl: env.TYPESAFE_BASE_URL } : undefined,
    policy: readPolicy(env.COTEJO_POLICY, join(home, "policy.json")),
    slots: env.COTEJO_SLOTS,
    ackWaitMs: env.COTEJO_ACK_WAIT_MS,
    monitor: env.COTEJO_MONITOR_PORT
      ? { host: env.COTEJO_MONITOR_HOST, port: env.COTEJO_MONITOR_PORT }
      : undefined,
    logLevel: env.COTEJO_LOG_LEVEL,
  };
}

function readPolicy(named: string | undefined, usual: string): PolicyFile {
  const path = named ?? usual;
  if (!named && !existsSync(usual)) return PolicyFile.parse({});
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw invalid(`Cannot read the policy file: ${messageOf(error)}`);
  }
  return parseJson(PolicyFile, decodeText(bytes), `policy file ${path}`);
}
