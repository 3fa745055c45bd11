import { z } from "zod";
import { RunAllowances, Usd } from "./budgets.ts";
import { defineCall, defineEvent, defineQueue } from "./define.ts";
import { InCollection, Scope } from "./documents.ts";
import { LIMITS } from "./limits.ts";
import {
  Cost,
  Mode,
  Result,
  RowCounts,
  RunMode,
  Status,
  Step,
  Strategy,
  Submitted,
} from "./result.ts";
import { AnswerType, Choices } from "./short-answer.ts";
import { Name } from "./subjects.ts";

export const Question = z
  .string({ error: "must be text" })
  .trim()
  .min(1, "is empty")
  .max(LIMITS.questionChars, `is longer than ${LIMITS.questionChars} characters`);

export const ResearchRequest = z.object({
  question: Question,
  id: Name.optional().describe("The run id and idempotency key. Generated when absent"),
  ref: z.string().max(256).optional().describe("Your own reference, returned in the result"),
  budgetUsd: Usd.optional().describe("Lowers the run's budget. It cannot raise it"),
  limits: RunAllowances.optional().describe("Lowers the run's other limits"),
  label: z.string().min(1).max(64).optional().describe("A category, by which stats can group"),
  batch: Name.optional().describe("Groups the runs of one checklist, so that they can be listed"),
  mode: RunMode.optional(),
  answerType: AnswerType.optional().describe("When absent, it is inferred from the question"),
  choices: Choices.optional().describe("What the short answer must be one of, or a list of"),
  documentSets: Scope,
  collection: InCollection,
  web: z.boolean().optional().describe("Whether the run may also search the web"),
  strategy: Strategy.optional().describe("For agent mode. When absent, the cheapest that fits"),
  follows: Name.optional().describe("A finished run that this question goes on from"),
  rerunOf: Name.optional().describe(
    "An earlier run of this question, whose answer is kept if what it read has not changed",
  ),
  user: Name.optional().describe("Who asks. Their private memories and preferences apply"),
  memory: z.boolean().optional().describe("False recalls, reuses and remembers nothing"),
});
export type ResearchRequest = z.infer<typeof ResearchRequest>;

export const Research = defineQueue("request.research", "Ask a question.", ResearchRequest);

const OfRun = z.object({ id: Name });

export const Accepted = defineEvent(
  "event.{id}.accepted",
  "The request is journaled, and will end in exactly one result.",
  Submitted.extend({ question: z.string(), budgetUsd: z.number() }),
);

export const Progress = defineEvent(
  "event.{id}.progress",
  "A step of the run, for people to read. Nothing in it is checked.",
  OfRun.extend({ step: z.string(), message: z.string() }),
);

export const Finished = defineEvent("event.{id}.finished", "The stored result.", Result);

/** What a refusal adds when the request was sound, and there was no room for it. */
export const Overload = z.object({
  limit: z
    .enum(["queue", "rate"])
    .describe("The limit that left no room. Nothing was stored, so the id may be sent again"),
  retryAfterSeconds: z.int().positive().describe("How long to wait before sending it again"),
});
export type Overload = z.infer<typeof Overload>;

export const Refused = defineEvent(
  "event.{id}.refused",
  "The request was not accepted.",
  OfRun.extend({ reason: z.string(), ...Overload.partial().shape }),
);

/** What `not_found` adds when the id was that of an invalid request. */
export const RefusedEarlier = z.object({
  refused: z
    .string()
    .describe("Why a request with this id was refused. Sending it again is no use"),
});

export const Conflict = defineEvent(
  "event.{id}.conflict",
  "The id belongs to a different request, which goes on.",
  OfRun.extend({ reason: z.string() }),
);

const Column = z.string().max(200).optional();

export const Workbook = z
  .object({
    set: Name.describe("From api.documents.add, with `unlisted`"),
    source: z.string().min(1).max(LIMITS.nameChars),
    layout: z
      .object({
        sheet: z.array(z.string().max(200)).max(100).readonly().optional(),
        headerRow: z.int().positive().optional(),
        questionColumn: Column,
        answerColumn: Column,
        commentColumn: Column,
      })
      .optional(),
  })
  .describe("The questionnaire that a batch's rows came from, which can be downloaded filled in");
export type Workbook = z.infer<typeof Workbook>;

export const RunSummary = OfRun.extend({
  question: z.string(),
  status: z.enum(["queued", "running", "paused", ...Status.options]),
  mode: Mode.optional().describe("Absent until a researcher has taken the run"),
  runMode: Result.shape.runMode,
  kind: z.enum(["research", "check"]).default("research"),
  // Released clients refuse a value that they do not know, so `kind` and `mode` never gain one.
  runKind: z
    .string()
    .optional()
    .describe("research, check, step, batch or report. Expect further values"),
  rows: RowCounts.optional().describe("For a batch"),
  parent: Name.optional().describe("For a step: the run whose plan it is in"),
  collections: z
    .array(Name)
    .optional()
    .describe("Those that a finished question or report searched"),
  workbook: Workbook.optional(),
  changedSources: z
    .array(z.string())
    .optional()
    .describe("If asked for: the sources that no longer say what its findings quote"),
  ...ResearchRequest.pick({
    ref: true,
    label: true,
    batch: true,
    user: true,
    follows: true,
    rerunOf: true,
  }).shape,
  acceptedAt: z.iso.datetime(),
  budgetUsd: z.number().optional(),
  cost: Cost,
});
export type RunSummary = z.infer<typeof RunSummary>;

export const Submit = defineCall(
  "api.submit",
  "Ask a question. The reply means that the request is journaled.",
  ResearchRequest,
  Submitted,
);

export const GetRun = defineCall(
  "api.get",
  "A run, with its result once it has one.",
  OfRun.extend({
    withCodes: z
      .boolean()
      .optional()
      .describe("Give the result's `reasonCodes`, if the message has room for them"),
  }),
  RunSummary.extend({
    plan: z.array(Step).optional().describe("As it stands, until the result has it"),
    result: Result.optional(),
  }),
);

export const ListRuns = defineCall(
  "api.list",
  "Runs, newest first.",
  z.object({
    limit: z.int().min(1).max(50).default(20),
    after: Name.optional().describe("The id of the last run of the previous page"),
    batch: Name.optional().describe("Only the runs of this batch"),
    withoutRows: z.boolean().optional().describe("List each batch once, and not its rows too"),
    withChanges: z.boolean().optional().describe("Give `changedSources`, if the library answers"),
  }),
  z.object({ runs: z.array(RunSummary) }),
);

export const CancelRun = defineCall(
  "api.cancel",
  "Stop a run and its call in flight. A finished run stays as it is.",
  OfRun,
  Result,
);

export const GetMode = defineCall(
  "api.mode",
  "The mode of a request that names none, and where agent mode sends text.",
  z.object({}),
  z.object({
    mode: Mode,
    model: z.string().optional(),
    provider: z.string().optional(),
    decider: z.string().optional(),
    toolServers: z.array(z.string()).optional().describe("The MCP servers that the model may call"),
  }),
);

export const ErrorCode = z.enum(["invalid", "not_found", "conflict", "unavailable", "internal"]);
export type ErrorCode = z.infer<typeof ErrorCode>;

/** What any call answers when it fails. Only `unavailable` is worth sending again. */
export const ErrorReply = z.object({
  error: z.object({
    code: ErrorCode,
    message: z.string(),
    ...Overload.partial().shape,
    ...RefusedEarlier.partial().shape,
  }),
});
export type ErrorReply = z.infer<typeof ErrorReply>;
