// A Granite or Llama language model, from its maker's safetensors to a 4-bit GGUF file.
import { z } from "zod";
import { invalid } from "#runtime";
import { writeGguf, type Tensor, type Value } from "./gguf.ts";
import type { Weights } from "./safetensors.ts";

export const DecoderConfig = z.object({
  model_type: z.enum(["granite", "llama"]),
  hidden_size: z.int().multipleOf(32),
  intermediate_size: z.int().multipleOf(32),
  num_hidden_layers: z.int(),
  num_attention_heads: z.int(),
  num_key_value_heads: z.int(),
  max_position_embeddings: z.int(),
  vocab_size: z.int(),
  rms_norm_eps: z.number(),
  rope_theta: z.number(),
  rope_scaling: z.null().optional(),
  bos_token_id: z.int(),
  eos_token_id: z.int(),
  attention_multiplier: z.number().optional(),
  embedding_multiplier: z.number().optional(),
  residual_multiplier: z.number().optional(),
  logits_scaling: z.number().optional(),
});
type DecoderConfig = z.infer<typeof DecoderConfig>;

const Splitter = z.object({ type: z.enum(["ByteLevel", "Digits"]) });

/** Only byte-level tokenizers that split as GPT-2 does, since llama.cpp must be told how. */
export const DecoderTokenizer = z.object({
  pre_tokenizer: z.union([Splitter, z.object({ pretokenizers: z.array(Splitter) })]),
  added_tokens: z.array(z.object({ id: z.int(), content: z.string() })),
  model: z.object({
    vocab: z.record(z.string(), z.int()),
    merges: z.array(z.union([z.string(), z.array(z.string()).transform((pair) => pair.join(" "))])),
  }),
});

export interface Decoder {
  readonly name: string;
  readonly config: DecoderConfig;
  readonly tokenizer: z.infer<typeof DecoderTokenizer>;
  readonly chatTemplate: string;
  readonly shards: readonly Pick<Weights, "has" | "get">[];
}

const TOKEN_KIND = { normal: 1, control: 3, unused: 5 };

export const convertToGguf = (decoder: Decoder, path: string) =>
  writeGguf(path, { ...shapeOf(decoder), ...vocabularyOf(decoder) }, tensorsOf(decoder));

function shapeOf({ name, config }: Decoder): Record<string, Value> {
  const uints = {
    context_length: config.max_position_embeddings,
    embedding_length: config.hidden_size,
    feed_forward_length: config.intermediate_size,
    block_count: config.num_hidden_layers,
    "attention.head_count": config.num_attention_heads,
    "attention.head_count_kv": config.num_key_value_heads,
  };
  const floats = {
    "attention.layer_norm_rms_epsilon": config.rms_norm_eps,
    "rope.freq_base": config.rope_theta,
    "attention.scale": config.attention_multiplier,
    embedding_scale: config.embedding_multiplier,
    residual_scale: config.residual_multiplier,
    logit_scale: config.logits_scaling,
  };
  const type = config.model_type;
  const metadata: Record<string, Value> = { "general.architecture": type, "general.name": name };
  for (const [key, uint] of Object.entries(uints)) metadata[`${type}.${key}`] = { uint };
  for (const [key, float] of Object.entries(floats))
    if (float !== undefined) metadata[`${type}.${key}`] = { float };
  return metadata;
}

function vocabularyOf({ config, tokenizer, chatTemplate }: Decoder): Record<string, Value> {
  const tokens = Array.from({ length: config.vocab_size }, (_, id) => `[PAD${id}]`);
  const kinds = new Int32Array(tokens.length).fill(TOKEN_KIND.unused);
  for (const [token, id] of Object.entries(tokenizer.model.vocab))
    [tokens[id], kinds[id]] = [token, TOKEN_KIND.normal];
  for (const { id, content } of tokenizer.added_tokens)
    [tokens[id], kinds[id]] = [content, TOKEN_KIND.control];
  return {
    "tokenizer.ggml.model": "gpt2",
    // llama.cpp's name for GPT-2's splitting, with each digit apart.
    "tokenizer.ggml.pre": "refact",
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": kinds,
    "tokenizer.ggml.merges": tokenizer.model.merges,
    "tokenizer.ggml.bos_token_id": { uint: config.bos_token_id },
    "tokenizer.ggml.eos_token_id": { uint: config.eos_token_id },
    "tokenizer.ggml.add_bos_token": false,
    "tokenizer.chat_template": chatTemplate,
  };
}

function tensorsOf({ config, shards }: Decoder): Tensor[] {
  const { hidden_size: width, intermediate_size: inner, vocab_size: words } = config;
  const headSize = width / config.num_attention_heads;
  const shared = headSize * config.num_key_value_heads;
  const shardOf = (name: string) => shards.find((shard) => shard.has(`${name}.weight`));
  const tensor = (name: string, from: string, ...shape: number[]): Tensor => ({
    name: `${name}.weight`,
    shape,
    // Every token's probability is read from the vocabulary's table, so it keeps more bits.
    encoding: shape.length === 1 ? "F32" : shape[0] === words ? "Q8_0" : "Q4_0",
    read() {
      const weight = shardOf(from)?.get(`${from}.weight`);
      if (String(weight?.shape) !== String(shape) || !weight)
        throw invalid(`Its weight ${from} is missing, or not of the size that config.json gives.`);
      return /[qk]_proj$/.test(from) ? interleaved(weight.values, headSize, width) : weight.values;
    },
  });
  const layer = (_: unknown, n: number) => [
    tensor(`blk.${n}.attn_norm`, `layers.${n}.input_layernorm`, width),
    tensor(`blk.${n}.attn_q`, `layers.${n}.self_attn.q_proj`, width, width),
    tensor(`blk.${n}.attn_k`, `layers.${n}.self_attn.k_proj`, shared, width),
    tensor(`blk.${n}.attn_v`, `layers.${n}.self_attn.v_proj`, shared, width),
    tensor(`blk.${n}.attn_output`, `layers.${n}.self_attn.o_proj`, width, width),
    tensor(`blk.${n}.ffn_norm`, `layers.${n}.post_attention_layernorm`, width),
    tensor(`blk.${n}.ffn_gate`, `layers.${n}.mlp.gate_proj`, inner, width),
    tensor(`blk.${n}.ffn_up`, `layers.${n}.mlp.up_proj`, inner, width),
    tensor(`blk.${n}.ffn_down`, `layers.${n}.mlp.down_proj`, width, inner),
  ];
  return [
    tensor("token_embd", "embed_tokens", words, width),
    ...Array.from({ length: config.num_hidden_layers }, layer).flat(),
    tensor("output_norm", "norm", width),
    ...(shardOf("lm_head") ? [tensor("output", "lm_head", words, width)] : []),
  ];
}

/** Positions rotate pairs of a head's rows: its two halves in safetensors, and neighbours in GGUF. */
function interleaved(values: Float32Array, headSize: number, width: number): Float32Array {
  const result = new Float32Array(values.length);
  for (let row = 0; row < values.length / width; row++) {
    const inHead = row % headSize;
    const from = row - inHead + (inHead >> 1) + (inHead % 2) * (headSize / 2);
    result.set(values.subarray(from * width, (from + 1) * width), row * width);
  }
  return result;
}
