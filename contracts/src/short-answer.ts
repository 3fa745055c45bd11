// The answer itself, in a word or a few, beside the findings that it rests on.
import { z } from "zod";
import { Evidence } from "./evidence.ts";
import { ReasonCodes } from "./reason-codes.ts";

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
  reasonCodes: ReasonCodes,
  suggestion: z.string().optional().describe("A value that did not pass, for a person to decide"),
  nearest: z
    .array(Evidence)
    .optional()
    .describe("With no value: the nearest passages, which do not answer the question"),
});
export type ShortAnswer = z.infer<typeof ShortAnswer>;

/** A short answer on its way to the critic. */
export const ShortDraft = ShortAnswer.pick({ type: true, value: true, nearest: true }).extend({
  choices: Choices.optional(),
  statement: z
    .string()
    .optional()
    .describe("The question with its answer, as a claim. For yes or no, what a yes would claim"),
  translation: z.string().optional().describe("The question in the language of the sources"),
  evidence: z.array(Evidence),
  odds: z.number().optional().describe("The local model's log odds for the value, or for none"),
  reader: z.number().optional().describe("The reader's logit that the quote's passage answers"),
});
export type ShortDraft = z.infer<typeof ShortDraft>;

/** A short answer as the critic leaves it. The gatekeeper ties its evidence to findings. */
export const CheckedShort = ShortAnswer.omit({
  findings: true,
  review: true,
  reason: true,
  reasonCodes: true,
}).extend({
  evidence: z.array(Evidence),
  doubts: z.array(z.string()).describe("Each is a reason for a person to read it"),
});
export type CheckedShort = z.infer<typeof CheckedShort>;

const [YES, NO] = [/^(?:yes|y|s[ií]|true|verdadero)$/i, /^(?:no|n|false|falso)$/i];

export const yesOrNo = (word: string) =>
  YES.test(word) ? "yes" : NO.test(word) ? "no" : undefined;

/** A choice among "Yes", "No" and "N/A" is decided as a yes or a no. */
export const asksYesOrNo = ({ type, choices = [] }: Pick<ShortDraft, "type" | "choices">) =>
  type === "yesno" ||
  (type === "choice" && [YES, NO].every((is) => choices.some((c) => is.test(c))));
