import type { BodyOf, ReplyOf, Retrieval, ScoreTexts } from "#contracts";
import { MAX_COPIES, type LocalModel } from "#local-models";
import { inTime, plural } from "#runtime";
import { byWords, contendersOf, headed, languageOf, reranked, type Scored } from "#search";
import type { Embeddings, Filling } from "./embeddings.ts";
import { MODELS_OFF, reasonOf, type Models } from "./models.ts";
import type { SearchIndex } from "./search-index.ts";
import { notYet, ModelQueue } from "./model-queue.ts";

/** The longest that a call is held at any one step, before it is told to try again. */
const HOLD_MS = 3_000;
const PROGRESS_HOLD_MS = 1_000;
/** After this long, searches go on without a model that is still downloading. */
const DOWNLOAD_PATIENCE_MS = 180_000;
/** How long searches wait for embeddings, in the two cases where they do. */
const EMBEDDING_PATIENCE_MS = 60_000;
const FEW_PASSAGES = 8;
const RARE_LANGUAGE = 0.1;

interface Search {
  readonly query: string;
  readonly waitedMs: number;
  readonly lexical?: boolean | undefined;
}

/** Ranks an index's passages with whichever models can be used, and says which those were. */
export class Retriever {
  readonly #models: Models;
  readonly #embeddings: Embeddings;
  readonly #modelQueue = new ModelQueue(MAX_COPIES + 2, HOLD_MS);
  readonly #loadingSince = new Map<LocalModel, number>();

  constructor(models: Models, embeddings: Embeddings) {
    this.#models = models;
    this.#embeddings = embeddings;
  }

  async search(
    tenant: string,
    searchIndex: SearchIndex,
    { query, waitedMs, lexical: byWordsAlone }: Search,
  ) {
    const { embedding, reranking } = this.#models;
    const outcome = (ranking: Scored[], rarity: number[], used: LocalModel[], why?: string) => ({
      ranking,
      rarity,
      ...this.#report(searchIndex, used, why),
    });
    const lexical = (why: string | undefined) => {
      const words = searchIndex.scoreWords(query);
      return outcome(byWords(words), words.rarity, [], why);
    };
    if (byWordsAlone || searchIndex.passages === 0) return lexical(undefined);
    const [noEmbedder, noReranker] = await Promise.all([
      this.#obstacleTo(embedding),
      this.#obstacleTo(reranking),
    ]);
    if (noEmbedder) return lexical(noEmbedder);

    try {
      const { id, prefixes } = await embedding.load();
      await awaitVectors(this.#embeddings.fill(tenant, searchIndex, id), searchIndex, query);
      return await this.#modelQueue.take(waitedMs, async () => {
        const vectors = embedding.run([[prefixes.query + query]]);
        const { ranking: fused, rarity } = await searchIndex.rank(query, vectors);
        if (noReranker) return outcome(fused, rarity, [embedding], noReranker);
        // Reported now, since more passages are embedded while the reranker reads.
        const found = outcome(fused, rarity, [embedding, reranking]);
        const texts = contendersOf(fused).map(({ row }) => headed(searchIndex.entryAt(row)));
        if (texts.length === 0) return found;
        const logits = (await this.#models.relevance(tenant, query, texts)).map((s) => s.logit);
        return { ...found, ranking: reranked(fused, logits) };
      });
    } catch (error) {
      return lexical(reasonOf(error));
    }
  }

  /** Unlike a search, this is not ready until every download and embedding has ended. */
  async index(tenant: string, searchIndex: SearchIndex) {
    const { enabled, embedding, reranking } = this.#models;
    if (searchIndex.passages === 0) return { ...this.#report(searchIndex, []), ready: true };
    if (!enabled) return { ...this.#report(searchIndex, [], MODELS_OFF), ready: true };
    let noReranker: string | undefined;
    const all = Promise.all([
      embedding.load().then(({ id }) => this.#embeddings.fill(tenant, searchIndex, id).hurry()),
      reranking.load().catch((error: unknown) => (noReranker = reasonOf(error))),
    ]);
    try {
      const ready = await inTime(PROGRESS_HOLD_MS, all);
      const used = noReranker ? [embedding] : [embedding, reranking];
      return { ...this.#report(searchIndex, used, noReranker), ready };
    } catch (error) {
      return { ...this.#report(searchIndex, [], reasonOf(error)), ready: true };
    }
  }

  async score(
    tenant: string,
    { measure, question, texts, waitedMs }: BodyOf<typeof ScoreTexts>,
  ): Promise<ReplyOf<typeof ScoreTexts>> {
    const model = measure === "relevance" ? this.#models.reranking : this.#models.reading;
    const reason = await this.#obstacleTo(model);
    if (reason) return { reason };
    if (texts.length === 0) return { model: model.name, scores: [] };
    return this.#modelQueue
      .take(waitedMs, () => this.#models[measure](tenant, question, texts))
      .then(
        (scores) => ({ model: model.name, scores }),
        (error: unknown) => ({ reason: reasonOf(error) }),
      );
  }

  /** Loads the model, and returns why it cannot be used, if it cannot. */
  async #obstacleTo(model: LocalModel): Promise<string | undefined> {
    if (!this.#models.enabled) return MODELS_OFF;
    const since = this.#loadingSince.get(model) ?? Date.now();
    const patient = Date.now() - since < DOWNLOAD_PATIENCE_MS;
    this.#loadingSince.set(model, since);
    const loaded = await inTime(patient ? HOLD_MS : 0, model.load()).catch(reasonOf);
    if (loaded === false) {
      if (patient) throw notYet("loading its models");
      return `The model ${model.name} is still downloading.`;
    }
    this.#loadingSince.delete(model);
    return loaded === true ? undefined : loaded;
  }

  #report(searchIndex: SearchIndex, used: readonly LocalModel[], why?: string) {
    const { documents, gaps, passages, collections } = searchIndex;
    const hybrid = used.includes(this.#models.embedding);
    const embedded = hybrid ? searchIndex.vectors.filled : 0;
    const incomplete =
      hybrid &&
      embedded < passages &&
      `So far ${embedded} of ${plural(passages, "passage")} can be searched by meaning.`;
    const reason = [why, incomplete].filter(Boolean).join(" ");
    const retrieval: Retrieval = {
      method: hybrid ? "hybrid" : "lexical",
      models: used.map(({ name }) => name),
      passages,
      embedded,
      ...(collections.length > 0 && { collections }),
      ...(reason && { reason }),
    };
    return { documents, gaps, retrieval };
  }
}

/**
 * A search waits for new embeddings only if they are nearly done, or if the documents are in
 * another language than the query, where words alone would find little.
 */
async function awaitVectors(
  { startedAt, loaded, hurry }: Filling,
  searchIndex: SearchIndex,
  query: string,
) {
  if (!(await inTime(HOLD_MS, loaded))) throw notYet("loading its index");
  const missing = searchIndex.passages - searchIndex.vectors.filled;
  if (missing === 0 || Date.now() - startedAt > EMBEDDING_PATIENCE_MS) return;
  if (missing > FEW_PASSAGES && searchIndex.shareIn(languageOf(query)) >= RARE_LANGUAGE) return;
  if (!(await inTime(HOLD_MS, hurry()))) throw notYet("embedding documents");
}
