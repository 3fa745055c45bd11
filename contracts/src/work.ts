import { z } from "zod";
import { Access } from "./access.ts";
import { defineCall, defineEvent, defineQueue } from "./define.ts";
import { Scope } from "./documents.ts";
import { Conclusion, Outline, ReportDraft } from "./report-parts.ts";
import { LIMITS } from "./limits.ts";
import { Evidence, SnapshotId, Span } from "./evidence.ts";
import {
  Claim,
  Disagreement,
  Finding,
  Gap,
  Mode,
  RunMode,
  Searched,
  Step,
  Strategy,
} from "./result.ts";
import { AnswerType, CheckedShort, Choices, ShortDraft } from "./short-answer.ts";
import { Name, type Service } from "./subjects.ts";

/** Why work ended before the researcher or the critic was done. */
export const Interruption = z.object({
  cause: z.enum([
    "budget",
    "deadline",
    "loop",
    "truncated",
    "failed",
    "cycles",
    "failures",
    "approval",
  ]),
  reason: z.string(),
});
export type Interruption = z.infer<typeof Interruption>;

/** What a decider thinks. The gatekeeper weighs it, and is not bound by it. */
export const Advice = z.object({ probability: z.number().min(0).max(1), by: z.string() });
export type Advice = z.infer<typeof Advice>;

/** `job` counts the times that a run was queued, and `round` the times that it was judged. */
const Handoff = z.object({ job: z.int(), round: z.int() });

export const Admitted = defineQueue(
  "internal.work.{id}.admitted",
  "A run needs a researcher.",
  z.object({ job: z.int() }),
);

export const Assignment = z.object({
  fence: z.int().describe("Grows with each claim, so that only the last claimant can act"),
  round: z.int(),
  question: z.string(),
  scope: Scope,
  web: z.boolean(),
  mode: RunMode,
  answerType: AnswerType.optional(),
  choices: Choices.optional(),
  inBatch: z.boolean().default(false),
  cycles: z.int().describe("How many cycles the run may have, in all"),
  maxFindings: z.int().default(LIMITS.usualFindings),
  passed: z.array(z.string()).describe("The claims that earlier rounds passed, with their quotes"),
  passedQuotes: z.array(Evidence).default([]).describe("The first quotes of those claims"),
  rejected: z.array(Finding).describe("What the critic rejected in the round before"),
  strategy: Strategy.optional().describe("The one that was asked for, if any"),
  user: Name.optional(),
  access: Access.optional().describe(
    "Present if its caller is limited, which binds what it recalls",
  ),
  memory: z.boolean().default(true).describe("Whether the run may recall and store memories"),

  parent: z
    .object({ id: Name, question: z.string() })
    .optional()
    .describe(
      "The run of which this one is a step. Its question is then a model's, not a person's",
    ),
  earlier: z
    .object({ question: z.string(), findings: z.array(Claim) })
    .optional()
    .describe("What the run that this one goes on from asked and established"),
  report: z.boolean().optional().describe("Whether the job is a report's outline or its writing"),
  approved: z
    .array(
      z.object({
        id: Name,
        evidence: z.array(Evidence),
        documents: z.array(z.string()).optional(),
      }),
    )
    .optional()
    .describe("People's answers to this question, newest first, with what each rests on"),
  rerun: z.boolean().optional().describe("Whether an earlier run's answer may still hold"),
  steps: z
    .array(Step.extend({ claims: z.array(z.string()), gaps: z.array(z.string()) }))
    .default([])
    .describe("How the plan's steps ended"),
  established: z.array(Claim).default([]).describe("The findings that those steps passed"),
});
export type Assignment = z.infer<typeof Assignment>;

export const ClaimJob = defineCall(
  "internal.claim",
  "Take a job, from its last holder if need be. There is no assignment if the job is obsolete.",
  z.object({ runId: Name, job: z.int(), messageKey: z.string(), defaultMode: Mode }),
  z.object({ assignment: Assignment.optional() }),
);

export const ParkRun = defineCall(
  "internal.park",
  "Put a run that can only wait back in the queue for a while, to free its slot.",
  z.object({ runId: Name, fence: z.int() }),
  z.object({}),
);

export const ReuseAnswer = defineCall(
  "internal.reuse",
  "Finish a run with an earlier answer to the same question on the same basis, if there is one.",
  z.object({ runId: Name, fence: z.int(), basis: z.string() }),
  z.object({ reused: z.boolean() }),
);

export const SearchRecord = z.object({
  query: z.string(),
  limit: z.int(),
  tables: z.int(),
  seen: z.string().describe("A mark for each sentence that it returned"),
  gaps: z.string().describe("A mark for the files that it could not read"),
});
export type SearchRecord = z.infer<typeof SearchRecord>;

export const GetEarlierSearches = defineCall(
  "internal.earlier",
  "What the run that this one repeats searched for and quoted, if its answer could be kept.",
  z.object({ runId: Name }),
  z.object({ searches: z.array(SearchRecord).optional(), evidence: z.array(Evidence) }),
);

export const KeepAnswer = defineCall(
  "internal.keep",
  "Finish a rerun with the earlier answer, whose quotes now stand at these places.",
  z.object({ runId: Name, fence: z.int(), moved: z.array(Evidence) }),
  z.object({ kept: z.boolean() }),
);

export const Proposal = z.object({
  claims: z.array(Claim).max(LIMITS.mostFindings),
  conclusions: z.array(Conclusion).max(LIMITS.mostFindings).optional(),
  answered: z.boolean().describe("The researcher's own view of whether the question is answered"),
  short: ShortDraft.optional(),
  gaps: z.array(Gap),
  interruption: Interruption.optional(),
  prompts: z.array(z.string()),
  retrieval: Searched.optional(),
  leaned: Span.optional().describe("The passage that the run leaned on most"),
  strategy: Strategy.optional(),
  basis: z.string().optional().describe("Present when the answer may be reused on this basis"),
  searches: z.array(SearchRecord).optional().describe("Present when these are all that it read"),
  planned: z
    .object({ outline: Outline, documents: z.array(z.object({ label: z.string(), set: Name })) })
    .optional()
    .describe("A report's outline, with the set of each row that is a document"),
  draft: ReportDraft.optional().describe("A report's writing. Its derived claims get the verdicts"),
  delegated: z
    .array(Step.pick({ question: true, reason: true, after: true }))
    .max(LIMITS.stepsAtOnce)
    .optional()
    .describe("Steps to run as jobs of their own, after which the run is taken up again"),
});
export type Proposal = z.infer<typeof Proposal>;

export const Proposed = defineQueue(
  "internal.work.{id}.proposed",
  "Claims need the critic.",
  Proposal.extend({
    ...Handoff.shape,
    ...Assignment.pick({ mode: true, question: true, passed: true, scope: true }).shape,
    parent: Name.optional().describe("The run under whose id progress is announced"),
  }),
);

export const Judged = defineQueue(
  "internal.work.{id}.judged",
  "The critic's verdicts, for the gatekeeper.",
  Proposal.omit({ claims: true, conclusions: true }).extend({
    ...Handoff.shape,
    short: CheckedShort.optional(),
    findings: z.array(Finding),
    conflicts: z.array(Disagreement).max(LIMITS.conflictsPerRun).optional(),
    answers: Advice.optional().describe("That the passed findings answer the question"),
    leanedChars: z.int().optional().describe("The size of the source that the run leaned on"),
  }),
);

export const Passed = defineQueue(
  "internal.work.{id}.passed",
  "The findings of a stored result, for memory.",
  z.object({
    findings: z.array(Finding).describe("Those that passed, and those that a person rejected"),
    question: z.string().optional().describe("The requester's own words"),
    user: Name.optional(),
  }),
);

export const GetSourceSize = defineCall(
  "internal.library.size",
  "The length of a snapshot, in code points.",
  z.object({ snapshot: SnapshotId }),
  z.object({ chars: z.int() }),
);

export const Closed = defineQueue(
  "internal.work.{id}.closed",
  "A run has its result, so its checkpoint can go.",
  z.object({}),
);

export const Halted = defineEvent(
  "internal.halted.{id}",
  "A run ended with calls in flight, which must stop.",
  z.object({}),
);

export const JobOwner = defineEvent(
  "internal.custody.{id}",
  "Asks who has a job that was delivered again, or with `heldAs`, says that the sender has it.",
  z.object({
    messageKey: z.string(),
    heldAs: z.int().optional().describe("Which delivery. The holder of an earlier one lets go"),
    givenUpAs: z.int().optional().describe("Its holder has handed back this delivery"),
  }),
);

export const CensusCalled = defineEvent(
  "internal.roll.{id}.called",
  "Asks every worker which jobs it has.",
  z.object({}),
);

export const JobsInHand = defineEvent(
  "internal.roll.{id}.answered",
  "The jobs that one worker has from one queue.",
  z.object({
    queue: z.string(),
    worker: z.string(),
    jobs: z.array(z.string()).describe("Hashes of their subjects"),
  }),
);

export const DeadLetter = z.object({
  subject: z.string(),
  reason: z.string(),
  base64: z.string().describe("The message's body"),
  truncated: z.boolean(),
  requestId: Name.optional().describe("The id in the body, if that much of it is legible"),
});
export type DeadLetter = z.infer<typeof DeadLetter>;

export const Dead = defineQueue(
  "internal.work.{id}.dead",
  "A message that could not be handled.",
  DeadLetter,
);

export const pingOf = (role: Service) =>
  defineCall(`api.ping.${role}`, `Answered by any ${role}.`, z.object({}), z.object({}));
