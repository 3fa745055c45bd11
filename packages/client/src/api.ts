// What `import … from "cotejo"` promises. scripts/declarations.ts turns this file into the
// package's declarations, so it holds only types, and imports only those of messages.
import type {
  Access,
  AddedFile,
  Alert,
  ApprovedAnswer,
  BatchRequest,
  BatchRow,
  CheckRequest,
  Decision,
  DiffRow,
  Draft,
  ErasedUser,
  FeedEntry,
  Paused,
  Progress,
  PurgedDocument,
  ReportRequest,
  RerunRequest,
  ResearchRequest,
  Result,
  RunSummary,
  TextsRequest,
  TraceEntry,
  WatchRequest,
} from "./messages.ts";

export interface ConnectOptions {
  /** The bus, such as the `nats` URL that `cotejo up` prints. Separate several with commas. */
  url: string;
  /** Whose documents, runs and budget to use. The default is `default`. */
  tenant?: string | undefined;
  /** Acts for one user, within the limits that a gateway's token can have. */
  access?: Access | undefined;
  /** The path of a NATS user's JWT and seed. A password or a token goes in the URL. */
  credsFile?: string | undefined;
  /** The path of a NATS user's nkey seed. */
  nkeyFile?: string | undefined;
  /** The path of the authorities to trust for the server's certificate, in PEM. */
  caFile?: string | undefined;
  /** The paths of a client certificate and its key, in PEM. */
  certFile?: string | undefined;
  keyFile?: string | undefined;
}

export interface WaitOptions {
  /** Stops the waiting. The run goes on, unless you cancel it. */
  signal?: AbortSignal | undefined;
}

export interface EventOptions extends WaitOptions {
  /** The `position` of the last event that you have handled. */
  after?: number | undefined;
}

export interface FeedOptions extends WaitOptions {
  /** The `cursor` of the last run that you have handled. With none, the feed starts at its first. */
  cursor?: string | undefined;
  /** Wait for more runs, through any outage, and do not end with the last that has finished. */
  follow?: boolean | undefined;
}

/** Events with a `position`, and `finished`, are stored. The others reach only those listening. */
export type RunEvent =
  | { type: "accepted"; position: number; data: RunSummary }
  | { type: "trace"; position: number; data: TraceEntry }
  | { type: "progress"; data: Progress }
  | { type: "draft"; data: Draft }
  | { type: "alert"; data: Alert }
  | { type: "paused"; data: Paused }
  | { type: "finished"; data: Result };

export interface NewDocument {
  /** The source that citations show. Its extension names the format. */
  name: string;
  /**
   * What identifies it, by default its name. It replaces the document with that origin, unless it
   * is added to a collection which that document is not in.
   */
  origin?: string | undefined;
  /** The source or origin of the document that it replaces, whatever its own name is. */
  replaces?: string | undefined;
  content: string | Uint8Array;
}

export interface AddedDocuments {
  /** Put these in a request to limit it to these versions of the documents. */
  documentSets: string[];
  files: AddedFile[];
}

/** One tenant's connection. Calls are repeated through an outage, and fail with a `CotejoError`. */
export interface Cotejo {
  /**
   * Resolves with the run's id once the request is journaled. Sending an `id` again is harmless.
   * If there is no room for it, it fails at once, and the error has `limit` and `retryAfterSeconds`.
   */
  submit(request: ResearchRequest): Promise<string>;
  /** The same for many questions, which are accepted as a whole. `result` and `cancel` take its id too. */
  submitBatch(request: BatchRequest): Promise<string>;
  /** The same for a report, whose result has a `title`, a `summary` and `sections`. */
  submitReport(request: ReportRequest): Promise<string>;
  /** A batch's rows in their order, each as soon as it and those before it have ended. */
  rows(id: string, options?: WaitOptions): AsyncIterable<BatchRow & { result: Result }>;
  /** Asks a finished run or batch again of today's documents, and resolves with the new id. */
  rerun(request: RerunRequest): Promise<string>;
  /** The rows of two finished runs or batches, side by side. */
  diff(earlier: string, later: string): AsyncIterable<DiffRow>;
  /** Reruns a run or a batch when its documents change. `event.ID.changed` tells of new answers. */
  watch(request: WatchRequest): Promise<void>;
  unwatch(id: string): Promise<void>;
  /** Approves a run's answer, as it is or with changes. This and the next two need operator rights. */
  decide(decision: Decision): Promise<Result>;
  /** The approved answers that later runs are given, newest first. */
  approvedAnswers(): AsyncIterable<ApprovedAnswer>;
  withdrawAnswer(id: string): Promise<void>;
  /** A run's events, from its start or from `after`. The last is `finished`. */
  events(id: string, options?: EventOptions): AsyncIterable<RunEvent>;
  /** The tenant's finished runs, each once, also those that finished while you were away. */
  feed(options?: FeedOptions): AsyncIterable<FeedEntry>;
  /** Waits for a run's result, whichever process submitted it, and whenever. */
  result(id: string, options?: WaitOptions): Promise<Result>;
  /** Checks claims against sources. The result's `claims` has a verdict for each, in order. */
  check(request: CheckRequest, options?: WaitOptions): Promise<CheckResult>;
  /** Splits whole texts into claims and checks them. The result's `texts` says which passed. */
  checkTexts(
    request: TextsRequest,
    options?: WaitOptions,
  ): Promise<CheckResult & { texts: NonNullable<Result["texts"]> }>;
  /** Stops a run, which keeps the findings that were checked. A finished run stays as it is. */
  cancel(id: string): Promise<Result>;
  /** Reads documents into the library. Only contents that it lacks are sent. */
  addDocuments(
    documents: Iterable<NewDocument> | AsyncIterable<NewDocument>,
    options?: { collection?: string | undefined },
  ): Promise<AddedDocuments>;
  /** Erases a user's memories, and with `withRuns` their runs. This and the next need operator rights. */
  eraseUser(user: string, options?: { withRuns?: boolean | undefined }): Promise<ErasedUser>;
  /** Removes a document for good, with every quote of it. */
  purgeDocument(source: string): Promise<PurgedDocument>;
  /** Ends the connection, and every wait on it. Runs go on. */
  close(): Promise<void>;
}

export type CheckResult = Result & { claims: NonNullable<Result["claims"]> };
