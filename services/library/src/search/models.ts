import { LRUCache } from "lru-cache";
import type { BodyOf, EmbedTexts, ReplyOf } from "#contracts";
import { LocalModel, ModelUnavailable, type LocalModelSettings } from "#local-models";
import { inTime, digest } from "#runtime";
import { toBytes } from "#search";
import { keyOf } from "#store";

const CACHED_OUTPUTS = 50_000;

export const MODELS_OFF = "Local models are off (COTEJO_LOCAL_MODELS=off).";

/** Logs are for operators, and a command shows none. Whoever waits for a download must see it. */
const showProgress = (message: string) => void process.stderr.write(`${message}\n`);

/** The reason, if the error is that a model cannot be used. Any other error is thrown on. */
export function reasonOf(error: unknown): string {
  if (error instanceof ModelUnavailable) return error.message;
  throw error;
}

/** A replica's local models. None is loaded until it is used. */
export class Models {
  readonly enabled: boolean;
  readonly embedding: LocalModel;
  readonly reranking: LocalModel;
  readonly reading: LocalModel;
  readonly outputs = new LRUCache<string, Promise<number[]>>({ max: CACHED_OUTPUTS });

  constructor({ enabled, embedding, reranking, reading }: LocalModelSettings) {
    this.enabled = enabled;
    this.embedding = new LocalModel({ source: embedding, task: "embedding" }, showProgress);
    this.reranking = new LocalModel({ source: reranking, task: "classification" }, showProgress);
    this.reading = new LocalModel({ source: reading, task: "reading" }, showProgress);
  }

  /** Starts to load the models that a search needs, while its index is built. */
  prepareToSearch(): void {
    if (!this.enabled) return;
    // The search reports any failure, when it asks for the model.
    for (const model of [this.embedding, this.reranking]) model.load().catch(() => {});
  }

  /** Its callers can do without, and so never wait for the model to load. */
  async embed({
    as,
    texts,
    download,
  }: BodyOf<typeof EmbedTexts>): Promise<ReplyOf<typeof EmbedTexts>> {
    const model = this.embedding;
    if (!this.enabled) return { reason: MODELS_OFF, loading: false };
    if (!model.isLoaded && !download && !model.isOnDisk) {
      return { reason: `The model ${model.name} has not been downloaded yet.`, loading: false };
    }
    try {
      if (!(await inTime(0, model.load()))) {
        return { reason: `The model ${model.name} is still loading.`, loading: true };
      }
      const { id, prefixes } = await model.load();
      const inputs = texts.map((text) => [prefixes[as] + text] as const);
      const vectors = await model.run(inputs, as === "query" ? "now" : "background");
      return {
        model: id,
        vectors: vectors.map((v) => Buffer.from(toBytes(v).buffer).toString("base64")),
      };
    } catch (error) {
      return { reason: reasonOf(error), loading: false };
    }
  }

  async relevance(tenant: string, question: string, texts: readonly string[]) {
    const outputs = await this.#run(this.reranking, tenant, question, texts);
    // A classifier with two labels has the positive one last.
    return outputs.map((logits) => ({ logit: logits.at(-1) ?? 0 }));
  }

  async answer(tenant: string, question: string, texts: readonly string[]) {
    const outputs = await this.#run(this.reading, tenant, question, texts);
    return outputs.map(([logit = 0, start = 0]) => ({ logit, start }));
  }

  /** Each pair is scored once, so a caller that gave up and asks again adds no work. */
  #run(model: LocalModel, tenant: string, question: string, texts: readonly string[]) {
    const idOf = (text: string) => keyOf(tenant, digest([model.name, question, text]));
    const known = new Map(texts.map((text) => [text, this.outputs.get(idOf(text))]));
    const fresh = [...known.keys()].filter((text) => !known.get(text));
    const outputs = fresh.length > 0 ? model.run(fresh.map((text) => [question, text])) : undefined;
    for (const [at, text] of fresh.entries()) {
      const output = Promise.resolve(outputs).then((all) => Array.from(all?.[at] ?? []));
      output.catch(() => this.outputs.delete(idOf(text)));
      this.outputs.set(idOf(text), output);
      known.set(text, output);
    }
    return Promise.all(texts.map((text) => known.get(text) as Promise<number[]>));
  }

  stop(): void {
    for (const model of [this.embedding, this.reranking, this.reading]) model.stop();
  }
}
