import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

const WIDTH = 16;
const LETTERS = Array.from("abcdefghijklmnopqrstuvwxyz0123456789");
const TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", ...LETTERS, ...LETTERS.map((c) => `##${c}`)];

export function safetensors(shapes, seed) {
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647 - 0.5;
  let floats = 0;
  const entries = Object.entries(shapes).map(([name, shape]) => {
    const offsets = [floats * 4, (floats += shape.reduce((a, b) => a * b)) * 4];
    return [name, { dtype: "F32", shape, data_offsets: offsets }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const length = Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer);
  return Buffer.concat([length, header, Buffer.from(new Float32Array(floats).map(random).buffer)]);
}

const dense = (name, rows = WIDTH) => ({
  [`${name}.weight`]: [rows, WIDTH],
  [`${name}.bias`]: [rows],
});
const norm = (name) => ({
  [`${name}.LayerNorm.weight`]: [WIDTH],
  [`${name}.LayerNorm.bias`]: [WIDTH],
});
const inLayer = (part) => `encoder.layer.0.${part}`;

const tokenizer = {
  normalizer: { type: "Lowercase" },
  pre_tokenizer: { type: "BertPreTokenizer" },
  post_processor: { type: "BertProcessing", cls: ["[CLS]", 2], sep: ["[SEP]", 3] },
  model: {
    type: "WordPiece",
    unk_token: "[UNK]",
    continuing_subword_prefix: "##",
    max_input_chars_per_word: 100,
    vocab: Object.fromEntries(TOKENS.map((token, id) => [token, id])),
  },
};

/** The files of a real one-layer BERT with random weights. It runs like any other, and means nothing. */
export function tinyModel(architecture = "BertModel", seed = 1) {
  const shapes = Object.assign(
    {
      "embeddings.word_embeddings.weight": [TOKENS.length, WIDTH],
      "embeddings.position_embeddings.weight": [128, WIDTH],
      "embeddings.token_type_embeddings.weight": [2, WIDTH],
    },
    ...["embeddings", inLayer("attention.output"), inLayer("output")].map(norm),
    ...["query", "key", "value"].map((part) => dense(inLayer(`attention.self.${part}`))),
    ...["attention.output", "intermediate", "output"].map((part) =>
      dense(inLayer(`${part}.dense`)),
    ),
    dense("pooler.dense"),
    dense("classifier", 1),
  );
  const config = {
    architectures: [architecture],
    model_type: "bert",
    hidden_act: "gelu",
    hidden_size: WIDTH,
    num_attention_heads: 2,
    num_hidden_layers: 1,
    max_position_embeddings: 128,
  };
  return {
    "config.json": JSON.stringify(config),
    "tokenizer.json": JSON.stringify(tokenizer),
    "model.safetensors": safetensors(shapes, seed),
  };
}

/** The same for a DeBERTa v3 that classifies pairs, as entailment models do. */
export function tinyEntailmentModel(labels = ["entailment", "neutral", "contradiction"]) {
  const shapes = Object.assign(
    {
      "embeddings.word_embeddings.weight": [TOKENS.length, WIDTH],
      "encoder.rel_embeddings.weight": [16, WIDTH],
    },
    ...["embeddings", "encoder", inLayer("attention.output"), inLayer("output")].map(norm),
    ...["query", "key", "value"].map((part) => dense(inLayer(`attention.self.${part}_proj`))),
    ...["attention.output", "intermediate", "output"].map((part) =>
      dense(inLayer(`${part}.dense`)),
    ),
    dense("pooler.dense"),
    dense("classifier", labels.length),
  );
  const bert = tinyModel("DebertaV2ForSequenceClassification");
  const config = {
    ...JSON.parse(bert["config.json"]),
    model_type: "deberta-v2",
    id2label: Object.fromEntries(labels.entries()),
    layer_norm_eps: 1e-7,
    position_buckets: 8,
    relative_attention: true,
    share_att_key: true,
    position_biased_input: false,
    norm_rel_ebd: "layer_norm",
    type_vocab_size: 0,
  };
  return {
    ...bert,
    "config.json": JSON.stringify(config),
    "model.safetensors": safetensors(shapes, 1),
  };
}

/** Serves `{ "owner/model": files }` as Hugging Face does. `cutAt` breaks the next big download. */
export async function startHub(models) {
  const hub = { url: "", requests: [], cutAt: undefined };
  const server = createServer(({ url, headers }, response) => {
    const [name, file] = url.slice(1).split(/\/resolve\/\w+\//);
    hub.requests.push({ file, range: headers.range });
    const content = models[name]?.[file];
    if (!content) return response.writeHead(404).end();
    const from = Number(/\d+/.exec(headers.range ?? "0")[0]);
    const body = Buffer.from(content).subarray(from);
    response.writeHead(from ? 206 : 200, { etag: '"1"', "content-length": body.length });
    if (!hub.cutAt || file !== "model.safetensors") return response.end(body);
    response.write(body.subarray(0, hub.cutAt));
    hub.cutAt = undefined;
    return setTimeout(() => response.destroy(), 500);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  hub.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => server.close().closeAllConnections());
  return hub;
}
