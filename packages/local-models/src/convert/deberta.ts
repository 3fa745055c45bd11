import { z } from "zod";
import type { Layers } from "./layers.ts";
import type { Weight } from "./safetensors.ts";

/** DeBERTa v3, which its configuration calls v2. It knows only how far apart two tokens are. */
export const DebertaDesign = z.object({
  model_type: z.literal("deberta-v2"),
  hidden_size: z.int(),
  num_attention_heads: z.int(),
  num_hidden_layers: z.int(),
  hidden_act: z.literal("gelu"),
  layer_norm_eps: z.number(),
  max_position_embeddings: z.int(),
  position_buckets: z.int().positive(),
  relative_attention: z.literal(true),
  share_att_key: z.literal(true),
  position_biased_input: z.literal(false),
  norm_rel_ebd: z.literal("layer_norm"),
  type_vocab_size: z.literal(0),
  conv_kernel_size: z.undefined().optional(),
});
type Design = z.infer<typeof DebertaDesign>;

export function deberta(g: Layers, config: Design, ids: string, padding: string): string {
  const { num_attention_heads: heads, layer_norm_eps: epsilon } = config;
  const { rowsInUse, rowOfPair } = relativePositions(g, config, ids);
  const distances = normalized(g, "encoder.rel_embeddings", "encoder.LayerNorm", epsilon);
  // Three scores are summed: content with content, with distance, and distance with content.
  const termsWidth = (3 * config.hidden_size) / heads;
  const scaled = { transB: 1, alpha: { float: 1 / Math.sqrt(termsWidth) } };

  let x = g.lookUp("embeddings.word_embeddings.weight", ids);
  x = g.norm("embeddings.LayerNorm", x, epsilon);
  for (let n = 0; n < config.num_hidden_layers; n++) {
    const layer = `encoder.layer.${n}`;
    const nameOf = (part: string) => `${layer}.attention.self.${part}_proj`;
    const content = (part: string) => g.heads(g.dense(nameOf(part), x), heads);
    const distance = (part: string) =>
      g.op("Slice", [projected(g, nameOf(part), distances, heads), ...rowsInUse]);
    const byPair = (factors: string[], axis: number) =>
      g.op("GatherElements", [g.op("com.microsoft/FusedMatMul", factors, scaled), rowOfPair], {
        axis,
      });
    const [query, key] = [content("query"), content("key")];
    const bias = g.op("Add", [
      g.op("Add", [byPair([query, distance("key")], 3), byPair([distance("query"), key], 2)]),
      padding,
    ]);
    const attended = g.attend([query, key, content("value")], bias, termsWidth);
    x = g.afterAttention(layer, x, attended, "gelu", epsilon);
  }
  return x;
}

/** The row of the table of distances. Near ones have a row each, and far ones share by logarithm. */
export function rowOfDistance(distance: number, buckets: number, maxTokens: number): number {
  const near = Math.floor(buckets / 2);
  const far = Math.log(Math.abs(distance) / near) / Math.log((maxTokens - 1) / near);
  const bucket =
    Math.abs(distance) <= near
      ? distance
      : Math.sign(distance) * (Math.ceil(far * (near - 1)) + near);
  return Math.min(Math.max(bucket + buckets, 0), 2 * buckets - 1);
}

/** A short text has only short distances, so only their rows are multiplied. */
function relativePositions(g: Layers, config: Design, ids: string) {
  const { position_buckets: buckets, max_position_embeddings: most } = config;
  const rows = BigInt64Array.from({ length: 2 * most - 1 }, (_, i) =>
    BigInt(rowOfDistance(i - (most - 1), buckets, most)),
  );
  const positions = g.positions(ids);
  const distance = g.op("Sub", [g.op("Unsqueeze", [positions, g.integers(1)]), positions]);
  const row = g.op("Gather", [g.constant(rows), g.op("Add", [distance, g.integer(most - 1)])]);
  const extreme = (reduce: string) => g.op("Reshape", [g.op(reduce, [row]), g.integers(1)]);
  const [first, last] = [extreme("ReduceMin"), extreme("ReduceMax")];
  const batch = g.op("Shape", [ids], { end: 1 });
  const shape = g.op("Concat", [batch, g.integers(config.num_attention_heads, 1, 1)], { axis: 0 });
  return {
    rowsInUse: [first, g.op("Add", [last, g.integers(1)]), g.integers(1)],
    rowOfPair: g.op("Expand", [g.op("Sub", [row, first]), shape]),
  };
}

function normalized(g: Layers, table: string, norm: string, epsilon: number): Weight {
  const { shape, values } = g.weights.get(`${table}.weight`);
  const [gain, bias] = [g.weights.get(`${norm}.weight`), g.weights.get(`${norm}.bias`)];
  const width = gain.values.length;
  for (let from = 0; from < values.length; from += width) {
    const row = values.subarray(from, from + width);
    const mean = row.reduce((sum, value) => sum + value, 0) / width;
    const variance = row.reduce((sum, value) => sum + (value - mean) ** 2, 0) / width;
    const spread = Math.sqrt(variance + epsilon);
    row.set(
      row.map((v, i) => ((v - mean) / spread) * (gain.values[i] ?? 0) + (bias.values[i] ?? 0)),
    );
  }
  return { shape, values };
}

/** [heads, distances, width of a head]. It is the same for every text, so it is worked out here. */
function projected(g: Layers, name: string, { shape, values }: Weight, heads: number): string {
  const [rows = 0, width = 0] = shape;
  const [matrix, bias] = [g.weights.get(`${name}.weight`), g.weights.get(`${name}.bias`)];
  const headWidth = width / heads;
  const result = new Float32Array(rows * width);
  for (let output = 0; output < width; output++) {
    const weights = matrix.values.subarray(output * width, (output + 1) * width);
    const at = Math.floor(output / headWidth) * rows * headWidth + (output % headWidth);
    // Two rows at once halve the wait for each sum. There are as many before a token as after it.
    for (let row = 0; row < rows; row += 2) {
      let even = bias.values[output] ?? 0;
      let odd = even;
      for (let i = 0, from = row * width; i < width; i++, from++) {
        even += (weights[i] as number) * (values[from] as number);
        odd += (weights[i] as number) * (values[from + width] as number);
      }
      result[at + row * headWidth] = even;
      result[at + (row + 1) * headWidth] = odd;
    }
  }
  return g.constant(result, [heads, rows, headWidth]);
}
