// Where the answer model's file is, and how it gets there: by download, or by conversion.
import { closeSync, existsSync, openSync, statSync } from "node:fs";
import { mkdir, readFile, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { lock } from "proper-lockfile";
import { z } from "zod";
import { digest, invalid, parseJson } from "#runtime";
import { convertToGguf, DecoderConfig, DecoderTokenizer } from "../convert/decoders.ts";
import { Weights } from "../convert/safetensors.ts";
import { DEFAULT_ANSWER_MODEL, type AnswerModelSettings, type Origin } from "./settings.ts";

const { name: DEFAULT_NAME, published, weights } = DEFAULT_ANSWER_MODEL;
const PUBLISHED = { repository: published, file: `${DEFAULT_NAME}.gguf` };
const BUILT = { repository: weights };

/** The default's revisions, and the SHA-256 of each large file. */
const PINS: Readonly<Record<string, { revision: string; files: Record<string, string> }>> = {
  [published]: {
    revision: "7cdf86ccd1f1bb3491c9b7017b033f2e51367397",
    files: { [PUBLISHED.file]: "d5da3f5bb5a6ae442f830bdde0df4fcccb7e8bd395dc9ee5d28e704db4065592" },
  },
  [weights]: {
    revision: "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
    files: {
      "model-00001-of-00002.safetensors":
        "12880d33c0ad4726af5cf8c07406905f9b496253c58ee46f52be8bde8ccf2254",
      "model-00002-of-00002.safetensors":
        "a8757c5bf7627933e7fddbd9bab0533491b4dc0962820e0617f356ca1a379ffa",
    },
  },
};

const ShardIndex = z.object({ weight_map: z.record(z.string(), z.string().regex(/^\w[\w.-]*$/)) });
const ChatTemplate = z.object({ chat_template: z.string() });

type Report = (progress: string) => void;
type Fetch = (file: string) => Promise<string | undefined>;

function pathOf({ folder }: AnswerModelSettings, origin: Origin): string {
  if ("path" in origin) return origin.path;
  const { repository, file = `${basename(repository)}-Q4_0.gguf` } = origin;
  return join(folder, repository, file);
}

/** The default is whichever of its two forms is on disk. */
function originOf(settings: AnswerModelSettings): Origin {
  const isOnDisk = (origin: Origin) => existsSync(pathOf(settings, origin));
  return settings.origin ?? [PUBLISHED, BUILT].find(isOnDisk) ?? PUBLISHED;
}

/** Two files may have one name, and a file may be replaced. */
export function answerModelVersion(settings: AnswerModelSettings): string {
  const path = pathOf(settings, originOf(settings));
  const file = existsSync(path) ? statSync(path) : undefined;
  return digest([path, file?.size, file?.mtimeMs]);
}

/** What a first use would download, in words. */
export function answerModelDownload(settings: AnswerModelSettings): string | undefined {
  const origin = originOf(settings);
  if ("path" in origin || existsSync(pathOf(settings, origin))) return undefined;
  const size = origin === PUBLISHED ? ` (${DEFAULT_ANSWER_MODEL.megabytes} MB)` : "";
  return `${origin.repository}${size} from ${new URL(settings.hub).host}`;
}

/** Makes the default model from its maker's safetensors, unless that has been done. */
export const buildAnswerModel = (settings: AnswerModelSettings, report: Report) =>
  obtainAnswerModel({ ...settings, origin: BUILT }, report);

/** The path of the model's file. Processes that want the same one take turns. */
export async function obtainAnswerModel(settings: AnswerModelSettings, report: Report) {
  const origin = originOf(settings);
  const path = pathOf(settings, origin);
  if (existsSync(path)) return path;
  if ("path" in origin) throw invalid(`There is no file ${path}.`);
  const { repository: name, file } = origin;
  const folder = join(dirname(path), "downloads");
  await mkdir(folder, { recursive: true });
  const unlock = await lock(dirname(path), {
    stale: 30_000,
    retries: { forever: true, minTimeout: 500, maxTimeout: 500 },
    onCompromised: () => {},
  });
  const fetch: Fetch = async (wanted) => {
    // Its HTTP client would slow the start of every command.
    const { Downloads } = await import("../hub.ts");
    const known = PINS[name];
    const pin = known && { revision: known.revision, sha256: known.files[wanted] ?? "" };
    return new Downloads({ name, hub: settings.hub, pin, cache: folder }, folder, report).fetch(
      wanted,
    );
  };
  try {
    if (existsSync(path)) return path;
    const made = file
      ? await required(fetch, name, file)
      : await convert(name, fetch, folder, report);
    await rename(made, path);
    await rm(folder, { recursive: true });
    return path;
  } finally {
    await unlock().catch(() => {});
  }
}

async function required(fetch: Fetch, name: string, file: string): Promise<string> {
  const path = await fetch(file);
  if (path) return path;
  const hint = file.endsWith(".json") ? " For a GGUF file, write owner/model/FILE.gguf." : "";
  throw invalid(`The hub has no public ${file} in ${name}.${hint}`);
}

async function convert(name: string, fetch: Fetch, folder: string, report: Report) {
  async function json<Schema extends z.ZodType>(schema: Schema, file: string) {
    const text = await readFile(await required(fetch, name, file), "utf8");
    return parseJson(schema, text, `${file} for a conversion to GGUF`);
  }
  const config = await json(DecoderConfig, "config.json");
  const tokenizer = await json(DecoderTokenizer, "tokenizer.json");
  const { chat_template: chatTemplate } = await json(ChatTemplate, "tokenizer_config.json");
  const index = "model.safetensors.index.json";
  const names = (await fetch(index))
    ? new Set(Object.values((await json(ShardIndex, index)).weight_map))
    : ["model.safetensors"];
  const files: number[] = [];
  try {
    for (const shard of names) files.push(openSync(await required(fetch, name, shard), "r"));
    report(`Preparing ${name}, once…`);
    const shards = files.map((file) => new Weights(file));
    const path = join(folder, "converted.gguf");
    await convertToGguf({ name, config, tokenizer, chatTemplate, shards }, path);
    return path;
  } finally {
    for (const file of files) closeSync(file);
  }
}
