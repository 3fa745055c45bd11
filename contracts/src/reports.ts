// Asking for a report, and what its workers are told of it.
import { z } from "zod";
import { Submitted } from "./result.ts";
import { defineCall } from "./define.ts";
import { Outline } from "./report-parts.ts";
import { Question, ResearchRequest } from "./runs.ts";
import { Name } from "./subjects.ts";

export const ReportRequest = ResearchRequest.pick({
  id: true,
  ref: true,
  budgetUsd: true,
  limits: true,
  label: true,
  mode: true,
  documentSets: true,
  collection: true,
  web: true,
  user: true,
  memory: true,
})
  .extend({
    question: Question.optional().describe("A model plans the outline from it"),
    outline: Outline.optional().describe(
      "In place of the question. With both, the question only guides the writing",
    ),
    outlineOnly: z.boolean().optional().describe("Stop at the outline, for a person to edit"),
  })
  .refine(({ question, outline }) => question ?? outline, "needs a question or an outline");
export type ReportRequest = z.infer<typeof ReportRequest>;

export const SubmitReport = defineCall(
  "api.report",
  "Ask for a report. The reply means that the request is journaled.",
  ReportRequest,
  Submitted,
);

const Noted = z.object({
  section: z.int(),
  statement: z.string().describe("With its row's label and its column's heading, if it is a cell"),
  column: z.int().optional(),
});

export const GetReportNotes = defineCall(
  "internal.report",
  "What a run has established, and a report's outline, for those who draw and check conclusions.",
  z.object({ runId: Name }),
  z.object({
    outline: Outline.optional(),
    findings: z.array(Noted.extend({ id: z.string(), claim: z.string() })),
    holes: z.array(
      Noted.extend({ rejected: z.boolean().describe("An answer was given, and failed") }),
    ),
  }),
);
export type ReportNotes = z.infer<typeof GetReportNotes.reply>;
