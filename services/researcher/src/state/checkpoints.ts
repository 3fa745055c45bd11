import { Superseded, type Job } from "#bus";
import type {
  Assignment,
  CycleReport,
  Interruption,
  RunAddress,
  Searched,
  Settlement,
} from "#contracts";
import type { StateOf } from "#decider";
import type { Measured } from "#model";
import { retryOnOutage } from "#runtime";
import { keyOf, keysOf, Versioned, type Collection, type Store } from "#store";
import { NO_NOTES, type Notes } from "./notebook.ts";

export interface Checkpoint extends Notes {
  readonly fence: number;
  readonly round: number;
  /** Each message as JSON, since the provider rejects history that differs in any way. */
  readonly history: readonly string[];
  readonly measured?: Measured | undefined;
  /** A digest of the system prompt and tools that the history rests on, while it can go on. */
  readonly prefix?: string | undefined;
  /** The tokens that the model is taken to hold, after it has held fewer than expected. */
  readonly window?: number | undefined;
  /** Of earlier conversations, by a model. Nothing is ever decided from it. */
  readonly summary?: string | undefined;
  /** What each new conversation must be told: rulings, approvals, effects and lessons. */
  readonly standing: readonly string[];
  /** `sole` is a direct answer that was asked for, and so never becomes a loop. */
  readonly manner?: "sole" | "direct" | "loop" | undefined;
  readonly prompts: readonly string[];
  /** The last call's, to send again if a crash came between the checkpoint and the settling. */
  readonly settlement?: Settlement | undefined;
  readonly cycles: number;
  /** Replies in a row that could not be used. */
  readonly misfires: number;
  /** Turns in a row whose findings failed their schema. */
  readonly malformed: number;
  /** What the model is told before its next turn. */
  readonly notices: readonly string[];
  /** Results of a turn whose other calls were stopped. */
  readonly results?:
    | readonly { type: "tool_result"; tool_use_id: string; content: string; is_error?: boolean }[]
    | undefined;
  /** The ids of this turn's calls that may have changed something, noted before each is sent. */
  readonly begun?: readonly string[] | undefined;
  /** The last cycle's calls, until the gatekeeper has ruled on them. */
  readonly unreported?: CycleReport["calls"] | undefined;
  readonly searched?: Searched | undefined;
  /** The ids of the notes and preferences that the conversation may hold. */
  readonly memories?: readonly string[] | undefined;
  /** Whether one of them, now or earlier, was private. */
  readonly private?: boolean | undefined;
  /** The round in which a conversation was dropped, because one of them was forgotten. */
  readonly forgotIn?: number | undefined;
  readonly reportedEvidence: string;
  readonly recent: Readonly<StateOf<"stalled">["cycles"]>;
  readonly interruption?: Interruption | undefined;
}

const BLANK = {
  ...NO_NOTES,
  round: 0,
  history: [],
  standing: [],
  prompts: [],
  malformed: 0,
  cycles: 0,
  misfires: 0,
  notices: [],
  reportedEvidence: "",
  recent: [],
};

/** Format 1 had one prompt and one strategy. With no `prefix`, it goes on in a new conversation. */
const fromFormat1 = (old: Record<string, unknown>) => ({
  ...BLANK,
  ...old,
  manner: "loop",
  prompts: old.settlement ? ["research@1"] : [],
});

export const withPrompt = (state: Checkpoint, { version }: { version: string }): Checkpoint =>
  state.prompts.includes(version) ? state : { ...state, prompts: [...state.prompts, version] };

const CALL_MADE = /^(?:Approved and done|Done|Failed, but may have taken effect): \S+/;

/** Drops all that the model has read or written. What it did stays, without the arguments. */
export function withoutConversation(state: Checkpoint, forgotIn = state.round): Checkpoint {
  const { fence, round, cycles, manner, prompts, settlement, window, searched, passages } = state;
  const kept = { fence, round, cycles, manner, prompts, settlement, window, searched, passages };
  return {
    ...BLANK,
    ...kept,
    forgotIn,
    private: state.private,
    standing: state.standing.flatMap((line) => CALL_MADE.exec(line)?.[0] ?? []),
  };
}

export class Checkpoints {
  readonly #rows: Collection<Checkpoint & { version: number }>;
  readonly #checkpoints: Versioned<Checkpoint>;

  private constructor(rows: Collection<Checkpoint & { version: number }>) {
    this.#rows = rows;
    this.#checkpoints = new Versioned(rows, { cachedDocuments: 1_000 });
  }

  static async open(store: Store): Promise<Checkpoints> {
    return new Checkpoints(
      await store.collection({ name: "researcher_checkpoints", migrations: [fromFormat1] }),
    );
  }

  /** Takes the checkpoint over, so that the job's last holder can no longer write to it. */
  resume(job: Job, { fence }: Assignment): Promise<Checkpoint> {
    const takeOver = (stored: Checkpoint | undefined) => {
      if (stored && stored.fence > fence) throw new Superseded();
      const taken = { ...(stored ?? BLANK), fence };
      return [taken, taken] as const;
    };
    return this.#checkpoints.update(keyOf(job.tenant, job.runId), takeOver, fence === 1);
  }

  /** Retries through an outage, because the step may have been paid for. */
  async save(job: Job, checkpoint: Checkpoint): Promise<void> {
    const write = () =>
      this.#checkpoints.update(keyOf(job.tenant, job.runId), (stored) => {
        if (stored?.fence !== checkpoint.fence) throw new Superseded();
        return [checkpoint, undefined];
      });
    await retryOnOutage(write, job);
    job.progressed();
  }

  /** The ids of the runs that have been shown a passage of these texts. */
  async readersOf(tenant: string, snapshots: readonly string[]): Promise<string[]> {
    const found = await this.#rows.aggregate<{ _id: string }>([
      { $match: { ...keysOf(tenant), "passages.snapshot": { $in: snapshots } } },
      { $project: { _id: 1 } },
    ]);
    return found.map(({ _id }) => _id.slice(keyOf(tenant, "").length));
  }

  async dropConversation({ tenant, runId }: RunAddress): Promise<void> {
    await this.#checkpoints.update(keyOf(tenant, runId), (stored) => [
      stored && withoutConversation(stored),
      undefined,
    ]);
  }

  async remove({ tenant, runId }: RunAddress): Promise<void> {
    await this.#rows.discard(keyOf(tenant, runId));
    this.#checkpoints.forget(keyOf(tenant, runId));
  }
}
