// Many questions as one run. Each row is a research run of its own, started when its turn comes.
import { z } from "zod";
import { Usd } from "./budgets.ts";
import { defineCall, defineEvent, defineQueue } from "./define.ts";
import { LIMITS } from "./limits.ts";
import { Result, RowCounts, Status, Submitted } from "./result.ts";
import { ResearchRequest, Workbook } from "./runs.ts";
import { Name } from "./subjects.ts";

export const BATCH_LIMITS = { rows: 50_000, rowsPerPart: 200, parts: 2_000, rowsPerPage: 100 };

const PER_ROW = { question: true, ref: true, answerType: true, choices: true } as const;

export const Row = ResearchRequest.pick({ ...PER_ROW, documentSets: true, rerunOf: true }).extend({
  document: z
    .string()
    .max(2 * LIMITS.nameChars)
    .optional()
    .describe("In a grid of questions by documents, the name of this row's document"),
});
export type Row = z.infer<typeof Row>;

/** What every row of a batch is asked with. */
const RowSettings = ResearchRequest.omit({ ...PER_ROW, id: true, batch: true });

export const BatchRequest = RowSettings.extend({
  id: ResearchRequest.shape.id,
  title: z.string().trim().min(1).max(200).optional().describe("Such as the name of its file"),
  workbook: Workbook.optional(),
  totalBudgetUsd: Usd.optional().describe("For all rows together. `budgetUsd` is for each"),
  parts: z
    .array(Name)
    .max(BATCH_LIMITS.parts)
    .optional()
    .describe("From api.batch.part, for rows that do not fit in one message. They come first"),
  rows: z.array(Row).max(BATCH_LIMITS.rows).optional(),
}).refine(({ rows, parts }) => rows?.length || parts?.length, {
  message: "has no question",
  path: ["rows"],
});
export type BatchRequest = z.infer<typeof BatchRequest>;

export const Batch = defineQueue("request.batch", "Ask many questions as one run.", BatchRequest);

export const SubmitBatch = defineCall(
  "api.batch.submit",
  "Ask many questions as one run. The reply means that all of them are journaled.",
  BatchRequest,
  Submitted,
);

export const AddBatchPart = defineCall(
  "api.batch.part",
  "Store some rows of a batch that is yet to be submitted under this id.",
  z.object({ id: Name, rows: z.array(Row).min(1).max(BATCH_LIMITS.rowsPerPart) }),
  z.object({ part: Name }),
);

export const BatchRow = Row.omit({ documentSets: true, rerunOf: true }).extend({
  id: Name.describe("The row's own run"),
  status: z.enum(["waiting", "running", "paused", ...Status.options]),
  result: Result.optional().describe("Absent until the row has ended"),
});
export type BatchRow = z.infer<typeof BatchRow>;

export const ListBatchRows = defineCall(
  "api.batch.rows",
  "A page of a batch's rows in their order, each with its result once it has one.",
  z.object({
    id: Name,
    skip: z.int().nonnegative().default(0),
    limit: z.int().min(1).max(BATCH_LIMITS.rowsPerPage).default(BATCH_LIMITS.rowsPerPage),
  }),
  z.object({ rows: z.array(BatchRow), counts: RowCounts }),
);

export const RowEnded = defineEvent(
  "event.{id}.row",
  "A row of a batch has its result.",
  z.object({
    id: Name,
    index: z.int().describe("The row's place, from 0"),
    run: Name,
    status: Status,
    counts: RowCounts,
  }),
);
