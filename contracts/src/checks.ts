import { z } from "zod";
import { Usd } from "./budgets.ts";
import { defineCall, defineQueue } from "./define.ts";
import { InCollection, Scope } from "./documents.ts";
import { jsonBytes } from "./large-results.ts";
import { Passage } from "./passages.ts";
import { SnapshotId } from "./evidence.ts";
import { CheckedClaim, Mode, Submitted } from "./result.ts";
import { Name } from "./subjects.ts";
import { Interruption } from "./work.ts";

/** A check's request must fit in one message. */
export const CHECK_LIMITS = {
  claims: 200,
  sourcesPerClaim: 8,
  idChars: 256,
  contextChars: 600,
  requestBytes: 800_000,
  /** A result holds each verdict twice. Past this, quotes and reasons are cut short. */
  verdictBytes: 3_000_000,
  /** The same for an abridged result, which must fit in one message. */
  abridgedVerdictBytes: 450_000,
} as const;

export const isWebAddress = (source: string) => /^https?:\/\//i.test(source);

export const Cited = z.object({
  text: z.string().optional().describe("The source's text, supplied by the caller"),
  source: z
    .string()
    .optional()
    .describe("A document in the library, or a page's URL. Beside `text`, only a label"),
  quote: z.string().optional().describe("When absent, the critic finds the deciding span"),
  set: Name.optional().describe("The set that holds `source`, in place of `documentSets`"),
});
export type Cited = z.infer<typeof Cited>;

/** Lengths are left to the critic, so that a claim past a limit costs only its own verdict. */
export const ClaimToCheck = z.object({
  id: z
    .string()
    .min(1)
    .max(CHECK_LIMITS.idChars)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must be printable text"),
  claim: z.string(),
  evidence: z.array(Cited).default([]),
  quotes: z
    .array(z.string())
    .optional()
    .describe("Words that the claim puts in quotation marks. Each must be in one of its sources"),
  before: z
    .string()
    .optional()
    .describe(
      `The text just before the claim, which says what "it" or "these" means. It is not checked, and is no evidence. Its last ${CHECK_LIMITS.contextChars} characters are read`,
    ),
  question: z
    .string()
    .optional()
    .describe(
      `The question that the claim answers. It is no evidence. Its first ${CHECK_LIMITS.contextChars} characters are read`,
    ),
});
export type ClaimToCheck = z.infer<typeof ClaimToCheck>;

export const CheckRequest = z.object({
  id: Name.optional().describe("The run id and idempotency key. Generated when absent"),
  claims: z
    .array(ClaimToCheck)
    .min(1, "is empty")
    .max(CHECK_LIMITS.claims, `has over ${CHECK_LIMITS.claims} claims. Send several requests`)
    .refine(
      (claims) => jsonBytes(claims) <= CHECK_LIMITS.requestBytes,
      `is over ${CHECK_LIMITS.requestBytes} bytes. Add long texts as documents, and name them in "source"`,
    ),
  documentSets: Scope,
  collection: InCollection,
  budgetUsd: Usd.optional().describe("Lowers the run's budget. It cannot raise it"),
  mode: Mode.optional().describe("extractive keeps the text from any remote judge"),
  strict: z
    .boolean()
    .optional()
    .describe("The local model must be surer to pass a claim. It cannot undo COTEJO_CRITIC_STRICT"),
  fast: z
    .boolean()
    .optional()
    .describe("Leaves out the large local model: quicker, and wrong more often"),
  user: Name.optional(),
});
export type CheckRequest = z.infer<typeof CheckRequest>;

export const Check = defineQueue("request.check", "Check claims against sources.", CheckRequest);

export const SubmitCheck = defineCall(
  "api.check",
  "Check claims against sources. The reply means that the request is journaled.",
  CheckRequest,
  Submitted,
);

export const GetCheckMode = defineCall(
  "api.check-mode",
  "The mode of a check that names none, and where agent mode sends text.",
  z.object({}),
  z.object({
    mode: Mode,
    judge: z.object({ model: z.string(), provider: z.string(), all: z.boolean() }).optional(),
    version: z.string().describe("Changes whenever a verdict could"),
    localModel: z.boolean().describe("Whether the local entailment model is switched on"),
  }),
);

export const CheckAdmitted = defineQueue(
  "internal.work.{id}.checking",
  "A check needs a critic.",
  z.object({ job: z.int() }),
);

export const ClaimsChecked = defineQueue(
  "internal.work.{id}.checked",
  "The verdicts of a check, for the gatekeeper.",
  z.object({
    claims: z.array(CheckedClaim),
    prompts: z.array(z.string()),
    interruption: Interruption.optional(),
  }),
);

export const MAX_COMPARED = 20;

export const CompareClaims = defineCall(
  "internal.critic.compare",
  "What the rules and the local model make of each claim, given a text. It costs nothing.",
  z.object({ pairs: z.array(z.object({ claim: z.string(), text: z.string() })).max(MAX_COMPARED) }),
  z.object({ rulings: z.array(CheckedClaim.pick({ verdict: true, reason: true, score: true })) }),
);

export const FindSource = defineCall(
  "internal.library.find",
  "The snapshot of the document in scope that a source names, or why there is none.",
  z.object({ scope: Scope, source: z.string() }),
  z.object({
    source: z.string(),
    snapshot: SnapshotId.optional(),
    title: z.string().optional(),
    reason: z.string().optional().describe("Why all or part of it cannot be read"),
  }),
);

export const ReadSnapshot = defineCall(
  "internal.library.snapshot",
  "As many of a snapshot's passages as fit in a message, from an index on.",
  z.object({ snapshot: SnapshotId, from: z.int().min(0) }),
  z.object({
    passages: z.array(
      Passage.omit({ source: true, snapshot: true }).extend({
        lead: z.string().describe("The text between the passage before and this one"),
      }),
    ),
    next: z.int().optional().describe("Absent from the last page"),
  }),
);
