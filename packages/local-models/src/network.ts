import { join } from "node:path";
import ort from "onnxruntime-node";
import { invalid } from "#runtime";
import { ONNX_FILE, TOKENIZER_FILE, type Manifest } from "./manifest.ts";
import type { Input, Task } from "./protocol.ts";
import { openTokenizer, type Encoding } from "./tokenizer.ts";

const MAX_ANSWER_TOKENS = 30;
/** Far below any real logit, and unlike an infinity it survives JSON. */
const NO_SPAN = -1e6;

/** `values` has one row for each token, or for a classifier one row in all. */
type Readout = (values: Float32Array, width: number, encoding: Encoding) => Float32Array;

const OUTPUTS: Record<Task, string> = {
  embedding: "last_hidden_state",
  classification: "logits",
  reading: "span_logits",
};

/** Loads a prepared model, and returns the function that runs a batch through it. */
export async function loadNetwork(folder: string, manifest: Manifest, task: Task) {
  const encode = openTokenizer(join(folder, TOKENIZER_FILE), manifest.maxTokens);
  // One thread: the runtime's own pool spins while it waits, and more processes scale better.
  const session = await ort.InferenceSession.create(join(folder, ONNX_FILE), {
    intraOpNumThreads: 1,
    // A converted graph gains little from the optimiser, which would take half of the loading time.
    graphOptimizationLevel: manifest.converted ? "disabled" : "all",
    logSeverityLevel: 3,
  });
  if (!session.outputNames.includes(OUTPUTS[task])) {
    throw invalid(`It is not a model for ${task}: it has no output named ${OUTPUTS[task]}.`);
  }
  const readouts: Record<Task, Readout> = {
    embedding: (values, width, encoding) =>
      unitMean(values, width, manifest.pooling === "first" ? 1 : encoding.ids.length),
    classification: (values) => values.slice(),
    reading: (values, _, encoding) => bestAnswer(values, encoding),
  };

  return async (inputs: readonly Input[]): Promise<Float32Array[]> => {
    const encodings = await encode(inputs);
    const length = Math.max(...encodings.map((encoding) => encoding.ids.length));
    const padded = (valuesOf: (encoding: Encoding) => number[]) => {
      const values = new BigInt64Array(encodings.length * length);
      encodings.forEach((one, row) => values.set(valuesOf(one).map(BigInt), row * length));
      return new ort.Tensor("int64", values, [encodings.length, length]);
    };
    const outputs = await session.run({
      input_ids: padded((one) => one.ids),
      attention_mask: padded((one) => one.ids.map(() => 1)),
      ...(session.inputNames.includes("token_type_ids") && {
        token_type_ids: padded((one) => one.typeIds),
      }),
    });
    const { data, dims } = outputs[OUTPUTS[task]] as ort.TypedTensor<"float32">;
    const size = data.length / encodings.length;
    return encodings.map((encoding, row) =>
      readouts[task](data.subarray(row * size, (row + 1) * size), dims.at(-1) ?? 0, encoding),
    );
  };
}

function unitMean(values: Float32Array, width: number, tokens: number): Float32Array {
  const sum = new Float32Array(width);
  for (let i = 0; i < tokens * width; i++)
    sum[i % width] = (sum[i % width] ?? 0) + (values[i] ?? 0);
  const length = Math.hypot(...sum) || 1;
  return sum.map((value) => value / length);
}

/** Each token has a logit for starting the answer and one for ending it. The first means "none". */
function bestAnswer(logits: Float32Array, encoding: Encoding): Float32Array {
  const spanOf = (start: number, end: number) =>
    (logits[2 * start] ?? 0) + (logits[2 * end + 1] ?? 0);
  const texts = encoding.sequenceIds;
  let [best, at] = [NO_SPAN, 0];
  for (let start = 0; start < texts.length; start++) {
    if (texts[start] !== 1) continue;
    for (let end = start; texts[end] === 1 && end - start < MAX_ANSWER_TOKENS; end++) {
      if (spanOf(start, end) > best) [best, at] = [spanOf(start, end), start];
    }
  }
  return Float32Array.of(best - spanOf(0, 0), encoding.offsets[at]?.[0] ?? 0);
}
