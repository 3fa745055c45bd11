import { z } from "zod";
import type { Usage } from "#contracts";

const UsdPerMillionTokens = z.number().nonnegative();

const Price = z.strictObject({
  input: UsdPerMillionTokens,
  output: UsdPerMillionTokens,
  cacheWrite: UsdPerMillionTokens.optional(),
  cacheRead: UsdPerMillionTokens.optional(),
});
type Price = z.infer<typeof Price>;

export const ModelEntry = Price.extend({
  /** A dearer price that applies to the whole call once the prompt is longer than this. */
  longPrompt: Price.extend({ aboveTokens: z.int().positive() }).optional(),
  /** What every price is multiplied by when a call is kept to one region. */
  regionFactor: z.number().min(1).optional(),
  maxOutputTokens: z.int().positive().optional(),
  /** The context window: the prompt and the reply together. */
  contextTokens: z.int().positive().optional(),
  /** Whether the model takes `output_config.effort`. */
  effort: z.boolean().optional(),
});
export type ModelEntry = z.infer<typeof ModelEntry>;

// Cache writes are the five-minute kind, the only one that Cotejo asks for.
const claude = (input: number, output: number, cacheRead: number) => ({
  input,
  output,
  cacheWrite: input * 1.25,
  cacheRead,
});
const current = { effort: true, maxOutputTokens: 128_000, contextTokens: 1_000_000 };

export const CLAUDE_MODELS: Readonly<Record<string, ModelEntry>> = {
  "claude-fable-5-2": { ...claude(8, 40, 0.2), ...current },
  "claude-opus-5-6": { ...claude(4, 20, 0.2), ...current },
  "claude-opus-5-5": { ...claude(4, 20, 0.2), ...current },
  "claude-sonnet-5-6": { ...claude(2, 10, 0.1), ...current },
  "claude-sonnet-5-5": { ...claude(2, 10, 0.1), ...current },
  "claude-haiku-5-5": {
    ...claude(0.1, 0.5, 0.01),
    ...current,
    longPrompt: { ...claude(0.5, 2.5, 0.05), aboveTokens: 100_000 },
  },
  "claude-haiku-4-5": {
    ...claude(1, 5, 0.1),
    maxOutputTokens: 64_000,
    contextTokens: 200_000,
    regionFactor: 1,
  },
};

const CLAUDE_REGION_FACTOR = 1.1;
/** What Claude reports for a call that could have run anywhere. */
const NO_REGION = new Set(["global", "not_available"]);

/** Any Claude may cost more in one region, so its entry in a policy need not remember to say so. */
export const withRegionFactor = (name: string, model: ModelEntry): ModelEntry =>
  name.startsWith("claude-") ? { regionFactor: CLAUDE_REGION_FACTOR, ...model } : model;

export const JEV_MODEL = "jev-latest";

export const PRICED_MODELS: Readonly<Record<string, ModelEntry>> = {
  ...CLAUDE_MODELS,
  [JEV_MODEL]: { input: 0.042, output: 0 },
};

/** The price of whichever model the answerer runs. Limits on tokens and calls still hold. */
export const NO_PRICE: ModelEntry = { input: 0, output: 0 };

/** Room for a few findings or verdicts. With more, a budget of five cents would buy no call. */
export const MIN_OUTPUT_TOKENS = 512;

export const DEFAULT_MODEL = "claude-sonnet-5-6";
export const CHEAP_MODEL = "claude-haiku-5-5";

/** Rounds down, so that a limit is never raised. The epsilon absorbs binary fractions. */
export const toMicroUsd = (usd: number) => Math.floor(usd * 1e6 + 1e-6);
export const toUsd = (microUsd: number) => microUsd / 1e6;

/** A price in dollars per million tokens is also micro-dollars per token. */
const roundUp = (microUsd: number) => Math.max(0, Math.ceil(microUsd - 1e-6));

function ratesFor(model: ModelEntry, promptTokens: number) {
  const { longPrompt } = model;
  const price: Price = longPrompt && promptTokens > longPrompt.aboveTokens ? longPrompt : model;
  const { input, output, cacheWrite = input, cacheRead = input } = price;
  return { input, output, cacheWrite, cacheRead };
}

const factorIn = ({ regionFactor = 1 }: ModelEntry, region: string) =>
  NO_REGION.has(region) ? 1 : regionFactor;

export function costMicroUsd(model: ModelEntry, usage: Usage): number {
  const rates = ratesFor(model, usage.input + usage.cacheWrite + usage.cacheRead);
  const base =
    usage.input * rates.input +
    usage.cacheWrite * rates.cacheWrite +
    usage.cacheRead * rates.cacheRead +
    usage.output * rates.output;
  return roundUp(base * factorIn(model, usage.region ?? "global"));
}

/**
 * The most that a call within these token counts can cost, however the provider caches it. A call
 * that names no region runs where its workspace says, which may be the dearest.
 */
export function worstCaseMicroUsd(
  model: ModelEntry,
  inputTokens: number,
  outputTokens: number,
  region = "any",
) {
  const [short, long] = [ratesFor(model, 0), ratesFor(model, inputTokens)];
  const dearest = (rates: typeof short) => Math.max(rates.input, rates.cacheWrite, rates.cacheRead);
  const input = Math.max(dearest(short), dearest(long));
  const output = Math.max(short.output, long.output);
  return roundUp((inputTokens * input + outputTokens * output) * factorIn(model, region));
}
