// A person's decision on an answer, and the approved answers that later runs are given.
import { z } from "zod";
import { defineCall } from "./define.ts";
import { Evidence } from "./evidence.ts";
import { LIMITS } from "./limits.ts";
import { SeenVersion, Signature } from "./oversight.ts";
import { Approval, Finding, Result } from "./result.ts";
import { Question } from "./runs.ts";
import { ShortAnswer } from "./short-answer.ts";
import { Name } from "./subjects.ts";

export const ANSWERS_PER_IMPORT = 20;

const Text = z.string().trim().min(1, "is empty").max(LIMITS.questionChars);

export const Quote = z.object({
  quote: z.string().trim().min(1, "is empty").max(LIMITS.quoteChars),
  source: z.string().optional().describe("Needed if several documents have these words"),
});
export type Quote = z.infer<typeof Quote>;

const Written = z.object({
  answer: Text.describe("The short answer, in the person's words"),
  comment: Text.optional().describe("For the answer's recipient"),
  quotes: z.array(Quote).max(LIMITS.quotesPerFinding).optional().describe("From the documents"),
});

export const DecideAnswer = defineCall(
  "admin.review.decide",
  "Approve a run's answer, as it is or with changes. It then serves the same question later.",
  Written.partial().extend({
    id: Name,
    by: Signature.shape.by,
    version: SeenVersion,
    own: z.boolean().optional().describe("The answer rests on none of the run's findings"),
  }),
  Result,
);

export const ApprovedAnswer = z.object({
  id: Name.describe("The run in which it was approved, unless it was imported"),
  question: z.string(),
  document: z.string().optional().describe("For a cell of a grid"),
  short: ShortAnswer.optional(),
  findings: z.array(Finding).describe("It lapses when one of their quotes changes"),
  approval: Approval,
});
export type ApprovedAnswer = z.infer<typeof ApprovedAnswer>;

export const ListAnswers = defineCall(
  "admin.answers.list",
  "Approved answers, newest first. An empty page is the end.",
  z.object({ skip: z.int().nonnegative().default(0) }),
  z.object({ answers: z.array(ApprovedAnswer) }),
);

export const WithdrawAnswer = defineCall(
  "admin.answers.withdraw",
  "Give an approved answer to no further run. Results that have it stay as they are.",
  z.object({ id: Name }),
  z.object({}),
);

export const ImportAnswers = defineCall(
  "admin.answers.import",
  "Keep the answers of a completed questionnaire as a person's own.",
  z.object({
    by: Signature.shape.by,
    file: z.string().min(1).max(LIMITS.nameChars).describe("The name of the questionnaire"),
    rows: z.array(Written.extend({ question: Question })).max(ANSWERS_PER_IMPORT),
  }),
  z.object({
    rows: z.array(
      z.object({
        id: Name.optional(),
        reason: z.string().optional().describe("Why the row was not kept"),
      }),
    ),
  }),
);

export const GiveApprovedAnswer = defineCall(
  "internal.approved",
  "Finish a run with an approved answer, whose quotes now stand at these places.",
  z.object({ runId: Name, fence: z.int(), answer: Name, moved: z.array(Evidence) }),
  z.object({ given: z.boolean() }),
);
