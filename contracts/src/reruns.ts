// Asking again of today's documents, what changed between two runs, and watches that do both.
import { z } from "zod";
import { Usd } from "./budgets.ts";
import { defineCall, defineEvent } from "./define.ts";
import { Scope } from "./documents.ts";
import { Evidence } from "./evidence.ts";
import { Status, Submitted } from "./result.ts";
import { ShortAnswer } from "./short-answer.ts";
import { Name } from "./subjects.ts";

export const Rerun = defineCall(
  "api.rerun",
  "Ask a finished run or batch again, of the current versions of its documents.",
  z.object({
    of: Name.describe("The earlier run or batch"),
    id: Name.optional().describe("The new run's id and idempotency key. Generated when absent"),
    documentSets: Scope.describe("In place of the earlier run's documents"),
    totalBudgetUsd: Usd.optional().describe("In place of the earlier run's"),
    user: Name.optional(),
  }),
  Submitted,
);

export const BriefAnswer = z.object({
  id: Name.describe("The run that has all of it"),
  status: Status,
  short: ShortAnswer.omit({ nearest: true }).optional(),
  answer: z.string().describe("Its start, if it is long"),
  evidence: z.array(Evidence).describe("Its first quotes"),
});
export type BriefAnswer = z.infer<typeof BriefAnswer>;

export const DiffRow = z.object({
  ref: z.string().nullable(),
  question: z.string(),
  document: z.string().optional(),
  change: z.enum(["same", "changed", "new", "gone"]),
  before: BriefAnswer.nullable(),
  after: BriefAnswer.nullable(),
});
export type DiffRow = z.infer<typeof DiffRow>;

export const GetDiff = defineCall(
  "api.diff",
  "A page of two finished runs or batches side by side, in the order of the later one.",
  z.object({
    id: Name.describe("The later one"),
    since: Name.describe("The earlier one"),
    skip: z.int().nonnegative().default(0),
  }),
  z.object({ rows: z.array(DiffRow), total: z.int() }),
);

const WatchSettings = z.object({
  id: Name.describe("The run or batch to watch, which also names the watch"),
  everySeconds: z
    .int()
    .min(60)
    .max(366 * 86_400)
    .optional()
    .describe("Also rerun this often, for answers from the web"),
  totalBudgetUsd: Usd.optional().describe("For each rerun. By default, the watched run's"),
});

export const Watch = WatchSettings.extend({
  latest: Name.describe("The run whose answers the next rerun is compared with"),
  reruns: z.int(),
  running: Name.optional().describe("The rerun that is under way"),
  lastChange: z.object({ run: Name, since: Name, at: z.iso.datetime() }).optional(),
  problem: z.string().optional().describe("Why the last rerun did not answer every row"),
});
export type Watch = z.infer<typeof Watch>;

export const AddWatch = defineCall(
  "api.watch.add",
  "Rerun a run or a batch whenever its documents change. Adding it again changes its settings.",
  WatchSettings,
  Watch,
);

export const ListWatches = defineCall(
  "api.watch.list",
  "The tenant's watches.",
  z.object({}),
  z.object({ watches: z.array(Watch) }),
);

export const RemoveWatch = defineCall(
  "api.watch.remove",
  "Stop watching. A rerun that is under way goes on.",
  z.object({ id: Name }),
  z.object({ removed: z.boolean() }),
);

export const AnswersChanged = defineEvent(
  "event.{id}.changed",
  "A watch's rerun changed an answer.",
  z.object({
    id: Name.describe("The watch"),
    run: Name,
    since: Name,
    changed: z.int().describe("How many rows"),
    rows: z.array(DiffRow).describe("As many of them as fit. api.diff has all"),
  }),
);
