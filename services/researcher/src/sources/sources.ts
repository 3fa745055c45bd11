import type { z } from "zod";
import type { Bus, Job } from "#bus";
import {
  GetExcerpts,
  GetOutline,
  GetOverview,
  IndexDocuments,
  ReadPassages,
  ReadSection,
  ScoreTexts,
  SearchMemory,
  SearchPassages,
  SPANS_PER_READ,
  type Access,
  type Assignment,
  type BodyOf,
  type CallContract,
  type Claim,
  type OverviewRequest,
  type Passage,
  type Retrieval,
  type Scope,
  type Searched,
  type SearchRecord,
  type Span,
} from "#contracts";
import { Interrupted } from "#model";
import { CotejoError, retryOnOutage } from "#runtime";
import { codePointLength } from "#search";
import { marksOfGaps, marksOfPassages } from "./search-records.ts";
import type { Web } from "./web.ts";

/** A replica's first search of a big library waits for its index to be built. */
const SEARCH_TIMEOUT_MS = 10_000;
/** A run can do without memory, so it waits only as long as a restart takes. */
const MEMORY_PATIENCE_MS = 3_000;
const RECALLED_FACTS = 5;
const RECALLED_STATEMENTS = 3;

type Measure = BodyOf<typeof ScoreTexts>["measure"];

/** The library, memory and the web, as one run may see them. */
export class Sources {
  /** Absent unless the run asked for it. */
  readonly web: Web | undefined;
  /** Whether the run may recall. */
  readonly memory: boolean;
  /** What each search returned, for a rerun. */
  readonly searches: SearchRecord[] = [];
  /** Whether the run has read more than those searches, which then cannot tell what is new. */
  browsed = false;
  /** What it has recalled that no document says, and whether each item is private. */
  readonly recalled = new Map<string, boolean>();
  readonly #user: string | undefined;
  readonly #access: Access | undefined;
  readonly #bus: Bus;
  readonly #job: Job;
  readonly #scope: Scope;
  readonly #consulted = new Set<string>();
  readonly #models = new Set<string>();
  readonly #fallbacks = new Set<string>();
  #latest: { retrieval: Retrieval; documents: number } | undefined;

  constructor(
    bus: Bus,
    job: Job,
    scope: Scope,
    web?: Web,
    asker?: Pick<Assignment, "user" | "memory" | "access">,
  ) {
    this.memory = asker?.memory ?? true;
    this.#user = asker?.user;
    this.#access = asker?.access;
    this.web = web;
    this.#bus = bus;
    this.#job = job;
    this.#scope = scope;
  }

  /** Nothing, until there has been a search. */
  get searched(): Searched | undefined {
    if (!this.#latest) return undefined;
    const { reason: ofSearch, ...retrieval } = this.#latest.retrieval;
    const reason = [...new Set([ofSearch, ...this.#fallbacks])].filter(Boolean).join(" ");
    return {
      ...retrieval,
      ...(reason && { reason }),
      models: [...this.#models],
      documentsInScope: this.#latest.documents,
      documentsConsulted: this.#consulted.size,
    };
  }

  async search(query: string, limit: number, tables = 0, overview?: OverviewRequest) {
    const request = { scope: this.#scope, query, limit, tables, overview };
    const found = await this.#library(SearchPassages, request);
    this.#latest = found;
    const [seen, gaps] = [marksOfPassages(found.passages), marksOfGaps(found.gaps)];
    this.searches.push({ query, limit, tables, seen, gaps });
    for (const model of found.retrieval.models) this.#models.add(model);
    for (const { source } of found.passages) this.#consulted.add(source);
    return found;
  }

  searchWithin(document: string, query: string, limit: number) {
    this.browsed = true;
    return this.#library(SearchPassages, { scope: this.#scope, document, query, limit });
  }

  overview(request: Omit<z.input<typeof GetOverview.body>, "scope">) {
    return this.#library(GetOverview, { ...request, scope: this.#scope });
  }

  outline(document: string) {
    return this.#library(GetOutline, { scope: this.#scope, document });
  }

  section(document: string, section: string | undefined) {
    this.browsed = true;
    return this.#library(ReadSection, { scope: this.#scope, document, section });
  }

  /** Starts to embed the scope, and waits a moment for that to end. */
  async isIndexed(): Promise<boolean> {
    return (await this.#library(IndexDocuments, { scope: this.#scope })).ready;
  }

  /** A local model's score for each text, or nothing if the model cannot be used. */
  async score(measure: Measure, question: string, texts: string[]) {
    const reply = await this.#library(ScoreTexts, { measure, question, texts });
    if ("reason" in reply) return this.noteFallback(reply.reason);
    this.#models.add(reply.model);
    return reply.scores;
  }

  /** Has the library start to load a model. If it cannot, `score` will say why. */
  prepareToScore(measure: Measure): void {
    const request = { measure, question: "", texts: [] };
    this.#bus.call(ScoreTexts, this.#job.tenant, request).catch(() => {});
  }

  /** Records why a model played no part. */
  noteFallback(reason: string): undefined {
    this.#fallbacks.add(reason);
  }

  async read(spans: Span[], before = 0, after = 0): Promise<Passage[]> {
    const passages: Passage[] = [];
    for (let at = 0; at < spans.length; at += SPANS_PER_READ) {
      const some = spans.slice(at, at + SPANS_PER_READ);
      const request = { scope: this.#scope, spans: some, before, after };
      passages.push(...(await this.#library(ReadPassages, request)).passages);
    }
    return passages;
  }

  /** The stored passage at each span, in scope or not: for spans that the run already has. */
  async passagesAt(spans: readonly (Span & Pick<Passage, "page">)[]): Promise<Passage[]> {
    const passages = spans.map(async (span) => {
      const [excerpt] = (await this.#library(GetExcerpts, { spans: [span] })).excerpts;
      if (!excerpt) return [];
      const { source, snapshot, page } = span;
      const { start, text, heading, structure } = excerpt;
      const end = start + codePointLength(text);
      return [{ source, snapshot, start, end, page, heading, text, structure }];
    });
    return (await Promise.all(passages)).flat();
  }

  async textAt(span: Span): Promise<string> {
    return (await this.#library(GetExcerpts, { spans: [span] })).excerpts[0]?.text ?? "";
  }

  /** Earlier findings with their passages, and what people have said, which has none. */
  async recall(query: string): Promise<{ fact: string; passages: Passage[] }[]> {
    const { memories } = await retryOnOutage(
      () =>
        this.#bus.call(
          SearchMemory,
          this.#job.tenant,
          {
            query,
            user: this.#user,
            documentSets: this.#scope,
            web: this.web !== undefined,
            types: ["fact", "note"],
            limit: RECALLED_FACTS + RECALLED_STATEMENTS,
          },
          undefined,
          this.#access,
        ),
      { signal: this.#job.signal, forMs: MEMORY_PATIENCE_MS },
    );
    for (const { id, scope, trust } of memories)
      if (trust !== "checked") this.recalled.set(id, scope === "user");
    const claims = memories.map(({ content, evidence }) => ({ claim: content, evidence }));
    const facts = claims.filter(({ evidence }) => evidence.length > 0).slice(0, RECALLED_FACTS);
    const statements = claims
      .filter(({ evidence }) => evidence.length === 0)
      .slice(0, RECALLED_STATEMENTS);
    return this.citable([...facts, ...statements]);
  }

  /** Claims of other runs, with their passages. One whose evidence is out of scope is left out. */
  async citable(claims: readonly Claim[]): Promise<{ fact: string; passages: Passage[] }[]> {
    const spans = claims.flatMap(({ evidence }) => evidence);
    const online = this.web ? spans.filter(({ source }) => /^https?:/.test(source)) : [];
    const inScope = [...(await this.read(spans)), ...(await this.passagesAt(online))];
    return claims.flatMap(({ claim, evidence }) => {
      const passages = evidence.flatMap(
        ({ snapshot, start }) =>
          inScope.find((p) => p.snapshot === snapshot && p.start <= start && start < p.end) ?? [],
      );
      return passages.length === evidence.length ? [{ fact: claim, passages }] : [];
    });
  }

  /** Without the library there is no evidence, so its outages are waited out. */
  async #library<C extends CallContract>(contract: C, body: z.input<C["body"]> & object) {
    const { tenant, signal, draining } = this.#job;
    const askedAt = performance.now();
    const attempt = () => {
      signal.throwIfAborted();
      // A busy library serves the longest waiter first.
      const waitedMs = Math.round(performance.now() - askedAt);
      return this.#bus.call(contract, tenant, { ...body, waitedMs }, SEARCH_TIMEOUT_MS);
    };
    return retryOnOutage(attempt, { signal: draining }).catch((error: unknown) => {
      const unknownSet = error instanceof CotejoError && error.code === "not_found";
      throw unknownSet ? new Interrupted("failed", error.message) : error;
    });
  }
}
