import { z } from "zod";
import { Effort } from "./budgets.ts";
import { ReportCycle } from "./cycles.ts";
import { defineCall } from "./define.ts";
import { Name } from "./subjects.ts";
import { Advice, Interruption } from "./work.ts";

const Tokens = z.int().nonnegative();
const Region = z.string();

export const Usage = z.object({
  input: Tokens,
  cacheWrite: Tokens,
  cacheRead: Tokens,
  output: Tokens,
  region: Region.optional().describe("Where the provider says that the call ran"),
});
export type Usage = z.infer<typeof Usage>;

export const ModelCall = z.object({
  kind: z.literal("model"),
  purpose: z
    .enum(["research", "plan", "summary", "judge", "decide", "answer"])
    .describe("Only the local model answers"),
  provider: z.string(),
  model: z.string(),
  inputTokens: Tokens.describe("An upper bound"),
  freshInputTokens: Tokens.describe("The bound for another model, which has counted none of it"),
  maxOutputTokens: Tokens,
  minOutputTokens: Tokens.describe("Below this, the call is not worth making"),
  effort: Effort,
  region: Region.optional().describe("Where it must run. Without this, the provider chooses"),
});
export type ModelCall = z.infer<typeof ModelCall>;

/** What a tool declares about itself. */
export const Effects = z.object({
  destructive: z.boolean(),
  reach: z.enum(["run", "tenant", "external"]),
  reversible: z.boolean(),
});
export type Effects = z.infer<typeof Effects>;

export const ToolCall = z.object({
  kind: z.literal("tool"),
  tool: Name,
  effects: Effects.optional(),
  provider: z.string().optional().describe("Who bills for the call, if anyone does"),
  input: z.string().describe("The arguments, cut short, for the trail and for a reviewer"),
  fingerprint: z.string().describe("Of the exact arguments, which is what an approval covers"),
  risky: Advice.optional(),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const Holder = z.discriminatedUnion("role", [
  z.object({ role: z.literal("researcher"), round: z.int(), fence: z.int() }),
  z.object({
    role: z.literal("critic"),
    job: z.int().optional().describe("The job that made the proposal. A check has none"),
    round: z.int(),
    delivery: Name.describe("New each time that a critic takes the job"),
  }),
]);
export type Holder = z.infer<typeof Holder>;

export const FailureReport = z.object({
  kind: z.enum(["provider", "parse", "tool", "agent"]),
  reason: z.string(),
  retry: z.boolean(),
  retryAfterMs: z.int().optional(),
  outage: z
    .enum(["erring", "unreachable"])
    .optional()
    .describe("Absent when the request was at fault, which says nothing of the service's health"),
});
export type FailureReport = z.infer<typeof FailureReport>;

export const Settlement = z.object({
  leaseId: Name,
  outcome: z
    .enum(["used", "released", "unknown"])
    .describe("A released lease costs nothing, and an unknown one all that it held"),
  usage: Usage.optional(),
  failure: FailureReport.optional(),
  lateMs: z.int().nonnegative().optional().describe("How long ago the call ended"),
});
export type Settlement = z.infer<typeof Settlement>;

export const LeaseRequest = z.object({
  runId: Name,
  leaseId: Name,
  holder: Holder,
  call: z.discriminatedUnion("kind", [ModelCall, ToolCall]),
  optional: z
    .boolean()
    .optional()
    .describe("The run would sooner do without than wait out an outage"),
  private: z.boolean().optional().describe("The model has been given a private memory"),
  settlements: z.array(Settlement).optional().describe("Of earlier leases, to share this write"),
  cycle: ReportCycle.body.optional().describe("The last cycle, for the same reason"),
});
export type LeaseRequest = z.infer<typeof LeaseRequest>;

export const Grant = z.object({
  outcome: z.literal("granted"),
  timeoutMs: z.int(),
  maxAttempts: z.int(),
  squeezed: z.boolean().describe("Whether the budget made the output smaller"),
  model: z.string().optional().describe("The model to call, which may be the fallback"),
  maxOutputTokens: Tokens,
  effort: Effort.optional().describe("Absent for a model that takes none"),
});
export type Grant = z.infer<typeof Grant>;

export const LeaseReply = z.discriminatedUnion("outcome", [
  Grant,
  z.object({ outcome: z.literal("wait"), ms: z.int(), reason: z.string() }),
  Interruption.extend({ outcome: z.literal("refused") }),
  z
    .object({ outcome: z.literal("denied"), reason: z.string() })
    .describe("This call only; the run goes on"),
  z.object({ outcome: z.literal("superseded") }),
  z
    .object({ outcome: z.literal("report") })
    .describe("The cycle has a ruling to hear first, so it must be reported on its own"),
]);
export type LeaseReply = z.infer<typeof LeaseReply>;

export const Lease = defineCall(
  "internal.lease",
  "Leave to make one attempt at one call.",
  LeaseRequest,
  LeaseReply,
);

/** Apart from `Lease`, so that it never reaches an older gatekeeper that would ignore what comes with it. */
export const CombinedLease = defineCall(
  "internal.lease-in-arrears",
  "A lease, asked for together with earlier settlements or a cycle's report.",
  LeaseRequest,
  LeaseReply,
);

export const GetModelLimits = defineCall(
  "internal.model",
  "What the table of models says of one model's size.",
  z.object({ model: z.string() }),
  z.object({ contextTokens: Tokens.optional() }),
);

export const CanAfford = defineCall(
  "internal.affords",
  "Whether every budget has room for a call at its full size. Nothing is held.",
  z.object({ runId: Name, holder: Holder, call: ModelCall }),
  z.object({ affordable: z.boolean() }),
);

export const Settle = defineCall(
  "internal.settle",
  "Close a lease. Only its first settlement counts.",
  Settlement.extend({ runId: Name }),
  z.object({}),
);
