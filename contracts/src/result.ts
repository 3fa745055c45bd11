import { z } from "zod";
import { Evidence } from "./evidence.ts";
import { ReasonCodes } from "./reason-codes.ts";
import { REPORT_FIELDS } from "./report-parts.ts";
import { ShortAnswer } from "./short-answer.ts";
import { Name } from "./subjects.ts";

export const Mode = z.enum(["agent", "extractive"]);
export type Mode = z.infer<typeof Mode>;

/** Released clients refuse a `mode` that they do not know, so only requests and `runMode` have these. */
export const RunMode = z.enum([...Mode.options, "local"]);
export type RunMode = z.infer<typeof RunMode>;

/** Local mode picks its quotes, as extractive mode does. */
export const reportedMode = (mode: RunMode): Mode => (mode === "local" ? "extractive" : mode);

export const Strategy = z.enum(["direct", "loop", "plan", "tree"]);
export type Strategy = z.infer<typeof Strategy>;

export const Verdict = z.enum([
  "supported",
  "partial",
  "contradicted",
  "unsupported",
  "fabricated_quote",
  "source_unavailable",
  "uncited",
  "not_checked",
]);
export type Verdict = z.infer<typeof Verdict>;

export const Claim = z.object({ claim: z.string(), evidence: z.array(Evidence) });
export type Claim = z.infer<typeof Claim>;

/** A claim and its quotes, as one text. */
export const statementOf = ({ claim, evidence }: Claim) =>
  [claim, ...evidence.map(({ quote }) => `"${quote}"`)].join("\n");

export const Finding = Claim.extend({
  id: z
    .string()
    .optional()
    .describe("Unique in its run, and kept through an overrule. In a check, the caller's"),
  from: z
    .array(z.string())
    .optional()
    .describe("For a derived finding: the ids of those that it rests on"),
  verdict: Verdict,
  reason: z.string(),
  reasonCodes: ReasonCodes,
  checks: z.array(z.string()).describe("The checks that ran, in order"),
  score: z.number().min(0).max(1).optional().describe("How well the source supports the claim"),
  uncertain: z.boolean().optional().describe("The local checks were unsure, and no judge decided"),
  span: Evidence.optional().describe("The source's words that decided, if not just the quote"),
  reviewed: z
    .object({ by: z.string(), at: z.iso.datetime(), criticVerdict: Verdict })
    .optional()
    .describe("Present when the verdict and the reason are a person's"),
});
export type Finding = z.infer<typeof Finding>;

const InText = z.object({
  start: z.int().nonnegative().describe("Offset in the checked text, in Unicode code points"),
  end: z.int().nonnegative().describe("The same, exclusive"),
});

export const CheckedClaim = Finding.extend({
  id: z.string(),
  score: Finding.shape.score.unwrap(),
  ...InText.partial().shape,
  faults: z
    .array(InText.extend({ words: z.string() }))
    .optional()
    .describe("In a check of texts: the words that made it fail, where that can be told"),
});
export type CheckedClaim = z.infer<typeof CheckedClaim>;

export const CheckedText = z.object({
  id: z.string(),
  passed: z.boolean().describe("Every claim passed. So does a text that claims nothing"),
  claims: z.array(CheckedClaim.extend(InText.shape)),
});
export type CheckedText = z.infer<typeof CheckedText>;

const DatedEvidence = Evidence.extend({
  date: z
    .string()
    .optional()
    .describe("The source's date where known: YYYY, YYYY-MM or YYYY-MM-DD"),
});

/** A passed finding that another source in scope contradicts. */
export const Disagreement = z.object({
  claim: z.string(),
  evidence: DatedEvidence,
  against: DatedEvidence,
  reason: z.string(),
  reasonCodes: ReasonCodes,
});
export type Disagreement = z.infer<typeof Disagreement>;

export const Gap = z.object({
  source: z.string().optional().describe("The file, when the gap is one that could not be read"),
  reason: z.string(),
  reasonCodes: ReasonCodes,
});
export type Gap = z.infer<typeof Gap>;

export const Status = z.enum([
  "complete",
  "partial",
  "insufficient_evidence",
  "budget_exhausted",
  "cancelled",
  "failed",
]);
export type Status = z.infer<typeof Status>;

export const Cost = z.object({ usd: z.number(), modelCalls: z.int(), toolCalls: z.int() });
export type Cost = z.infer<typeof Cost>;

/** How a run searched, and how much of the library that reached. */
export const Searched = z.object({
  method: z.enum(["lexical", "hybrid"]).describe("By words alone, or by words and meaning"),
  models: z.array(z.string()).describe("The local models in use"),
  passages: z.int().describe("How many passages are in scope"),
  embedded: z.int().describe("How many of them could be searched by meaning"),
  reason: z.string().optional().describe("Why a model was not used, or embeddings are incomplete"),
  collections: z.array(Name).optional().describe("Those that the documents in scope came from"),
  documentsInScope: z.int(),
  documentsConsulted: z.int().describe("The documents of which a search returned some passage"),
});
export type Searched = z.infer<typeof Searched>;

/** A sub-question of a plan, or a line of inquiry of a tree. */
export const Step = z.object({
  id: Name.describe("The run that pursued it"),
  question: z.string(),
  reason: z.string().describe("Why it was added to the plan"),
  after: Name.optional().describe("The step that it goes on from, or replaces"),
  status: z.enum(["running", ...Status.options]),
  passed: z.int(),
  rejected: z.int(),
});
export type Step = z.infer<typeof Step>;

/** How far a batch has come. */
export const RowCounts = z.object({
  total: z.int(),
  ended: z.int(),
  byStatus: z.partialRecord(Status, z.int()).describe("Of the rows that have ended"),
});
export type RowCounts = z.infer<typeof RowCounts>;

export const Approval = z.object({
  by: z.string(),
  at: z.iso.datetime(),
  kind: z
    .enum(["accepted", "edited", "own"])
    .describe("`edited` and `own` are the person's answer, unchecked: with quotes, and with none"),
  comment: z.string().optional().describe("Their words for the answer's recipient"),
  file: z.string().optional().describe("The questionnaire that it was imported from"),
  from: z
    .object({ id: Name, question: z.string() })
    .optional()
    .describe("Present when it was approved earlier, as the answer to this question"),
});
export type Approval = z.infer<typeof Approval>;

export const UnknownFields = z
  .array(z.string())
  .optional()
  .describe("Fields of the request that Cotejo does not know and has ignored, up to ten");

/** The reply to a request, which means that it is journaled. */
export const Submitted = z.object({ id: Name, unknownFields: UnknownFields });

export const Result = z.object({
  id: Name,
  ref: z.string().optional(),
  question: z.string(),
  mode: Mode.describe("Local mode is extractive here"),
  runMode: z.string().optional().describe("agent, extractive or local. Expect further values"),
  status: Status,
  short: ShortAnswer.optional().describe("Absent where the mode cannot decide"),
  answer: z
    .string()
    .describe("The passed claims. Marker [n] is the nth distinct quote of findings"),
  findings: z.array(Finding),
  rejected: z.array(Finding),
  conflicts: z.array(Disagreement).optional().describe("Absent when none was found"),
  claims: z.array(CheckedClaim).optional().describe("For a check: each claim's verdict, in order"),
  texts: z.array(CheckedText).optional().describe("For a check of texts: each one, in order"),
  rows: RowCounts.optional().describe("For a batch. api.batch.rows has each row's result"),
  ...REPORT_FIELDS,
  gaps: z.array(Gap),
  confidence: z.object({
    level: z.enum(["high", "medium", "low", "none"]),
    reason: z.string(),
    reasonCodes: ReasonCodes,
  }),
  cost: Cost,
  date: z.iso.datetime().optional().describe("When it was asked"),
  retrieval: Searched.optional().describe("Absent if the run ended before it searched"),
  strategy: Strategy.optional().describe("How agent mode went about it"),
  plan: z.array(Step).optional(),
  reused: z
    .object({ from: Name, finishedAt: z.iso.datetime() })
    .optional()
    .describe("Present when this is an earlier run's answer to the same question and documents"),
  approval: Approval.optional().describe("Present when a person has approved the answer"),
  version: z.int().optional().describe("Grows with each change that a person makes. Absent is 0"),
  privateTo: Name.optional().describe(
    "Present if the model read a private memory of this user. Others get only what passed",
  ),
  unknownFields: UnknownFields,
  models: z.array(z.string()).describe("The models that were called"),
  prompts: z.array(z.string()).describe("The prompts that were used, as name@version"),
  abridged: z
    .object({ findings: z.int(), rejected: z.int() })
    .optional()
    .describe(
      "Present if the result is too large for a message, with the counts of the whole, which api.result has",
    ),
});
export type Result = z.infer<typeof Result>;

/** Numbers the distinct quotes of a result from 1, in order of first use. */
export function citations(findings: readonly Claim[]) {
  const keyOf = (e: Evidence) => JSON.stringify([e.source, e.snapshot, e.start, e.end]);
  const quotes = new Map(findings.flatMap((f) => f.evidence).map((e) => [keyOf(e), e]));
  const keys = [...quotes.keys()];
  return {
    quotes: [...quotes.values()],
    numberOf: (evidence: Evidence) => keys.indexOf(keyOf(evidence)) + 1,
  };
}
