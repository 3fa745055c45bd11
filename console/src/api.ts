import type * as C from "#contracts";
import type { BodyOf, ReplyOf, Result, RunSummary, TraceEntry } from "#contracts";
import { sendOnce } from "./attempts.ts";
import { call, fetchFile, type Query } from "./http.ts";
import type { Me } from "./session.ts";

export const RUNS_PER_PAGE = 50;

export type Run = ReplyOf<typeof C.GetRun>;
export type Added = ReplyOf<typeof C.AddDocuments>;
export type Breaker = ReplyOf<typeof C.ListBreakers>["breakers"][number];
export type Ruling = Omit<BodyOf<typeof C.Overrule>, "id" | "by">;
export type Changes = Omit<BodyOf<typeof C.DecideAnswer>, "id" | "by" | "version">;
export type Row = C.Row;

const get = <Call extends C.CallContract>(path: string, query: Query = {}) =>
  call<ReplyOf<Call>>("GET", path, { query });

const post = <Call extends C.CallContract>(path: string, body: object = {}) =>
  call<ReplyOf<Call>>("POST", path, { body });

const start = <Call extends C.CallContract>(path: string, request: object) =>
  sendOnce(request, (body) => post<Call>(path, body));

const at = encodeURIComponent;

export const api = {
  me: () => call<Me>("GET", "me"),
  mode: () => get<typeof C.GetMode>("mode"),
  budget: () => get<typeof C.GetBudget>("budget"),
  setBudget: (limitUsd: number) => call<C.Budget>("PUT", "budget", { body: { limitUsd } }),

  submit: (request: C.ResearchRequest) => start<typeof C.Submit>("runs", request),
  submitReport: (request: C.ReportRequest) => start<typeof C.SubmitReport>("reports", request),
  printed: (id: string, query: Query) => fetchFile(`runs/${at(id)}/export`, query),
  checkMode: () => get<typeof C.GetCheckMode>("check-mode"),
  checkTexts: (request: C.TextsRequest) =>
    sendOnce(request, (body) => call<Result>("POST", "check-texts", { body })),
  runs: (query: Query) => get<typeof C.ListRuns>("runs", { limit: RUNS_PER_PAGE, ...query }),
  run: (id: string) => get<typeof C.GetRun>(`runs/${at(id)}`),
  cancel: (id: string) => post<typeof C.CancelRun>(`runs/${at(id)}/cancel`),
  overrule: (id: string, ruling: Ruling) =>
    post<typeof C.Overrule>(`runs/${at(id)}/overrule`, ruling),
  decide: (id: string, decision: Changes & { version: number }) =>
    post<typeof C.DecideAnswer>(`runs/${at(id)}/decision`, decision),
  submitBatch: (request: C.BatchRequest) => post<typeof C.SubmitBatch>("batches", request),
  addPart: (id: string, rows: Row[]) =>
    post<typeof C.AddBatchPart>(`batches/${at(id)}/parts`, { rows }),
  rows: (id: string, skip: number) =>
    get<typeof C.ListBatchRows>(`batches/${at(id)}/rows`, { skip }),
  workbook: (id: string, clean: boolean) => fetchFile(`batches/${at(id)}/workbook`, { clean }),
  readChecklist: (file: File) =>
    call<{ questions: Row[] }>("POST", "checklists", { query: { name: file.name }, body: file }),

  documents: (cursor?: string) => get<typeof C.ListDocuments>("documents", { cursor }),
  text: (query: Query) => get<typeof C.ShowDocument>("documents/text", query),
  original: (snapshot: string) => fetchFile("documents/original", { snapshot }),
  boxes: (body: BodyOf<typeof C.GetBoxes>) => post<typeof C.GetBoxes>("documents/boxes", body),
  readingQueue: () => get<typeof C.GetReadingQueue>("documents/queue"),
  standing: (evidence: C.Evidence[]) =>
    post<typeof C.GetStanding>("documents/standing", { evidence }),
  addFile: (file: File, query: Query) => call<Added>("POST", "files", { query, body: file }),
  addDocuments: (body: BodyOf<typeof C.AddDocuments>) =>
    post<typeof C.AddDocuments>("documents", body),
  removeDocument: (source: string, collection?: string) =>
    call("DELETE", "documents", { query: { source, collection } }),

  reviews: (skip: number) => get<typeof C.ListReviews>("reviews", { skip }),
  review: (id: string) => get<typeof C.GetReview>(`reviews/${at(id)}`),
  approve: (id: string, body: Omit<BodyOf<typeof C.Approve>, "id" | "by">) =>
    post<typeof C.Approve>(`reviews/${at(id)}/approve`, body),
  reject: (id: string, body: Omit<BodyOf<typeof C.Reject>, "id" | "by">) =>
    post<typeof C.Reject>(`reviews/${at(id)}/reject`, body),

  memories: (query: Query) => get<typeof C.ListMemories>("memories", query),
  searchMemory: (query: string) =>
    get<typeof C.SearchMemory>("memories/search", { query, limit: 50 }),
  addMemory: (content: string, shared: boolean) =>
    post<typeof C.AddMemory>(shared ? "shared-memories" : "memories", { content }),
  correctMemory: (id: string, content: string) =>
    call<C.Memory>("PUT", `memories/${at(id)}`, { body: { content, unlessCorrected: true } }),
  forgetMemory: (id: string) =>
    call("DELETE", `memories/${at(id)}`, { query: { unlessCorrected: true } }),
  quarantine: () => get<typeof C.ExportMemories>("admin/memories", { status: "quarantined" }),
  reviewMemory: (id: string, decision: "release" | "discard") =>
    post<typeof C.ReviewMemory>(`memories/${at(id)}/review`, { decision }),

  stats: (days: number, by?: C.Dimension) => get<typeof C.GetStats>("stats", { days, by }),
  breakers: () => get<typeof C.ListBreakers>("breakers"),
  deadLetters: (skip: number) => get<typeof C.ListDeadLetters>("dead-letters", { skip }),
  replay: (id: string) => post<typeof C.ReplayDeadLetter>(`dead-letters/${at(id)}/replay`),
};

export const isOver = (status: RunSummary["status"]): status is Result["status"] =>
  status !== "queued" && status !== "running" && status !== "paused";

/** Every item of a call that is paged by `skip`. */
export async function allOf<Item>(page: (skip: number) => Promise<Item[]>): Promise<Item[]> {
  const all: Item[] = [];
  for (let items = await page(0); items.length > 0; items = await page(all.length))
    all.push(...items);
  return all;
}

export async function allDocuments(): Promise<C.ListedDocument[]> {
  const pages = [await api.documents()];
  for (let next = pages[0]?.next; next; next = pages.at(-1)?.next)
    pages.push(await api.documents(next));
  return pages.flatMap(({ files }) => files);
}

export const allReviews = () => allOf(async (skip) => (await api.reviews(skip)).runs);

export const traceOf = (id: string): Promise<TraceEntry[]> =>
  allOf(async (skip) => (await get<typeof C.GetTrace>(`runs/${at(id)}/trace`, { skip })).entries);

export async function runsOfBatch(batch: string): Promise<RunSummary[]> {
  const all: RunSummary[] = [];
  for (;;) {
    const { runs } = await api.runs({ batch, after: all.at(-1)?.id });
    all.push(...runs);
    if (runs.length < RUNS_PER_PAGE) return all;
  }
}

/** `onText` is given all that has arrived, after each chunk but the last. */
export async function textOf(which: Query, onText?: (soFar: string) => void): Promise<string> {
  let text = "";
  for (let cursor: string | undefined; ;) {
    const chunk = await api.text({ ...which, cursor });
    text += chunk.text;
    cursor = chunk.next;
    if (cursor === undefined) return text;
    onText?.(text);
  }
}
