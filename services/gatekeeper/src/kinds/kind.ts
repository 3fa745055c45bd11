import type {
  CheckRequest,
  ResearchRequest,
  Result,
  RowCounts,
  RunSummary,
  Step,
  TextsRequest,
} from "#contracts";
import type { BaseRun, Effect, Ending, WorkerRole } from "../run/run.ts";

/** The part of a result that depends on the run's kind. */
export type Answer = Omit<Result, "id" | "ref" | "question" | "mode" | "cost" | "models">;

/** What the state machine must be told about a kind of run, beside that kind's own rules. */
export interface Kind<R extends BaseRun> {
  readonly worker: WorkerRole;
  /** One of the values that released clients know. The kind's own name goes in `runKind`. */
  readonly listedAs: RunSummary["kind"];
  /** What lists and results show as its question. */
  titleOf(run: R): string;
  /** Two runs with one id are the same request if this is equal. */
  identityOf(run: R): string;
  /** The request that would do the run's work again, if that can be done. */
  requestOf(run: R): ResearchRequest | CheckRequest | TextsRequest | undefined;
  answerOf(run: R, ending: Ending): Answer;
  /** The run as it is kept, without what it needed only to reach this result. */
  afterResult(run: R, result: Result): R;
  /** A result that is too large for a message, made to fit in one. */
  abridge(result: Result): Result;
  /** What it has to tell others when it starts children, and when it has a result. */
  announce?(run: R): Effect[];
  /** The run's next move, once that has been told. */
  afterAnnouncing?(run: R): R;
  /** A parent has no result while this holds. */
  hasRunningChildren?(run: R): boolean;
  /** What clients see of it before it has a result. */
  detailsOf?(run: R): { plan?: Step[] | undefined; rows?: RowCounts };
}
