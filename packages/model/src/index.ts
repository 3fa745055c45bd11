export {
  agentFailure,
  connectionFailure,
  Failure,
  parseFailure,
  statusFailure,
} from "./failure.ts";
export { Halts } from "./halts.ts";
export { freshBound, totalTokens, type Measured } from "./input-bound.ts";
export {
  YieldSlot,
  Interrupted,
  LeaseClient,
  RulingDue,
  type Granted,
  type ToolUse,
} from "./lease-client.ts";
export type { Model, Prompt, ProviderSettings, Reply, RoleModels } from "./model.ts";
export { ContextOverflow } from "./overflow.ts";
export * from "./prices.ts";

import type { ProviderSettings } from "./model.ts";

/** The SDK is loaded only by a process that has a provider to call. */
export async function openModel(settings: ProviderSettings) {
  const { Model } = await import("./model.ts");
  return new Model(settings);
}
