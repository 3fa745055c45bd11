import { isAbsolute, join, resolve } from "node:path";
import { z } from "zod";
import { parseInput } from "#runtime";
import { PINS, type Pin } from "./pins.ts";

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;
const isFolder = (name: string) => isAbsolute(name) || /^\.\.?(?:[/\\]|$)/.test(name);

const ModelName = z
  .string()
  .trim()
  .refine(
    (name) => isFolder(name) || HUB_NAME.test(name),
    "must be a Hugging Face name such as owner/model, or a folder such as ./models/mine",
  );

const Environment = z.object({
  COTEJO_LOCAL_MODELS: z.enum(["on", "off"], "must be on or off").default("on"),
  COTEJO_EMBEDDING_MODEL: ModelName.default("ibm-granite/granite-embedding-97m-multilingual-r2"),
  COTEJO_RERANKING_MODEL: ModelName.default("cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"),
  COTEJO_READING_MODEL: ModelName.default("deepset/tinyroberta-squad2"),
  COTEJO_ENTAILMENT_MODEL: ModelName.default(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
  ),
  COTEJO_ENGLISH_ENTAILMENT_MODEL: ModelName.default(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
  ),
  COTEJO_LARGE_ENTAILMENT_MODEL: ModelName.default("MoritzLaurer/deberta-v3-large-zeroshot-v2.0"),
  HF_ENDPOINT: z
    .url({ protocol: /^https?$/, error: "must be an http or https URL" })
    .default("https://huggingface.co"),
});

/** Where a model comes from, and where it is kept once it is ready to run. */
export interface ModelSource {
  readonly name: string;
  /** The user's own copy. Without one, the model is downloaded from `hub`. */
  readonly folder?: string;
  readonly hub: string;
  /** Without one, the hub's latest version is taken. */
  readonly pin?: Pin | undefined;
  readonly cache: string;
}

export function readLocalModelSettings(variables: NodeJS.ProcessEnv, cache: string) {
  const env = parseInput(Environment, variables, "setting");
  const sourceOf = (name: string): ModelSource => ({
    name,
    ...(isFolder(name) && { folder: resolve(name) }),
    pin: PINS[name],
    hub: env.HF_ENDPOINT.replace(/\/+$/, ""),
    cache: join(cache, "models"),
  });
  return {
    enabled: env.COTEJO_LOCAL_MODELS === "on",
    embedding: sourceOf(env.COTEJO_EMBEDDING_MODEL),
    reranking: sourceOf(env.COTEJO_RERANKING_MODEL),
    reading: sourceOf(env.COTEJO_READING_MODEL),
    entailment: sourceOf(env.COTEJO_ENTAILMENT_MODEL),
    englishEntailment: sourceOf(env.COTEJO_ENGLISH_ENTAILMENT_MODEL),
    largeEntailment: sourceOf(env.COTEJO_LARGE_ENTAILMENT_MODEL),
  };
}
export type LocalModelSettings = ReturnType<typeof readLocalModelSettings>;
