// The parts of a report, which a result has beside its findings.
import { z } from "zod";
import { LIMITS } from "./limits.ts";

export const REPORT_LIMITS = { sections: 20, questions: 100, columns: 10, derived: 60 };

const Heading = z.string().trim().min(1).max(200);
const Asked = z
  .string()
  .trim()
  .min(1)
  .max(LIMITS.questionChars / 2);

export const OutlineTable = z.object({
  corner: z.string().trim().max(200).default("").describe("The heading over the rows' labels"),
  columns: z
    .array(z.object({ heading: Heading, question: Asked.describe("Asked of each row") }))
    .min(1)
    .max(REPORT_LIMITS.columns),
  rows: z
    .array(z.string().trim().min(1).max(LIMITS.nameChars))
    .min(1)
    .describe(
      "Their labels. A row that is labelled with a document's name reads only that document",
    ),
});

const OutlineSection = z
  .object({
    heading: Heading,
    questions: z.array(Asked).default([]),
    table: OutlineTable.optional(),
  })
  .refine(({ questions, table }) => questions.length > 0 || table, "has no question and no table");

const questionsIn = ({ questions, table }: z.infer<typeof OutlineSection>) =>
  questions.length + (table ? table.rows.length * table.columns.length : 0);

export const Outline = z
  .object({ title: Heading, sections: z.array(OutlineSection).min(1).max(REPORT_LIMITS.sections) })
  .refine(
    ({ sections }) =>
      sections.reduce((sum, one) => sum + questionsIn(one), 0) <= REPORT_LIMITS.questions,
    `has over ${REPORT_LIMITS.questions} questions and cells`,
  );
export type Outline = z.infer<typeof Outline>;

/** A sentence or a cell. */
export const Statement = z.object({
  text: z
    .string()
    .describe("A passed finding's claim, or the checked short answer that rests on it"),
  findings: z.array(z.string()).min(1).describe("Their ids"),
  question: z.string().optional().describe("In a list of short answers, the one that it answers"),
});
export type Statement = z.infer<typeof Statement>;

export const Section = z.object({
  heading: z.string(),
  table: z
    .object({
      corner: z.string(),
      columns: z.array(z.string()),
      rows: z.array(z.object({ label: z.string(), cells: z.array(Statement.nullable()) })),
    })
    .optional()
    .describe("It stands before the sentences. A cell with no checked answer is null"),
  layout: z.enum(["prose", "list"]),
  sentences: z.array(Statement),
  missing: z
    .array(z.object({ question: z.string(), reason: z.string() }))
    .describe("What could not be found or did not pass"),
});
export type Section = z.infer<typeof Section>;

export const REPORT_FIELDS = {
  title: z.string().optional().describe("Present for a report, as are the next three"),
  summary: z.array(Statement).optional(),
  sections: z.array(Section).optional(),
  sources: z.array(z.object({ source: z.string(), snapshot: z.string() })).optional(),
  outline: Outline.optional().describe("What the report set out to find"),
};

/** A sentence that a model draws from findings that have passed. */
export const Derived = z.object({
  claim: z.string().trim().min(1).max(LIMITS.claimChars),
  from: z.array(z.string()).min(1).max(REPORT_LIMITS.questions).describe("The findings' ids"),
  calculation: z
    .string()
    .max(1_000)
    .optional()
    .describe("For a figure that no finding has: the arithmetic on their figures that gives it"),
  highest: z
    .string()
    .optional()
    .describe("For a ranking: the id of the finding with the highest figure"),
  lowest: z.string().optional().describe("The same for the lowest"),
});
export type Derived = z.infer<typeof Derived>;

/**
 * A question's findings have no ids until they are judged, so its conclusions name them by their
 * claims. One that names none rests on all.
 */
export const Conclusion = Derived.extend({ from: z.array(z.string()) });

/** A finding's id, or the place of a derived sentence in its list. */
const Pointers = z.array(z.union([z.string(), z.int().nonnegative()]));

export const ReportDraft = z.object({
  derived: z.array(Derived).max(REPORT_LIMITS.derived),
  summary: Pointers,
  sections: z.array(z.object({ layout: Section.shape.layout, sentences: Pointers })),
});
export type ReportDraft = z.infer<typeof ReportDraft>;
