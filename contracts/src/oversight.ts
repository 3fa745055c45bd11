import { z } from "zod";
import { Usd } from "./budgets.ts";
import { defineCall, defineEvent } from "./define.ts";
import { LIMITS } from "./limits.ts";
import { Finding, Result } from "./result.ts";
import { RunSummary } from "./runs.ts";
import { Name } from "./subjects.ts";

const OfRun = z.object({ id: Name });

/** A person's decision goes on record with both. */
export const Signature = z.object({
  by: z.string().trim().min(1, "is empty").max(200),
  reason: z.string().trim().min(1, "is empty").max(LIMITS.reasonChars),
});
export type Signature = z.infer<typeof Signature>;

export const SeenVersion = z
  .int()
  .nonnegative()
  .describe("The `version` of the result that was read. If it has changed, this is a conflict");

const Pause = z.int().positive().optional();

export const Review = z.object({
  pause: Pause.describe("Tells this pause from the run's others. A later one has a higher number"),
  cause: z.enum(["cycles", "failures", "approval"]),
  reason: z.string(),
  until: z.iso.datetime().describe("When the run finishes as partial, unless a person decides"),
});
export type Review = z.infer<typeof Review>;

const OfPause = OfRun.extend({
  pause: Pause.describe(
    "The pause that was reviewed. If the run is at another, this is a conflict",
  ),
});

export const Paused = defineEvent(
  "event.{id}.paused",
  "The run has stopped spending, and waits for a person.",
  Review.extend({ ...OfRun.shape, privateTo: Result.shape.privateTo }),
);

export const Alert = defineEvent(
  "event.{id}.alert",
  "A guard has stepped in. The run goes on, unless it is told to stop.",
  OfRun.extend({ kind: z.enum(["tool_distrusted", "loop"]), reason: z.string() }),
);

export const Amended = defineEvent(
  "event.{id}.amended",
  "A person has overruled a finding, or decided on the answer. The body is the result as it now stands.",
  Result,
);

export const TraceEntry = z.looseObject({
  at: z.iso.datetime(),
  type: z.string(),
  summary: z.string().describe("The entry as a line of text"),
});
export type TraceEntry = z.infer<typeof TraceEntry>;

export const GetTrace = defineCall(
  "api.trace",
  "A run's audit trail, oldest first. An empty page is the end.",
  OfRun.extend({
    skip: z.int().nonnegative().default(0),
    user: Name.optional().describe(
      "Who reads. What a private memory may have shaped is for its owner",
    ),
  }),
  z.object({ entries: z.array(TraceEntry) }),
);

export const InReview = RunSummary.extend({ review: Review });
export type InReview = z.infer<typeof InReview>;

export const ListReviews = defineCall(
  "admin.review.list",
  "Paused runs, oldest first. An empty page is the end.",
  z.object({ skip: z.int().nonnegative().default(0) }),
  z.object({ runs: z.array(InReview) }),
);

export const GetReview = defineCall(
  "admin.review.get",
  "A paused run, with what the critic has made of its findings so far.",
  OfRun,
  InReview.extend({
    findings: z.array(Finding),
    rejected: z.array(Finding),
    abridged: Result.shape.abridged.describe(
      "Present if not all findings fit in the message, with their counts",
    ),
  }),
);

export const Approve = defineCall(
  "admin.review.approve",
  "Resume a paused run from its checkpoint.",
  Signature.extend({ ...OfPause.shape, addBudgetUsd: Usd.optional() }),
  RunSummary,
);

export const Reject = defineCall(
  "admin.review.reject",
  "Finish a paused run with the findings that it has.",
  Signature.extend(OfPause.shape),
  Result,
);

export const Overrule = defineCall(
  "admin.review.overrule",
  "Give a finding of a stored result a person's verdict.",
  Signature.extend({
    ...OfRun.shape,
    finding: z.string().optional().describe("The finding's id"),
    claim: z.string().optional().describe("In place of `finding`: every finding with this claim"),
    verdict: z.enum(["supported", "partial", "contradicted", "unsupported"]),
    version: SeenVersion.optional(),
  }),
  Result,
);

export const LetterSummary = z.object({
  id: Name,
  at: z.iso.datetime(),
  subject: z.string(),
  reason: z.string(),
  body: z.string().describe("The start of the message"),
  replayedAs: Name.optional(),
  expiresAt: z.iso.datetime().optional().describe("It is deleted within an hour of this"),
});
export type LetterSummary = z.infer<typeof LetterSummary>;

export const ListDeadLetters = defineCall(
  "admin.dead.list",
  "Dead letters, oldest first. An empty page is the end.",
  z.object({ skip: z.int().nonnegative().default(0) }),
  z.object({ letters: z.array(LetterSummary) }),
);

export const ReplayDeadLetter = defineCall(
  "admin.dead.replay",
  "Handle a dead letter again. A run that it failed is asked again, under a new id.",
  z.object({ id: Name }),
  z.object({ runId: Name }),
);

export const DismissDeadLetter = defineCall(
  "admin.dead.dismiss",
  "Delete a dead letter.",
  z.object({ id: Name }),
  z.object({
    dismissed: z.boolean().describe("False if there was none, as when this is repeated"),
  }),
);

export const Dimension = z.enum(["tenant", "label", "language", "sourceType", "sourceSize", "day"]);
export type Dimension = z.infer<typeof Dimension>;

const Share = z.number().nullable();

export const StatsRow = z.object({
  group: z.string(),
  runs: z.int(),
  completed: z.int(),
  availability: Share.describe("Runs that did not fail, of those that were not cancelled"),
  criticAcceptance: Share.describe("Findings passed, of those in each run's first proposal"),
  humanAcceptance: Share.describe("Runs that people accepted, of those that they reviewed"),
  spentUsd: z.number(),
  usdPerCompleted: z.number().nullable(),
  latencyMs: z.object({ p50: z.number(), p95: z.number(), p99: z.number() }),
});
export type StatsRow = z.infer<typeof StatsRow>;

export const GetStats = defineCall(
  "admin.stats",
  "Service levels of finished runs, dearest group first. Grouping by tenant covers all tenants.",
  z.object({ by: Dimension.optional(), days: z.number().positive().max(36_500).default(30) }),
  z.object({ rows: z.array(StatsRow) }),
);

export const BreakerState = z.object({
  name: z.string().describe("The provider, model or tool"),
  shared: z.boolean().describe("Whether it binds every tenant, or only this one"),
  state: z.enum(["closed", "open", "half_open"]),
  failures: z.int().describe("In a row"),
  until: z.iso.datetime().optional().describe("When an open breaker lets a probe through"),
});
export type BreakerState = z.infer<typeof BreakerState>;

export const ListBreakers = defineCall(
  "admin.breakers",
  "The circuit breakers that bind the tenant, of those that have ever seen a failure.",
  z.object({}),
  z.object({ breakers: z.array(BreakerState) }),
);
