import type { z } from "zod";
import type { Bus } from "#bus";
import {
  EraseUser,
  ERASURE_TIMEOUT_MS,
  Finished,
  GetDiff,
  GetRun,
  ListDocuments,
  Progress,
  PurgeDocument,
  Rerun,
  ResolveCollection,
  Result,
  ShowDocument,
  SplitDocuments,
  Submit,
  SubmitCheck,
  SubmitReport,
  SubmitTexts,
  type Access,
  type BatchRequest,
  type BodyOf,
  type CallContract,
  type DiffRow,
  type ListedDocument,
  type ReplyOf,
  type Scope,
} from "#contracts";
import { isOutage, newId, retryOnOutage, sleep } from "#runtime";
import type { FeedOptions, RunEvent } from "./api.ts";
import { endedRows, submitBatch, type EndedRow } from "./batches.ts";
import type { Caller } from "./caller.ts";
import { feedOf } from "./feed.ts";
import { runEvents } from "./run-events.ts";
import { addFiles, type Added, type AddOptions, type LocalFiles } from "./upload.ts";
import { wholeResult } from "./whole-result.ts";

/** Long enough for any one service or server to restart. */
const PATIENCE_MS = 30_000;
/** The first page of a big library loads all of its names. */
const LISTING_TIMEOUT_MS = 30_000;
/** Events are not kept, so a client also asks now and then in case it missed the last. */
const POLL_MS = 2_000;
/** A long silence is most likely a long queue, and all of its clients are asking. */
const SLOWEST_POLL_MS = 10_000;

type OnProgress = (progress: BodyOf<typeof Progress>) => void;

/** One tenant's view of Cotejo. Every call is idempotent, and is repeated through an outage. */
export class Client implements Caller {
  readonly #bus: Bus;
  readonly #tenant: string;
  readonly #signal: AbortSignal | undefined;
  readonly #patienceMs: number;
  readonly #access: Access | undefined;

  constructor(
    bus: Bus,
    tenant: string,
    signal?: AbortSignal,
    patienceMs = PATIENCE_MS,
    access?: Access,
  ) {
    this.#access = access;
    this.#patienceMs = patienceMs;
    this.#bus = bus;
    this.#tenant = tenant;
    this.#signal = signal;
  }

  /** A result in the reply is always whole. */
  async call<C extends CallContract>(
    contract: C,
    body: z.input<C["body"]>,
    timeoutMs?: number,
  ): Promise<ReplyOf<C>> {
    const reply = await retryOnOutage(
      () => this.#bus.call(contract, this.#tenant, body, timeoutMs, this.#access),
      {
        signal: this.#signal,
        forMs: this.#patienceMs,
      },
    );
    if (contract.reply === Result) return (await wholeResult(this, reply as Result)) as ReplyOf<C>;
    const { result } = (contract.path === GetRun.path ? reply : {}) as { result?: Result };
    return result
      ? Object.assign(reply as ReplyOf<C> & object, { result: await wholeResult(this, result) })
      : reply;
  }

  /** Submits a request and waits for its result, however long that takes. */
  ask(request: z.input<typeof Submit.body> & { id: string }, onProgress?: OnProgress) {
    return this.#awaitResult(request.id, () => this.call(Submit, request), onProgress);
  }

  report(request: z.input<typeof SubmitReport.body> & { id: string }, onProgress?: OnProgress) {
    return this.#awaitResult(request.id, () => this.call(SubmitReport, request), onProgress);
  }

  /** Submits claims and waits for the result, whose `claims` has their verdicts. */
  check(request: z.input<typeof SubmitCheck.body>, onProgress?: OnProgress) {
    const id = request.id ?? newId();
    return this.#awaitResult(id, () => this.call(SubmitCheck, { ...request, id }), onProgress);
  }

  /** Submits whole texts and waits for the result, whose `texts` says which passed. */
  async checkTexts(request: z.input<typeof SubmitTexts.body>) {
    const id = request.id ?? newId();
    const result = await this.#awaitResult(id, () => this.call(SubmitTexts, { ...request, id }));
    return { ...result, claims: result.claims ?? [], texts: result.texts ?? [] };
  }

  /** Waits for the result of a run that was submitted before. */
  result(id: string): Promise<Result> {
    return this.#awaitResult(id, () => this.call(GetRun, { id }));
  }

  submitBatch(request: BatchRequest & { id: string }) {
    return submitBatch(this, request);
  }

  /** A batch's rows in their order, each as soon as it and those before it have ended. */
  rows(runId: string): AsyncGenerator<EndedRow, void> {
    return endedRows(this.#bus, this, { tenant: this.#tenant, runId }, this.#signal);
  }

  async *diff(since: string, id: string): AsyncGenerator<DiffRow, void> {
    for (let [skip, total] = [0, 1]; skip < total;) {
      const page = await this.call(GetDiff, { id, since, skip }, LISTING_TIMEOUT_MS);
      yield* page.rows;
      [skip, total] = [skip + page.rows.length, page.total];
    }
  }

  async rerun(request: z.input<typeof Rerun.body>): Promise<string> {
    const id = request.id ?? newId();
    return (await this.call(Rerun, { ...request, id }, LISTING_TIMEOUT_MS)).id;
  }

  events(runId: string, after?: number): AsyncGenerator<RunEvent, void> {
    const address = { tenant: this.#tenant, runId };
    return runEvents(this.#bus, this, address, { after, signal: this.#signal });
  }

  feed(options: Omit<FeedOptions, "signal">) {
    return feedOf(this.#bus, this, this.#tenant, { ...options, signal: this.#signal });
  }

  /** Uploads the files that are new, and returns the sets that limit a run to all of them. */
  addDocuments(files: LocalFiles, options: AddOptions = {}): Promise<Added> {
    return addFiles(this, files, options, this.#signal);
  }

  eraseUser(request: BodyOf<typeof EraseUser>) {
    return this.call(EraseUser, request, ERASURE_TIMEOUT_MS);
  }

  purgeDocument({ source, id = newId() }: BodyOf<typeof PurgeDocument>) {
    return this.call(PurgeDocument, { source, id }, ERASURE_TIMEOUT_MS);
  }

  async *listDocuments(collection?: string): AsyncGenerator<ListedDocument> {
    for await (const { files } of this.#pages(ListDocuments, { collection })) yield* files;
  }

  /** The whole text of a source as it is now, or of a snapshot. */
  async showDocument(which: Omit<BodyOf<typeof ShowDocument>, "cursor">) {
    let whole: Omit<ReplyOf<typeof ShowDocument>, "next"> = {
      source: "",
      status: "read",
      text: "",
    };
    for await (const { next: _, ...chunk } of this.#pages(ShowDocument, which)) {
      whole = { ...chunk, text: whole.text + chunk.text };
    }
    return whole;
  }

  /** The sets that limit a run to a collection's files as they are now. */
  async setsOfCollection(collection: string): Promise<string[]> {
    return (await this.call(ResolveCollection, { collection }, LISTING_TIMEOUT_MS)).documentSets;
  }

  /** A set for each document in scope, where a row of JSON Lines is a document. */
  async eachDocument(documentSets?: Scope): Promise<{ source: string; set: string }[]> {
    const all = [];
    for await (const page of this.#pages(SplitDocuments, { documentSets })) {
      all.push(...page.documents);
    }
    return all;
  }

  async *#pages<C extends typeof ListDocuments | typeof ShowDocument | typeof SplitDocuments>(
    contract: C,
    body: z.input<C["body"]>,
  ): AsyncGenerator<ReplyOf<C>> {
    let cursor: string | undefined;
    do {
      const page = await this.call(contract, { ...body, cursor }, LISTING_TIMEOUT_MS);
      yield page;
      cursor = page.next;
    } while (cursor !== undefined);
  }

  /** Listens first, so that nothing is missed of what `begin` sets off. */
  async #awaitResult(
    id: string,
    begin: () => Promise<{ id: string; result?: Result | undefined }>,
    onProgress: OnProgress = () => {},
  ): Promise<Result> {
    const address = { tenant: this.#tenant, runId: id };
    const over = new AbortController();
    const leave = () => over.abort(this.#signal?.reason);
    let heard: Result | undefined;
    let progressed = false;
    const listeners = [
      this.#bus.listen(Progress, address, (progress) => {
        progressed = true;
        onProgress(progress);
      }),
      this.#bus.listen(Finished, address, (result) => {
        heard = result;
        over.abort();
      }),
    ];
    this.#signal?.addEventListener("abort", leave);
    try {
      let { result } = await begin();
      for (let pauseMs = POLL_MS; !result;) {
        progressed = false;
        await sleep(pauseMs, over.signal).catch(() => {});
        pauseMs = progressed ? POLL_MS : Math.min(1.5 * pauseMs, SLOWEST_POLL_MS);
        result = heard ?? (progressed ? undefined : await this.#storedResult(id));
      }
      return await wholeResult(this, result);
    } finally {
      for (const stop of listeners) stop();
      this.#signal?.removeEventListener("abort", leave);
    }
  }

  async #storedResult(id: string): Promise<Result | undefined> {
    this.#signal?.throwIfAborted();
    try {
      return (await this.#bus.call(GetRun, this.#tenant, { id }, undefined, this.#access)).result;
    } catch (error) {
      if (isOutage(error)) return undefined;
      throw error;
    }
  }
}
