import type { Effort, LeaseRequest } from "#contracts";
import { CLAUDE_MODELS, MIN_OUTPUT_TOKENS, NO_PRICE, worstCaseMicroUsd } from "#model";
import { toolMeter, type Amounts } from "../money/amounts.ts";
import type { Policy } from "./policy.ts";

const SMALL_JUDGE_CALL = { input: 4_000, output: MIN_OUTPUT_TOKENS };

type Call = LeaseRequest["call"];

/** What a call holds at each size of its output. */
export interface CallPrice {
  readonly least: number;
  readonly most: number;
  readonly model?: string;
  /** What the smallest call of a judge would hold, on this model. */
  readonly judgeMicroUsd?: number;
  readonly effort?: Effort | undefined;
  amountsAt(outputTokens: number): Amounts;
}

/** A string is the reason why the call has no price. */
export function priceOf(call: Call, policy: Policy): CallPrice | string {
  if (call.kind === "tool") {
    const { microUsd } = policy.tool(call);
    return {
      least: 0,
      most: 0,
      amountsAt: () => ({ [toolMeter(call.tool)]: 1, ...(microUsd > 0 && { microUsd }) }),
    };
  }
  const price = call.purpose === "answer" ? NO_PRICE : policy.prices.get(call.model);
  if (!price) {
    return `Model ${call.model} has no price, so its cost cannot be bounded. Add it under "models" in the policy file.`;
  }
  const most = Math.min(call.maxOutputTokens, price.maxOutputTokens ?? Infinity);
  return {
    least: Math.min(call.minOutputTokens, most),
    most,
    model: call.model,
    judgeMicroUsd: worstCaseMicroUsd(
      price,
      SMALL_JUDGE_CALL.input,
      SMALL_JUDGE_CALL.output,
      call.region,
    ),
    effort: price.effort ? call.effort : undefined,
    amountsAt: (output) => ({
      microUsd: worstCaseMicroUsd(price, call.inputTokens, output, call.region),
      tokens: call.inputTokens + output,
      modelCalls: 1,
    }),
  };
}

/** The same call on the fallback model, where that model may do the job. */
export function onFallback(call: Call, model: string | undefined): Call | undefined {
  if (!model || call.kind !== "model" || ["decide", "answer"].includes(call.purpose))
    return undefined;
  // A small local model must not become the judge by accident.
  if (call.purpose === "judge" && !Object.hasOwn(CLAUDE_MODELS, model)) return undefined;
  return { ...call, model, inputTokens: call.freshInputTokens };
}
