import { closeSync, openSync } from "node:fs";
import { z } from "zod";
import { deberta, DebertaDesign } from "./deberta.ts";
import { DATA_TYPE, type Onnx } from "./graph.ts";
import { Layers, MASKED } from "./layers.ts";
import { Weights } from "./safetensors.ts";

const Shape = z.object({
  architectures: z.array(z.string()).default([]),
  hidden_size: z.int(),
  num_attention_heads: z.int(),
  num_hidden_layers: z.int(),
});
const Activation = z.enum(["gelu", "silu"]);

const Bert = Shape.extend({
  model_type: z.enum(["bert", "roberta", "xlm-roberta"]),
  position_embedding_type: z.literal("absolute").optional(),
  hidden_act: Activation,
  layer_norm_eps: z.number().default(1e-12),
  pad_token_id: z.int().default(0),
});

const ModernBert = Shape.extend({
  model_type: z.literal("modernbert"),
  architectures: z.tuple([z.literal("ModernBertModel")]),
  hidden_activation: Activation,
  norm_eps: z.number(),
  global_attn_every_n_layers: z.int(),
  local_attention: z.int(),
  global_rope_theta: z.number(),
  local_rope_theta: z.number(),
});

/** The config.json of a model that can be converted. */
export const EncoderConfig = z.discriminatedUnion("model_type", [
  Bert,
  ModernBert,
  Shape.extend(DebertaDesign.shape),
]);
export type EncoderConfig = z.infer<typeof EncoderConfig>;

/** An 8-bit ONNX model. Embedders and classifiers get the names that Hugging Face's exports use. */
export function convertToOnnx(config: EncoderConfig, safetensorsPath: string): Onnx {
  const file = openSync(safetensorsPath, "r");
  try {
    const g = new Layers(new Weights(file));
    const [ids, padding] = [g.input("input_ids"), g.paddingBias(g.input("attention_mask"))];
    const states =
      config.model_type === "modernbert"
        ? modernBert(g, config, ids, padding)
        : config.model_type === "deberta-v2"
          ? deberta(g, config, ids, padding)
          : bert(g, config, ids, padding);
    const [architecture = ""] = config.architectures;
    if (architecture.endsWith("ForSequenceClassification")) {
      g.output("logits", classify(g, config, states), ["batch", "labels"]);
    } else if (architecture.endsWith("ForQuestionAnswering")) {
      g.output("span_logits", g.exactDense("qa_outputs", states), ["batch", "tokens", "ends"]);
    } else {
      g.output("last_hidden_state", states, ["batch", "tokens", "width"]);
    }
    return g.finish();
  } finally {
    closeSync(file);
  }
}

function bert(g: Layers, config: z.infer<typeof Bert>, ids: string, padding: string): string {
  const { num_attention_heads: heads, layer_norm_eps: epsilon } = config;
  const isBert = config.model_type === "bert";
  // RoBERTa counts positions from just after its padding token's id, and has one token type.
  const at = g.op("Add", [g.positions(ids), g.integer(isBert ? 0 : config.pad_token_id + 1)]);
  const types = isBert ? g.input("token_type_ids") : g.integer(0);
  const embedded = [
    g.lookUp("embeddings.word_embeddings.weight", ids),
    g.op("Gather", [g.weight("embeddings.position_embeddings.weight"), at]),
    g.op("Gather", [g.weight("embeddings.token_type_embeddings.weight"), types]),
  ];
  let x = g.norm("embeddings.LayerNorm", g.op("Sum", embedded), epsilon);

  for (let n = 0; n < config.num_hidden_layers; n++) {
    const layer = `encoder.layer.${n}`;
    const projections = ["query", "key", "value"].map((name) =>
      g.heads(g.dense(`${layer}.attention.self.${name}`, x), heads),
    );
    const attended = g.attend(projections, padding, config.hidden_size / heads);
    x = g.afterAttention(layer, x, attended, config.hidden_act, epsilon);
  }
  return x;
}

function classify(g: Layers, config: EncoderConfig, states: string): string {
  const [pooler, head] = g.weights.has("classifier.out_proj.weight")
    ? ["classifier.dense", "classifier.out_proj"]
    : ["pooler.dense", "classifier"];
  const first = g.op("Gather", [states, g.integer(0)], { axis: 1 });
  const activation = config.model_type === "deberta-v2" ? "com.microsoft/Gelu" : "Tanh";
  return g.exactDense(head, g.op(activation, [g.exactDense(pooler, first)]));
}

function modernBert(g: Layers, config: z.infer<typeof ModernBert>, ids: string, padding: string) {
  const { num_attention_heads: heads, norm_eps: epsilon } = config;
  const headWidth = config.hidden_size / heads;
  const row = g.op("Cast", [g.positions(ids)], { to: DATA_TYPE.float });
  const column = g.op("Unsqueeze", [row, g.integers(1)]);
  const distance = g.op("Abs", [g.op("Sub", [row, column])]);
  const isFar = g.op("Greater", [distance, g.float(config.local_attention / 2)]);
  const global = { bias: padding, rotate: rotary(g, column, headWidth, config.global_rope_theta) };
  const local = {
    bias: g.op("Add", [padding, g.op("Where", [isFar, g.float(MASKED), g.float(0)])]),
    rotate: rotary(g, column, headWidth, config.local_rope_theta),
  };

  let x = g.norm("embeddings.norm", g.lookUp("embeddings.tok_embeddings.weight", ids), epsilon);
  for (let n = 0; n < config.num_hidden_layers; n++) {
    const layer = `layers.${n}`;
    const { bias, rotate } = n % config.global_attn_every_n_layers === 0 ? global : local;
    const seen = n === 0 ? x : g.norm(`${layer}.attn_norm`, x, epsilon);
    const project = (part: number) =>
      g.heads(g.dense(`${layer}.attn.Wqkv`, seen, [part, 3]), heads);
    const attended = g.attend(
      [rotate(project(0)), rotate(project(1)), project(2)],
      bias,
      headWidth,
    );
    x = g.op("Add", [x, g.dense(`${layer}.attn.Wo`, attended)]);

    const normed = g.norm(`${layer}.mlp_norm`, x, epsilon);
    const half = (part: number) => g.dense(`${layer}.mlp.Wi`, normed, [part, 2]);
    const gated = g.op("Mul", [g.activate(config.hidden_activation, half(0)), half(1)]);
    x = g.op("Add", [x, g.dense(`${layer}.mlp.Wo`, gated)]);
  }
  return g.norm("final_norm", x, epsilon);
}

/** Rotary position encoding, which turns each pair (i, i + width / 2) of a head by an angle. */
function rotary(g: Layers, positions: string, width: number, theta: number) {
  const half = width / 2;
  const rates = Float32Array.from({ length: width }, (_, i) => theta ** (-(i % half) / half));
  const angles = g.op("Mul", [positions, g.constant(rates)]);
  const [cos, sin] = [g.op("Cos", [angles]), g.op("Sin", [angles])];
  // As a matrix, the quarter turn is quicker than slicing and joining.
  const turn = new Float32Array(width * width);
  for (let i = 0; i < half; i++) {
    turn[i * width + i + half] = 1;
    turn[(i + half) * width + i] = -1;
  }
  const quarterTurn = g.constant(turn, [width, width]);
  return (x: string) =>
    g.op("Add", [g.op("Mul", [x, cos]), g.op("Mul", [g.op("MatMul", [x, quarterTurn]), sin])]);
}
