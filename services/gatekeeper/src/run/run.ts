import type {
  Advice,
  CheckRequest,
  Claim,
  Disagreement,
  FailureReport,
  Finding,
  Gap,
  Holder,
  ModelCall,
  Mode,
  ResearchRequest,
  Result,
  Searched,
  Settlement,
  Signature,
  Status,
  Step,
  Strategy,
  Scope,
  Verdict,
} from "#contracts";
import type { Ending } from "../research/answer.ts";
import type { Amounts } from "../money/amounts.ts";
import type { RunLimits } from "../policy/policy.ts";
import type { Alarm, LoopGuard } from "./loop-guard.ts";

/**
 * A run waits in MongoDB while `queued`, and has a job on the bus once `offered`. It has none while
 * it is `waiting` for its steps, or `paused`.
 */
export type Stage = "queued" | "offered" | "running" | keyof typeof ONCE_ANNOUNCED | AnnouncedStage;

/** These stages last from when a change is stored until it has been announced. */
export const ONCE_ANNOUNCED = {
  delegating: "waiting",
  pausing: "paused",
  finishing: "finished",
} as const;
type AnnouncedStage = (typeof ONCE_ANNOUNCED)[keyof typeof ONCE_ANNOUNCED];

export const isUnannounced = (stage: Stage): stage is keyof typeof ONCE_ANNOUNCED =>
  stage in ONCE_ANNOUNCED;

/** Where a lease is held in the day's ledgers. A free call that they do not limit has none. */
export interface LedgerRef {
  readonly holdId: string;
  readonly day: string;
  /** For a step, the ledger that it shares with the steps beside it. */
  readonly pool?: string | undefined;
}

export interface RunHold {
  readonly leaseId: string;
  readonly holder: Holder;
  readonly model?: string | undefined;
  readonly purpose?: ModelCall["purpose"] | undefined;
  readonly amounts: Amounts;
  readonly ledger?: LedgerRef | undefined;
  readonly circuits: readonly string[];
  readonly at: number;
  readonly expiresAt: number;
}

export interface Settled {
  readonly type: "settled";
  readonly leaseId: string;
  readonly outcome: Settlement["outcome"];
  readonly amounts: Amounts;
  readonly ledger?: LedgerRef | undefined;
  readonly failure?: FailureReport | undefined;
}

/** The audit trail. It is written with the decision that it records, and only grows. */
export type TrailEntry = { readonly at: number } & (
  | { type: "granted"; leaseId: string; role: Holder["role"]; call: string; microUsd: number }
  | Settled
  | { type: "refused"; role: Holder["role"]; call: string; reason: string }
  | { type: "verdict"; claim: string; verdict: Verdict; reason: string }
  | ({ type: "advice"; question: "answered" | "stalled" } & Advice)
  | ({ type: "alert" } & Alarm)
  | { type: "requeued" | "paused" | "step" | "reused"; reason: string }
  | ({ type: "approved"; addedMicroUsd: number } & Signature)
  | ({ type: "rejected" } & Signature)
  | ({ type: "overruled"; claim: string; verdict: Verdict; was: Verdict } & Signature)
  | { type: "finished"; status: Status; reason?: string | undefined }
);

export interface Run {
  readonly tenant: string;
  readonly id: string;
  readonly request: ResearchRequest;
  readonly limits: RunLimits;
  readonly acceptedAt: number;
  readonly stage: Stage;
  /** For a check. The caller's text is dropped once it has verdicts, and `digest` stands for it. */
  readonly check?: { readonly digest: string; readonly request?: CheckRequest } | undefined;
  /** For a step of another run's plan. */
  readonly parent?: { readonly id: string; readonly question: string; readonly pool: string };
  /** For a follow-up. */
  readonly earlier?: Earlier | undefined;
  /** False when the tenant's policy has memory off. */
  readonly remembers?: boolean | undefined;
  /** The trace that the request arrived in, which the run rejoins after each wait. */
  readonly traceparent?: string | undefined;

  readonly job: number;
  /** A parked run is not offered again until then. */
  readonly notBefore?: number | undefined;
  /** The message that claimed this job. A copy of it must not take the job away. */
  readonly claimedBy?: string | undefined;
  readonly fence: number;
  readonly mode?: Mode | undefined;
  readonly strategy?: "loop" | undefined;
  /** Set at the first claim, since time in the queue is not the run's doing. */
  readonly deadline?: number | undefined;
  /** Whether a deadline that passed unattended has been moved, which happens once. */
  readonly overtime?: boolean;
  readonly round: number;
  readonly revisions: number;
  /** The researcher's model calls. */
  readonly cycles: number;

  readonly spent: Amounts;
  readonly holds: readonly RunHold[];
  readonly models: readonly string[];
  readonly trail: readonly TrailEntry[];

  readonly watch?: LoopGuard | undefined;
  /** The tool call that waits for approval, and those that have it and are not made yet. */
  readonly awaiting?:
    { readonly fingerprint: string; readonly reason: string; readonly fence?: number } | undefined;
  readonly approved?: readonly string[] | undefined;
  readonly review?:
    | { cause: "cycles" | "failures" | "approval"; reason: string; at: number; until: number }
    | undefined;

  readonly steps?: readonly RunStep[] | undefined;
  /** What the steps that have ended cost. It joins `spent` when the last one ends. */
  readonly stepsSpent?: Amounts | undefined;
  /** How the run ends, once its steps have stopped and their costs are known. */
  readonly ending?: Ending | undefined;

  /** What earlier rounds established. It moves into the result. */
  readonly checked?: Checked | undefined;
  readonly result?: Result;
  readonly finishedAt?: number;
  /** Another run with this key may have this run's answer. */
  readonly reuseKey?: string | undefined;
  /** How many times people have overruled the result's findings. */
  readonly amendments?: number;
  readonly profile: Profile;
}

export interface Earlier {
  readonly question: string;
  readonly findings: readonly Claim[];
  readonly scope: Scope;
}

export interface RunStep extends Step {
  readonly gaps: readonly Gap[];
  readonly findings: readonly Finding[];
}

export interface Checked {
  readonly passed: readonly Finding[];
  readonly rejected: readonly Finding[];
  /** Rejected in the last round. */
  readonly toRevise: readonly Finding[];
  readonly gaps: readonly Gap[];
  readonly prompts: readonly string[];
  readonly retrieval?: Searched | undefined;
  readonly conflicts?: readonly Disagreement[] | undefined;
  readonly strategy?: Strategy | undefined;
  readonly basis?: string | undefined;
  /** The probability that the passed findings answer the question, where a decider was asked. */
  readonly answers?: number | undefined;
}

/** What `stats` groups and counts by. */
export interface Profile {
  readonly language: string;
  readonly sourceType?: string | undefined;
  readonly sourceSize?: string | undefined;
  readonly firstProposed?: number | undefined;
  readonly firstPassed?: number | undefined;
  /** Absent until a person has reviewed the run. */
  readonly humanAccepted?: boolean | undefined;
}

export const NOTHING_CHECKED: Checked = {
  passed: [],
  rejected: [],
  toRevise: [],
  gaps: [],
  prompts: [],
};

export const isInFlight = ({ stage }: Pick<Run, "stage">) =>
  stage === "offered" || stage === "running";

export const appendTrail = (run: Run, ...entries: TrailEntry[]): Run =>
  entries.length > 0 ? { ...run, trail: [...run.trail, ...entries] } : run;

export const isRunning = ({ status }: Step) => status === "running";

/** The run that a client follows, under whose id a step's events go out. */
export const followedAt = ({ tenant, id, parent }: Run) => ({ tenant, runId: parent?.id ?? id });

export const usesMemory = ({ request, remembers }: Run) =>
  request.memory !== false && remembers !== false;

/** A follow-up that names no documents keeps those of the run that it goes on from. */
export const scopeOf = ({ request, earlier }: Run): Scope => request.documentSets ?? earlier?.scope;
