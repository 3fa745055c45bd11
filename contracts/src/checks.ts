import { z } from "zod";
import { Usd } from "./budgets.ts";
import { defineCall, defineQueue } from "./define.ts";
import { Scope } from "./documents.ts";
import { LIMITS } from "./limits.ts";
import { CheckedClaim, Mode } from "./result.ts";
import { Name } from "./subjects.ts";
import { Interruption } from "./work.ts";

export const CLAIMS_PER_CHECK = 50;

const Cited = z.object({
  text: z.string().optional().describe("The source's text, supplied by the caller"),
  source: z.string().max(LIMITS.nameChars).optional(),
  quote: z.string().max(LIMITS.quoteChars).optional(),
});

export const CheckRequest = z.object({
  id: Name.optional().describe("The run id and idempotency key. Generated when absent"),
  claims: z
    .array(
      z.object({
        id: z.string().min(1).max(256),
        claim: z.string().trim().min(1).max(LIMITS.claimChars),
        evidence: z.array(Cited),
      }),
    )
    .min(1)
    .max(CLAIMS_PER_CHECK),
  documentSets: Scope,
  budgetUsd: Usd.optional().describe("Lowers the run's budget. It cannot raise it"),
  mode: Mode.optional().describe("extractive keeps the text from any remote judge"),
  user: Name.optional(),
});
export type CheckRequest = z.infer<typeof CheckRequest>;

export const Check = defineQueue("request.check", "Check claims against sources.", CheckRequest);

export const SubmitCheck = defineCall(
  "api.check",
  "Check claims against sources. The reply means that the request is journaled.",
  CheckRequest,
  z.object({ id: Name }),
);

export const CheckAdmitted = defineQueue(
  "internal.work.{id}.checking",
  "A check needs a critic.",
  z.object({ job: z.int() }),
);

export const ClaimCheck = defineCall(
  "internal.claim-check",
  "Take a check. There is no request if the job is obsolete.",
  z.object({ runId: Name, job: z.int(), messageKey: z.string(), defaultMode: Mode }),
  z.object({ request: CheckRequest.extend({ mode: Mode }).optional() }),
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
