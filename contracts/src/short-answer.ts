// The answer itself, in a word or a few, beside the findings that it rests on.
import { z } from "zod";
import { Evidence } from "./evidence.ts";

export const AnswerType = z.enum(["yesno", "number", "date", "choice", "list", "text"]);
export type AnswerType = z.infer<typeof AnswerType>;

export const Choices = z.array(z.string().trim().min(1).max(200)).min(2).max(20);

export const ShortAnswer = z.object({
  type: AnswerType,
  value: z
    .string()
    .nullable()
    .describe('"yes", "no", a choice or a few words. Null if not stated, or if it did not pass'),
  findings: z.array(z.string()).describe("The ids of the findings that it rests on"),
  condition: z.string().optional().describe("The exception that limits it, in the source's words"),
  review: z.boolean().describe("Whether a person must read it before it is sent"),
  reason: z.string().optional().describe("Why they must"),
  suggestion: z.string().optional().describe("A value that did not pass, for a person to decide"),
  nearest: z
    .array(Evidence)
    .optional()
    .describe("With no value: the nearest passages, which do not answer the question"),
});
export type ShortAnswer = z.infer<typeof ShortAnswer>;
