import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { z } from "zod";
import { digest, invalid, parseJson, sha256 } from "#runtime";
import { convertToOnnx, EncoderConfig } from "./convert/encoders.ts";
import { TABLE_FILE, type Onnx } from "./convert/graph.ts";
import { Downloads } from "./hub.ts";
import { MANIFEST_FILE, manifestIn, ONNX_FILE, TOKENIZER_FILE, type Manifest } from "./manifest.ts";
import type { ModelSource } from "./settings.ts";

/** Enough for any passage. Attention's cost grows with the square of this. */
const MAX_TOKENS = 512;
/** Longer than a conversion, during which the lock cannot be refreshed. */
const STALE_LOCK_MS = 240_000;
const PUBLISHED_ONNX = ["onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"];

const Config = z.looseObject({
  max_position_embeddings: z.int().default(MAX_TOKENS),
  id2label: z.record(z.string(), z.coerce.string()).default({}),
});
const TokenizerFile = z.looseObject({
  model: z.looseObject({ merges: z.array(z.unknown()).optional() }),
});
const Pooling = z.object({ pooling_mode_cls_token: z.boolean().default(false) });
const Prompts = z.object({ prompts: z.record(z.string(), z.string()).default({}) });

/** The local path of one of a model's files, if it has that file. */
type Find = (file: string) => Promise<string | undefined>;
type Report = (progress: string) => void;

/** Fills `folder` with a model that is ready to run. Processes that want the same one take turns. */
export async function prepare(source: ModelSource, folder: string, report: Report) {
  await mkdir(folder, { recursive: true });
  const unlock = await lock(folder, {
    stale: STALE_LOCK_MS,
    retries: { forever: true, minTimeout: 250, maxTimeout: 250 },
    onCompromised: () => {},
  });
  try {
    const known = manifestIn(folder);
    if (known) return known;
    const downloaded = join(folder, "downloads");
    await mkdir(downloaded, { recursive: true });
    const downloads = new Downloads(source, downloaded, report);
    const find: Find = async (file) => {
      if (!source.folder) return downloads.fetch(file);
      return existsSync(join(source.folder, file)) ? join(source.folder, file) : undefined;
    };
    const manifest = await assemble(source, folder, find, report);
    await writeWhole(join(folder, MANIFEST_FILE), JSON.stringify(manifest));
    await rm(downloaded, { recursive: true });
    return manifest;
  } finally {
    await unlock().catch(() => {});
  }
}

async function assemble(source: ModelSource, folder: string, find: Find, report: Report) {
  async function json<Schema extends z.ZodType>(schema: Schema, file: string) {
    const path = await find(file);
    return parseJson(schema, path ? await readFile(path, "utf8") : "{}", file);
  }
  async function required(file: string) {
    const path = await find(file);
    if (path) return readFile(path);
    throw invalid(source.folder ? `It has no ${file}.` : `The hub has no public ${file} for it.`);
  }
  const config = parseJson(Config, String(await required("config.json")), "config.json");
  const tokenizer = compacted(String(await required(TOKENIZER_FILE)));
  const { pooling_mode_cls_token: poolsFirst } = await json(Pooling, "1_Pooling/config.json");
  const { prompts } = await json(Prompts, "config_sentence_transformers.json");
  const { model, table } = await onnxOf(config, find, () =>
    report(`Preparing ${source.name}, once…`),
  );
  await writeWhole(join(folder, ONNX_FILE), model);
  if (table) await writeWhole(join(folder, TABLE_FILE), table);
  await writeWhole(join(folder, TOKENIZER_FILE), tokenizer);
  const usage: Omit<Manifest, "id"> = {
    converted: table !== undefined,
    maxTokens: Math.min(MAX_TOKENS, config.max_position_embeddings),
    pooling: poolsFirst ? "first" : "mean",
    prefixes: { query: prompts.query ?? "", document: prompts.document ?? prompts.passage ?? "" },
  };
  return {
    ...usage,
    labels: Object.values(config.id2label),
    id: digest([...[model, table ?? "", tokenizer].map(sha256), usage]).slice(0, 16),
  };
}

/** Our own conversion comes first: it is the one that was measured, and batches cannot sway it. */
async function onnxOf(config: unknown, find: Find, onConvert: () => void): Promise<Onnx> {
  const encoder = EncoderConfig.safeParse(config).data;
  const weights = encoder && (await find("model.safetensors"));
  if (encoder && weights) {
    onConvert();
    return convertToOnnx(encoder, weights);
  }
  for (const file of PUBLISHED_ONNX) {
    const path = await find(file);
    if (path) return { model: await readFile(path) };
  }
  throw invalid(
    "It has neither onnx/model.onnx, nor the model.safetensors of a BERT, RoBERTa, " +
      "DeBERTa v3 or ModernBERT encoder. Export it to ONNX.",
  );
}

/** The same tokenizer in a form that loads twice as fast, which every short command waits for. */
function compacted(text: string): string {
  const tokenizer = parseJson(TokenizerFile, text, TOKENIZER_FILE);
  const { merges } = tokenizer.model;
  if (merges?.every((pair) => Array.isArray(pair) && !pair.join("").includes(" "))) {
    tokenizer.model.merges = (merges as string[][]).map((pair) => pair.join(" "));
  }
  return JSON.stringify(tokenizer);
}

async function writeWhole(path: string, content: string | Uint8Array): Promise<void> {
  await writeFile(`${path}.${process.pid}`, content, { flush: true });
  await rename(`${path}.${process.pid}`, path);
}
