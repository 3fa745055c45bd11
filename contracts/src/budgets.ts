import { z } from "zod";
import { defineCall } from "./define.ts";
import { LIMITS } from "./limits.ts";
import { Name } from "./subjects.ts";

export const Usd = z.number().nonnegative().max(1_000_000);
const Count = z.int().nonnegative();
const Seconds = z
  .number()
  .positive()
  .max(30 * 24 * 60 * 60);

export const Effort = z.enum(["low", "medium", "high", "xhigh", "max"]);
export type Effort = z.infer<typeof Effort>;

const MAX_TOOLS = 100;
const ToolCalls = z
  .record(z.union([Name, z.literal("*")]), Count)
  .refine((calls) => Object.keys(calls).length <= MAX_TOOLS, `names more than ${MAX_TOOLS} tools`);

/** One too many is enough to refuse, and checking 80,000 names would take a second. */
function firstTools(calls: Record<string, number>) {
  const names = typeof calls === "object" ? Object.keys(calls ?? {}) : [];
  if (names.length <= MAX_TOOLS) return calls;
  return Object.fromEntries(names.slice(0, MAX_TOOLS + 1).map((name) => [name, calls[name]]));
}

/** What both a run and a tenant's day can be limited in, besides dollars. */
export const Allowances = z
  .strictObject({
    tokens: Count,
    modelCalls: Count,
    toolCalls: z
      .preprocess(firstTools, ToolCalls)
      .describe("Calls of each tool. `*` stands for each tool that is not named"),
    seconds: Seconds,
  })
  .partial();
export type Allowances = z.infer<typeof Allowances>;

/** Strict, because a misspelt limit would otherwise be no limit. */
export const RunAllowances = Allowances.extend({
  effort: Effort.optional().describe("The most thinking that any call may ask for"),
  cycles: z.int().positive().optional(),
  findings: z
    .int()
    .positive()
    .max(LIMITS.mostFindings)
    .optional()
    .describe("How many findings the run may keep"),
  reviewSeconds: z
    .number()
    .nonnegative()
    .optional()
    .describe("How long a paused run waits for a person"),
});
export type RunAllowances = z.infer<typeof RunAllowances>;

export const Budget = z.object({
  limitUsd: z.number(),
  spentUsd: z.number(),
  heldUsd: z.number(),
  reportLimitUsd: z.number().optional().describe("The most that a report may spend"),
  runLimitUsd: z.number(),
});
export type Budget = z.infer<typeof Budget>;

export const GetBudget = defineCall(
  "api.budget",
  "The tenant's budget for this UTC day, and the most that one run may spend.",
  z.object({}),
  Budget,
);

export const SetBudget = defineCall(
  "admin.budget.set",
  "Set the tenant's dollars for each UTC day, in place of the policy's.",
  z.object({ limitUsd: Usd }),
  Budget,
);
