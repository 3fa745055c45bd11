import { DATA_TYPE, Graph } from "./graph.ts";
import type { Weight, Weights } from "./safetensors.ts";

/** Without VNNI, x86 adds two byte products in 16 bits, which weights over 7 bits would overflow. */
const MAX_WEIGHT = 63;
const MAX_BYTE = 127;
export const MASKED = -1e9;

type Activation = "gelu" | "silu";

/** Whole numbers of at most `most`, and for each row the scale that restores them. */
export function quantize({ shape: [rows = 0, columns = 0], values }: Weight, most: number) {
  const bytes = new Int8Array(values.length);
  const scales = new Float32Array(rows);
  for (let row = 0; row < rows; row++) {
    const [from, to] = [row * columns, (row + 1) * columns];
    let peak = 0;
    for (let i = from; i < to; i++) peak = Math.max(peak, Math.abs(values[i] ?? 0));
    const scale = peak / most || 1;
    scales[row] = scale;
    for (let i = from; i < to; i++) bytes[i] = Math.floor((values[i] ?? 0) / scale + 0.5);
  }
  return { bytes, scales, rows, columns };
}

/** The parts that transformer encoders share. Values are [batch, tokens, width] unless noted. */
export class Layers extends Graph {
  readonly weights: Weights;
  readonly #quantized = new Map<string, { bytes: string; peak: string }>();

  constructor(weights: Weights) {
    super();
    this.weights = weights;
  }

  weight(name: string): string {
    const { values, shape } = this.weights.get(name);
    return this.constant(values, shape);
  }

  /** The vocabulary is most of a multilingual model, so it is kept in bytes too. */
  lookUp(name: string, ids: string): string {
    const { bytes, scales, rows, columns } = quantize(this.weights.get(name), MAX_BYTE);
    const found = this.op("Gather", [this.table(bytes, [rows, columns]), ids]);
    const scale = this.op("Gather", [this.constant(scales, [rows, 1]), ids]);
    return this.op("Mul", [this.op("Cast", [found], { to: DATA_TYPE.float }), scale]);
  }

  /** Output `part` of `parts`, where one matrix holds several projections. */
  dense(name: string, x: string, [part, parts]: [number, number] = [0, 1]): string {
    const share = <T extends Float32Array | Int8Array>(all: T) =>
      all.subarray((part * all.length) / parts, ((part + 1) * all.length) / parts) as T;
    const { bytes, scales, rows, columns } = quantize(
      this.weights.get(`${name}.weight`),
      MAX_WEIGHT,
    );
    const input = this.#inBytes(x);
    const product = this.op("com.microsoft/MatMulIntegerToFloat", [
      input.bytes,
      this.constant(transposed(share(bytes), columns), [columns, rows / parts]),
      this.float(1 / MAX_BYTE),
      this.constant(share(scales)),
      this.#zero(),
    ]);
    const y = this.op("Mul", [product, input.peak]);
    if (!this.weights.has(`${name}.bias`)) return y;
    return this.op("Add", [y, this.constant(share(this.weights.get(`${name}.bias`).values))]);
  }

  /** In full precision, for a head, whose few numbers decide the score. */
  exactDense(name: string, x: string): string {
    const matrix = this.op("Transpose", [this.weight(`${name}.weight`)]);
    return this.op("Add", [this.op("MatMul", [x, matrix]), this.weight(`${name}.bias`)]);
  }

  norm(name: string, x: string, epsilon: number): string {
    const { values } = this.weights.get(`${name}.weight`);
    // The standard makes the bias optional, but the runtime's optimiser aborts without one.
    const bias = this.weights.has(`${name}.bias`)
      ? this.weight(`${name}.bias`)
      : this.constant(new Float32Array(values.length));
    const inputs = [x, this.constant(values), bias];
    return this.op("LayerNormalization", inputs, { epsilon: { float: epsilon } });
  }

  activate(kind: Activation, x: string): string {
    if (kind === "gelu") return this.op("com.microsoft/Gelu", [x]);
    return this.op("com.microsoft/QuickGelu", [x], { alpha: { float: 1 } });
  }

  /** [tokens]: the position of each. */
  positions(ids: string): string {
    const count = this.op("Gather", [this.op("Shape", [ids]), this.integer(1)]);
    return this.op("Range", [this.integer(0), count, this.integer(1)]);
  }

  /** [batch, 1, 1, tokens]: what to add to attention scores, so that padding is not seen. */
  paddingBias(mask: string): string {
    const padding = this.op("Sub", [
      this.float(1),
      this.op("Cast", [mask], { to: DATA_TYPE.float }),
    ]);
    return this.op("Unsqueeze", [
      this.op("Mul", [padding, this.float(MASKED)]),
      this.integers(1, 2),
    ]);
  }

  /** [batch, heads, tokens, width of a head]. */
  heads(x: string, count: number): string {
    const split = this.op("Reshape", [x, this.integers(0, 0, count, -1)]);
    return this.op("Transpose", [split], { perm: [0, 2, 1, 3] });
  }

  attend([query = "", key = "", value = ""]: string[], bias: string, headWidth: number): string {
    const scores = this.op("com.microsoft/FusedMatMul", [query, key], {
      transB: 1,
      alpha: { float: 1 / Math.sqrt(headWidth) },
    });
    const shares = this.op("Softmax", [this.op("Add", [scores, bias])], { axis: -1 });
    const mixed = this.op("Transpose", [this.op("MatMul", [shares, value])], {
      perm: [0, 2, 1, 3],
    });
    return this.op("Reshape", [mixed, this.integers(0, 0, -1)]);
  }

  /** The rest of a BERT layer, whose input was `x`. */
  afterAttention(
    layer: string,
    x: string,
    attended: string,
    activation: Activation,
    epsilon: number,
  ): string {
    const addTo = (residual: string, name: string, y: string) =>
      this.norm(
        `${name}.LayerNorm`,
        this.op("Add", [residual, this.dense(`${name}.dense`, y)]),
        epsilon,
      );
    const mixed = addTo(x, `${layer}.attention.output`, attended);
    const wide = this.activate(activation, this.dense(`${layer}.intermediate.dense`, mixed));
    return addTo(mixed, `${layer}.output`, wide);
  }

  /**
   * Each token is scaled by its own peak. The usual single scale for a whole batch lets one outlier
   * blur every token, and makes a text's result depend on the texts beside it.
   */
  #inBytes(x: string) {
    let known = this.#quantized.get(x);
    if (!known) {
      const highest = this.op("ReduceMax", [this.op("Abs", [x])], { axes: [-1] });
      const peak = this.op("Max", [highest, this.float(1e-12)]);
      const scaled = this.op("Mul", [x, this.op("Reciprocal", [peak])]);
      const bytes = this.op("QuantizeLinear", [scaled, this.float(1 / MAX_BYTE), this.#zero()]);
      this.#quantized.set(x, (known = { bytes, peak }));
    }
    return known;
  }

  #zero(): string {
    return this.constant(Uint8Array.of(MAX_BYTE + 1), []);
  }
}

function transposed(bytes: Int8Array, columns: number): Int8Array {
  const rows = bytes.length / columns;
  const result = new Int8Array(bytes.length);
  for (let row = 0; row < rows; row++) {
    for (let i = 0; i < columns; i++) result[i * rows + row] = bytes[row * columns + i] ?? 0;
  }
  return result;
}
