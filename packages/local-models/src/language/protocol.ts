import type { Completion, LocalPrompt } from "#contracts";

export type Order = { readonly prompt: LocalPrompt } | "cancel";

export type Report =
  | { readonly type: "progress"; readonly message: string }
  | { readonly type: "ready" }
  | { readonly type: "completed"; readonly completion: Completion }
  | { readonly type: "failed"; readonly reason: string };
