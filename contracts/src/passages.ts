import { z } from "zod";
import { defineCall } from "./define.ts";
import { Scope } from "./documents.ts";
import { LIMITS } from "./limits.ts";
import { Cell, Evidence, SnapshotId, Span } from "./evidence.ts";
import { Gap, Searched } from "./result.ts";

/** Some rows of a table. Each has a value for each column, which is "" in an empty cell. */
export const TableRows = z.object({
  caption: z.string().optional(),
  columns: z.array(z.array(z.string())).describe("The headers of each column, from the top"),
  labels: z.int().describe("How many of the first columns name the row"),
  rows: z.array(
    z.object({
      start: z.int(),
      end: z.int(),
      groups: z.array(z.string()).optional(),
      values: z.array(z.string()),
    }),
  ),
});
export type TableRows = z.infer<typeof TableRows>;

/** What a reader saw of a passage besides its text. Offsets are in UTF-16 units of that text. */
export const Structure = z.object({
  marks: z
    .array(Evidence.pick({ page: true, section: true, ocr: true }).extend({ start: z.int() }))
    .describe("Each holds until the next"),
  table: TableRows.optional(),
});
export type Structure = z.infer<typeof Structure>;

export const Passage = Span.extend({
  heading: z.string(),
  text: z.string(),
  page: z.int().positive().optional(),
  structure: Structure.optional(),
});
export type Passage = z.infer<typeof Passage>;

const Passages = z.object({ passages: z.array(Passage) });

export const Hit = Passage.extend({
  score: z.number().describe("Higher is better. It compares the hits of one search only"),
});
export type Hit = z.infer<typeof Hit>;

/** What ran, so that nothing degrades silently. */
export const Retrieval = Searched.omit({ documentsInScope: true, documentsConsulted: true });
export type Retrieval = z.infer<typeof Retrieval>;

export const MAX_HITS = 50;

/** A library with no turn free answers `unavailable`, and serves the longest waiter first. */
const waitedMs = z.number().min(0).default(0).describe("On a retry, the time since the first try");

const Search = z.object({
  scope: Scope,
  query: z.string().max(LIMITS.questionChars),
  limit: z.int().min(1).max(MAX_HITS),
  waitedMs,
});

const Scoped = z.object({
  documents: z.int().describe("How many documents are in scope"),
  gaps: z.array(Gap),
  retrieval: Retrieval,
});

export const OverviewRequest = z.object({
  limit: z.int().min(0).max(200).describe("How many documents to name"),
  wholeChars: z.int().min(0).default(0).describe("A scope up to this size is given whole"),
});
export type OverviewRequest = z.infer<typeof OverviewRequest>;

export const Overview = z.object({
  count: z.int(),
  chars: z.int(),
  groups: z
    .array(z.object({ name: z.string(), count: z.int() }))
    .describe("The commonest folders and formats"),
  earliest: z.string().optional(),
  latest: z.string().optional(),
  documents: z.array(
    z.object({
      source: z.string(),
      title: z.string(),
      date: z.string().optional().describe("As its name or its opening gives it"),
      chars: z.int(),
      pages: z.int().optional(),
    }),
  ),
  whole: z.array(Passage).describe("Every passage in order, or none"),
});
export type Overview = z.infer<typeof Overview>;

export const SearchPassages = defineCall(
  "internal.library.search",
  "The passages in scope that best match a query.",
  Search.extend({
    query: z.string(),
    lexical: z.boolean().optional().describe("By words alone, with no model"),
    tables: z.int().min(0).max(MAX_HITS).default(0).describe("How many `tables` to give"),
    document: z.string().optional().describe("The name of the only document to search"),
    overview: OverviewRequest.optional().describe("Saves a run's first search a second call"),
  }),
  Scoped.extend({
    passages: z.array(Hit),
    tables: z.array(Hit).default([]).describe("The best passages of tables, whatever their rank"),
    rarity: z.array(z.number()).describe("For each term of the query, from 0 to 1"),
    overview: Overview.optional(),
  }),
);

export const SearchDocuments = defineCall(
  "api.documents.search",
  "The passages that best match a query, best first, and from several documents where possible.",
  Search,
  Scoped.extend({ hits: z.array(Hit.omit({ structure: true })) }),
);

export const IndexDocuments = defineCall(
  "api.documents.index",
  "Start to load the local models and embed a scope, and report how far that has come.",
  z.object({ scope: Scope }),
  Scoped.extend({ ready: z.boolean().describe("Whether waiting would change nothing more") }),
);

export const MAX_SCORED_TEXTS = 64;

export const ScoreTexts = defineCall(
  "internal.library.score",
  "A local model's logit for each text: how relevant it is to a question, or that it answers it.",
  z.object({
    measure: z.enum(["relevance", "answer"]),
    question: z.string(),
    texts: z.array(z.string()).max(MAX_SCORED_TEXTS),
    waitedMs,
  }),
  z.union([
    z.object({
      model: z.string(),
      scores: z.array(
        z.object({
          logit: z.number(),
          start: z.int().optional().describe("Where the answer starts, in code points"),
        }),
      ),
    }),
    z.object({ reason: z.string().describe("Why the model cannot be used") }),
  ]),
);

export const EmbedTexts = defineCall(
  "internal.library.embed",
  "The embedding of each text. A model that is not loaded starts to load, and is not waited for.",
  z.object({
    as: z.enum(["query", "document"]),
    texts: z.array(z.string()).max(MAX_SCORED_TEXTS),
    download: z.boolean().default(false).describe("Whether a missing model may be downloaded"),
  }),
  z.union([
    z.object({ model: z.string(), vectors: z.array(z.base64()).describe("A byte a dimension") }),
    z.object({ reason: z.string(), loading: z.boolean() }),
  ]),
);

export const SPANS_PER_READ = 50;

export const ReadPassages = defineCall(
  "internal.library.read",
  "The passages at and around spans, for those spans that are in scope.",
  z.object({
    scope: Scope,
    spans: z.array(Span).max(SPANS_PER_READ),
    before: z.int().min(0).max(5),
    after: z.int().min(0).max(5),
  }),
  Passages,
);

export const Excerpt = z.object({
  start: z.int(),
  text: z.string().describe("The whole passages that the span touches"),
  heading: z.string(),
  structure: Structure.optional(),
  before: z.string(),
  after: z.string(),
});
export type Excerpt = z.infer<typeof Excerpt>;

export const GetExcerpts = defineCall(
  "internal.library.excerpts",
  "The stored text at each span, or null where the snapshot is unknown.",
  z.object({
    spans: z
      .array(z.object({ snapshot: SnapshotId, start: z.int(), end: z.int() }))
      .max(LIMITS.quotesPerFinding),
  }),
  z.object({ excerpts: z.array(Excerpt.nullable()) }),
);

export const PageBox = z
  .object({
    page: z.int().positive(),
    x: z.number(),
    y: z.number(),
    width: z.number(),
    height: z.number(),
  })
  .describe("In shares of the page's width and height, from its top left corner");
export type PageBox = z.infer<typeof PageBox>;

export const MAX_BOXES = 1_000;

export const GetBoxes = defineCall(
  "api.documents.boxes",
  "Where a stretch of a snapshot is printed. A text that has no pages has no boxes.",
  Span.omit({ source: true }).extend({
    cell: Cell.optional().describe("The cell of the evidence whose row this is"),
  }),
  z.object({
    boxes: z.array(PageBox).describe(`One for each line or cell, and at most ${MAX_BOXES}`),
    cell: PageBox.optional(),
  }),
);
