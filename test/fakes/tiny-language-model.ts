// A language model of a few kilobytes with random weights. It runs, and knows nothing.
import { safetensors } from "./tiny-models.ts";

const WIDTH = 32;
const isPrintable = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);

/** The files of such a model, as the hub has them. Its tokens are single bytes. */
export function tinyLanguageModel() {
  let unprintable = 256;
  const bytes = Array.from({ length: 256 }, (_, byte) =>
    String.fromCodePoint(isPrintable(byte) ? byte : unprintable++),
  );
  // Long tokens keep a prompt within the model's context.
  const letters = "Ġabcdefghijklmnopqrstuvwxyz".split("");
  const merges = letters.flatMap((first) => letters.slice(1).map((second) => [first, second]));
  const tokens = [...bytes, ...merges.map((pair) => pair.join(""))];
  const end = tokens.length;
  const inLayer = (names, shape) => names.map((name) => [`layers.0.${name}.weight`, shape]);
  const shapes = Object.fromEntries([
    ["embed_tokens.weight", [end + 1, WIDTH]],
    ["norm.weight", [WIDTH]],
    ...inLayer(["input_layernorm", "post_attention_layernorm"], [WIDTH]),
    ...inLayer(
      ["q", "k", "v", "o"].map((part) => `self_attn.${part}_proj`),
      [WIDTH, WIDTH],
    ),
    ...inLayer(
      ["gate", "up", "down"].map((part) => `mlp.${part}_proj`),
      [WIDTH, WIDTH],
    ),
  ]);
  const json = {
    "config.json": {
      model_type: "llama",
      hidden_size: WIDTH,
      intermediate_size: WIDTH,
      num_hidden_layers: 1,
      num_attention_heads: 1,
      num_key_value_heads: 1,
      max_position_embeddings: 2_048,
      rms_norm_eps: 1e-5,
      rope_theta: 10_000,
      vocab_size: end + 1,
      bos_token_id: end,
      eos_token_id: end,
    },
    "tokenizer.json": {
      pre_tokenizer: { type: "ByteLevel" },
      added_tokens: [{ id: end, content: "<|endoftext|>" }],
      model: { vocab: Object.fromEntries(tokens.map((token, id) => [token, id])), merges },
    },
    "tokenizer_config.json": {
      chat_template:
        "{% for m in messages %}{{ m.role }}: {{ m.content }}<|endoftext|>{% endfor %}",
    },
  };
  return {
    ...Object.fromEntries(Object.entries(json).map(([name, v]) => [name, JSON.stringify(v)])),
    "model.safetensors": safetensors(shapes, 1),
  };
}
