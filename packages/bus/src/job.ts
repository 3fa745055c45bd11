import type { Logger } from "pino";
import type { BodyOf, QueueContract, RunAddress } from "#contracts";

export interface Tuning {
  readonly slots: number;
  /** How long the bus waits for a silent worker before it gives the job to another. */
  readonly ackWaitMs: number;
  /** How long a job may go without progress before its heartbeats stop. */
  readonly stallMs: number;
  /** How long jobs in hand get to reach a checkpoint when the service stops. */
  readonly drainMs: number;
}

export interface Job extends RunAddress {
  /** The same for every delivery of this message, and for no other message. */
  readonly messageKey: string;
  /** Its body as it came, with any fields that the contract does not know. */
  readonly json: string;
  readonly log: Logger;
  /** Aborts when the job has stalled or been taken over, or the time to drain is over. */
  readonly signal: AbortSignal;
  /** Aborts when the service starts to drain, or goes off duty. Wait on this where nothing would be lost. */
  readonly draining: AbortSignal;
  /** Whether the worker has no free slot. */
  readonly slotsAreFull: () => boolean;
  /** Restarts the stall deadline. */
  progressed(): void;
  /** Aborts `signal`, and leaves it to the handler how the job ends. */
  withdraw(reason: Error): void;
}

export type Handler<C extends QueueContract> = (body: BodyOf<C>, job: Job) => Promise<void>;

/** Another worker has this job, or its run is over. The message is no longer ours to answer. */
export class Superseded extends Error {
  override readonly name = "Superseded";
}
