import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { z } from "zod";
import { parseInput } from "#runtime";
import type { LocalModelSettings } from "../settings.ts";

/** `owner/model`, with the path of one of its GGUF files if it has any. */
const ON_HUB = /^(?!.*\.\.)(?<repository>\w[\w.-]*\/\w[\w.-]*)(?:\/(?<file>[\w./-]+\.gguf))?$/;

export const DEFAULT_ANSWER_MODEL = {
  name: "granite-3.3-2b-instruct-Q4_0",
  megabytes: 1_453,
  published: "ibm-granite/granite-3.3-2b-instruct-GGUF",
  weights: "ibm-granite/granite-3.3-2b-instruct",
};

const Environment = z.object({
  COTEJO_ANSWER_MODEL: z.string().trim().optional(),
  COTEJO_ANSWER_THREADS: z.coerce.number().int().min(1).max(256).optional(),
});

/** A GGUF file of the user's, one on the hub, or with no `file`, safetensors there to convert. */
export type Origin =
  { readonly path: string } | { readonly repository: string; readonly file?: string | undefined };

export interface AnswerModelSettings {
  readonly name: string;
  /** Absent for the default model. */
  readonly origin?: Origin;
  /** Naming a model is leave to run it, even with local models off. */
  readonly enabled: boolean;
  readonly threads: number | undefined;
  readonly hub: string;
  readonly folder: string;
}

export function readAnswerModelSettings(
  variables: NodeJS.ProcessEnv,
  { enabled, embedding: { hub, cache } }: LocalModelSettings,
): AnswerModelSettings {
  const env = parseInput(Environment, variables, "setting");
  const named = env.COTEJO_ANSWER_MODEL;
  const shared = { hub, folder: join(cache, "answers"), threads: env.COTEJO_ANSWER_THREADS };
  if (!named) return { ...shared, enabled, name: DEFAULT_ANSWER_MODEL.name };
  const { repository, file } = ON_HUB.exec(named)?.groups ?? {};
  const isOnHub = repository && !repository.endsWith(".gguf") && !existsSync(named);
  const origin = isOnHub ? { repository, file } : { path: resolve(named) };
  return { ...shared, enabled: true, name: basename(named, ".gguf"), origin };
}
