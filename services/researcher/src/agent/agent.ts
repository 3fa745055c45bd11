// What every step of the loop is given. The loop itself is in loop.ts.
import type { Bus } from "#bus";
import type { Assignment, Briefing } from "#contracts";
import type { Decider } from "#decider";
import type { LeaseClient, Model } from "#model";
import type { ContextBudget, Prefix } from "../context/budget.ts";
import type { Sources } from "../sources/sources.ts";
import type { Checkpoint, Checkpoints } from "../state/checkpoints.ts";
import type { Tool } from "../tools/tool.ts";

export interface Agent {
  readonly bus: Bus;
  readonly assignment: Assignment;
  readonly model: Model;
  readonly decider: Decider;
  readonly tools: readonly Tool[];
  readonly leases: LeaseClient;
  readonly sources: Sources;
  readonly checkpoints: Checkpoints;
  /** The default is `loop`. A direct answer that fails goes on as a loop, unless it was requested. */
  readonly strategy?: "direct" | "loop" | undefined;
  readonly briefing?: Briefing | undefined;
}

/** What one pass of the loop works with. */
export interface Turn {
  readonly tools: readonly Tool[];
  readonly prefix: Prefix;
  /** A digest of `prefix`. */
  readonly key: string;
  readonly goal: string;
  readonly contextBudget: ContextBudget;
}

export type Save = (next: Checkpoint) => Promise<void>;
