// What every kind of run has, and what a rule is. Each kind adds its own fields in ../kinds.
import type {
  Access,
  AccessLimits,
  Advice,
  BodyOf,
  CycleRuling,
  EventContract,
  FailureReport,
  Holder,
  Interruption,
  ModelCall,
  QueueContract,
  ResearchRequest,
  Result,
  Review,
  RunAddress,
  RunMode,
  Settlement,
  Signature,
  Status,
  Verdict,
} from "#contracts";
import type { CallOutcome } from "../breakers/breaker.ts";
import type { Amounts } from "../money/amounts.ts";
import type { LedgerRef } from "../money/ledger.ts";
import type { RunLimits } from "../policy/policy.ts";

/**
 * A run waits in MongoDB while `queued`, and has a job on the bus once `offered`. It has none while
 * it is `waiting` for its children, or `paused`.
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

/** The role that takes a run's jobs. */
export type WorkerRole = Holder["role"];

/** The gatekeeper adds this to a request, from its caller's `Access`. No client can set it. */
export interface Limited {
  readonly limitedTo?: AccessLimits | undefined;
}

/** The access that a run was asked with, if that had limits. */
export const accessOf = ({
  user,
  limitedTo,
}: Pick<Admitted["request"], "user" | "limitedTo">): Access | undefined =>
  limitedTo && user ? { ...limitedTo, user } : undefined;

/** What a run is given when it is admitted. */
export interface Admitted {
  readonly tenant: string;
  readonly id: string;
  readonly request: Omit<ResearchRequest, "question"> & Limited;
  readonly limits: RunLimits;
  /** Its clients follow the parent. The children of one `pool` have one budget between them. */
  readonly parent?: { readonly id: string; readonly pool: string } | undefined;
  /** Its place in a batch. A row is otherwise a run like any other. */
  readonly row?:
    { readonly batch: string; readonly index: number; readonly document?: string } | undefined;
  /** The budget of a batch, which binds its rows and their steps together. */
  readonly total?: { readonly ledger: string; readonly microUsd: number } | undefined;
  /** The trace that the request arrived in, which the run rejoins after each wait. */
  readonly traceparent?: string | undefined;
}

interface JobState {
  readonly stage: Stage;
  /** Counts the times that the run was offered. */
  readonly job: number;
  /** Grows each time that a worker takes a job, so that only the last one can act. */
  readonly fence: number;
  /** Counts the times that the critic has judged it. */
  readonly round: number;
  /** A parked run is not offered again until then. */
  readonly notBefore?: number | undefined;
  /** The message that took this job. A copy of it must not take the job away. */
  readonly claimedBy?: string | undefined;
  readonly mode?: RunMode | undefined;
  /** When research ends. Set when a worker first takes it, since time in the queue is not the run's doing. */
  readonly deadline?: number | undefined;
  /** By how much the latest job has moved the deadline. */
  readonly waited?: { readonly fence: number; readonly ms: number };
  /** Whether a deadline that passed unattended has been moved, which happens once. */
  readonly overtime?: boolean;
}

interface Spending {
  readonly spent: Amounts;
  readonly holds: readonly RunHold[];
  /** What the children that have ended cost. It joins `spent` when the last one ends. */
  readonly childrenSpent?: Amounts | undefined;
  readonly models: readonly string[];
}

interface Guarded {
  /** The researcher's model calls. */
  readonly cycles: number;
  readonly loopGuard?: LoopGuard | undefined;
  /** Whether a model has read a private memory of the run's user, and so may repeat it. */
  readonly private?: boolean | undefined;
  /** The tool call that waits for approval, and those that have it and are not made yet. */
  readonly awaiting?:
    { readonly fingerprint: string; readonly reason: string; readonly fence?: number } | undefined;
  readonly approved?: readonly string[] | undefined;
  readonly review?:
    { cause: Review["cause"]; reason: string; at: number; until: number } | undefined;
}

interface Ended {
  /** Why the run ends. It has its result once no child of it is running. */
  readonly ending?: Ending | undefined;
  /** If it is `abridged`, the whole result is stored apart. */
  readonly result?: Result;
  readonly finishedAt?: number;
  /** Whether `finished` has gone out. A person can amend a result before that. */
  readonly delivered?: boolean | undefined;
  /** Marks of the snapshots that were purged while a worker had the run, and may have read them. */
  readonly purged?: readonly string[] | undefined;
  /** How many times people have changed the result. */
  readonly amendments?: number;
  /** From 1, once the tenant's feed has been read this far. */
  readonly feedPlace?: number;
}

/** What its request said beside what the run goes by. */
export interface Noted {
  /** With the sets that it stood for at first, which a resend must get too. */
  readonly collection?: { readonly name: string; readonly documentSets: string[] };
  readonly unknownFields?: string[];
}

export interface BaseRun extends Admitted, Noted, JobState, Spending, Guarded, Ended {
  readonly kind: string;
  readonly acceptedAt: number;
  readonly trail: readonly TrailEntry[];
  readonly profile: Profile;
}

export type Ending =
  | { readonly cause: "done"; readonly answered: boolean }
  | {
      readonly cause: "reused";
      readonly result: Omit<Result, "id" | "mode" | "cost" | "models" | "prompts"> &
        Partial<Result>;
    }
  | { readonly cause: "cancelled" | "dead_letter"; readonly reason: string }
  | Interruption;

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

/** What the gatekeeper has seen of a run's cycles. */
export interface LoopGuard {
  readonly index: number;
  /** What the last cycle led to. */
  readonly ruling: CycleRuling;
  readonly alarms: readonly Alarm[];
  readonly fingerprints: readonly string[];
  /** Cycles in a row that brought no new evidence. */
  readonly barren: number;
  readonly warned: boolean;
  /** Whether each of the latest cycles failed. */
  readonly window: readonly boolean[];
  /** A tool's name, once for each time in a row that it has failed. */
  readonly failing: readonly string[];
  readonly distrusted: readonly string[];
}

export interface Alarm {
  readonly kind: "tool_distrusted" | "loop";
  readonly reason: string;
}

interface OnFinding {
  readonly finding?: string | undefined;
  readonly claim: string;
  readonly verdict: Verdict;
}

/** The audit trail. It is written with the decision that it records, and only grows. */
export type TrailEntry = {
  readonly at: number;
  /** The version of the result that a person's change made. */
  readonly version?: number;
} & (
  | { type: "granted"; leaseId: string; role: WorkerRole; call: string; microUsd: number }
  | Settled
  | { type: "refused"; role: WorkerRole; call: string; reason: string }
  | ({ type: "verdict"; reason: string } & OnFinding)
  | ({ type: "advice"; question: "answered" | "stalled" } & Advice)
  | ({ type: "alert" } & Alarm)
  | { type: "requeued" | "paused" | "step" | "reused"; reason: string }
  | ({ type: "approved"; addedMicroUsd: number } & Signature)
  | ({ type: "rejected" } & Signature)
  | ({ type: "overruled"; was: Verdict } & OnFinding & Signature)
  | { type: "finished"; status: Status; reason?: string | undefined }
);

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

/** What is to be done once a decision is stored. Doing any of these twice is harmless. */
export type Effect =
  | { type: "publish"; event: EventContract; to: RunAddress; body: unknown; key: string }
  | { type: "enqueue"; queue: QueueContract; to: RunAddress; body: unknown; key: string }
  | { type: "flush" }
  | { type: "offerNext" }
  // If their parent is ending, these stop the children, which may not exist yet.
  | { type: "startChild"; child: BaseRun }
  | { type: "startRows"; rows: readonly number[] }
  | { type: "charge"; ledger: LedgerRef; amounts: Amounts }
  | { type: "tellBreakers"; circuits: readonly string[]; outcome: CallOutcome; at: number }
  | { type: "keepDecisions"; result: Result }
  | { type: "storeResult"; result: Result; version: number }
  | { type: "removeResult"; version: number };

/** What a rule has besides the run and the command: the time, and the list of its effects. */
export interface Context {
  readonly now: number;
  readonly effects: Effect[];
}

/** Events with the same `key` are the same event. */
export const publish = <C extends EventContract>(
  event: C,
  to: RunAddress,
  body: BodyOf<C>,
  key: string,
): Effect => ({ type: "publish", event, to, body, key });

export const enqueue = <C extends QueueContract>(
  queue: C,
  to: RunAddress,
  body: BodyOf<C>,
  key: string,
): Effect => ({ type: "enqueue", queue, to, body, key });

/** The state in which every run starts. */
export const newRun = <Given extends Admitted>(given: Given, language: string, now: number) => ({
  ...given,
  acceptedAt: now,
  stage: "queued" as const,
  job: 0,
  fence: 0,
  round: 0,
  cycles: 0,
  spent: {},
  holds: [],
  models: [],
  trail: [],
  profile: { language },
});

export const appendTrail = <R extends BaseRun>(run: R, ...entries: TrailEntry[]): R =>
  entries.length > 0 ? { ...run, trail: [...run.trail, ...entries] } : run;

/** The first reason to end stands. `decide` then stops the run's children and writes its result. */
export const end = <R extends BaseRun>(run: R, ending: Ending): R =>
  run.result || run.ending ? run : { ...run, ending };

export const addressOf = ({ tenant, id }: Pick<BaseRun, "tenant" | "id">): RunAddress => ({
  tenant,
  runId: id,
});

/** The one user who may read all of a run, if others may not. */
export const privateTo = (run: BaseRun) => (run.private ? run.request.user : undefined);

/** The run that a client follows, under whose id a child's events go out. */
export const followedAt = ({ tenant, id, parent }: BaseRun): RunAddress => ({
  tenant,
  runId: parent?.id ?? id,
});
