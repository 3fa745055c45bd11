import { Superseded, type Bus, type Job } from "#bus";
import {
  CanAfford,
  Draft,
  GetModelLimits,
  Lease,
  CombinedLease,
  Progress,
  Settle,
  type Advice,
  type DraftPart,
  type Effects,
  type Grant,
  type Holder,
  type Interruption,
  type LeaseReply,
  type LeaseRequest,
  type ModelCall,
  type RunAddress,
  type Settlement,
} from "#contracts";
import {
  allSettled,
  backoffMs,
  clip,
  digest,
  isOutage,
  messageOf,
  newId,
  retryOnOutage,
  sleep,
} from "#runtime";
import { currentTrace, traced } from "#telemetry";
import { attributesOf } from "./call-spans.ts";
import { PendingSettlements } from "./pending-settlements.ts";
import { agentFailure, Failure } from "./failure.ts";
import { CheckpointWriter } from "./checkpoint-writer.ts";

/** An attempt that may have been billed is charged in full, so few of those are made. */
const MAX_BILLED_FAILURES = 3;
const BACKOFF = { baseMs: 500, capMs: 8_000 };
/** Shorter waits are for others' holds, and are not worth a word. */
const NOTABLE_WAIT_MS = 500;
const INPUT_CHARS = { harmless: 300, other: 4_000 };

/** The steps whose messages never hold a model's words. */
const PLAIN_STEPS = new Set(["model", "plan", "waiting"]);

/** The run may not go on. What it has found so far still goes to the critic. */
export class Interrupted extends Error {
  override readonly name = "Interrupted";
  readonly interruption: Interruption;

  constructor(cause: Interruption["cause"], reason: string) {
    super(reason);
    this.interruption = { cause, reason };
  }
}

/** The run can only wait, and another may need its slot. */
export class YieldSlot extends Error {
  override readonly name = "YieldSlot";
}

/** The gatekeeper has a ruling on the cycle that came with a call, and has not granted the call. */
export class RulingDue extends Error {
  override readonly name = "RulingDue";
}

export type Granted = Grant & { readonly leaseId: string };

/** An optional call is tried once, and is not waited for through an outage. */
export type Wanted = Pick<LeaseRequest, "call" | "optional" | "cycle"> & {
  /** Lowers the number of attempts that the policy allows. */
  readonly attempts?: number | undefined;
};

export interface ToolUse extends Omit<Wanted, "call" | "cycle"> {
  readonly provider?: string | undefined;
  readonly name: string;
  readonly effects?: Effects | undefined;
  readonly input: unknown;
  readonly risky?: Advice | undefined;
}

/** A person who approves a call sees only this of its arguments, and must know if there is more. */
function describeInput(input: unknown, effects: Effects | undefined): string {
  const json = JSON.stringify(input);
  const limit = effects?.destructive === false ? INPUT_CHARS.harmless : INPUT_CHARS.other;
  if (json.length <= limit) return json;
  return `(only ${limit} of ${json.length} characters are shown) ${clip(json, limit)}`;
}

/** A worker's side of lease, call, settle, for one job. */
export class LeaseClient {
  readonly job: Job;
  readonly pending = new PendingSettlements((settlement) => this.settle(settlement));
  readonly checkpointWriter = new CheckpointWriter();
  /** Set once the model has a private memory. Everyone hears progress, so its words stay out. */
  isPrivate = false;
  readonly #bus: Bus;
  readonly #holder: Holder;
  readonly #audience: RunAddress;

  /** `announceAs` is the run whose clients hear of progress and drafts: for a step, its parent. */
  constructor(
    bus: Bus,
    job: Job,
    holder: Holder,
    { announceAs = job.runId }: { announceAs?: string | undefined } = {},
  ) {
    this.job = job;
    this.#bus = bus;
    this.#holder = holder;
    this.#audience = { ...job, runId: announceAs };
  }

  report(step: string, message: string): void {
    const id = this.#audience.runId;
    const shown = this.isPrivate && !PLAIN_STEPS.has(step) ? "(private)" : clip(message, 200);
    this.#bus.emit(Progress, this.#audience, { id, step, message: shown });
  }

  draft(part: DraftPart): void {
    this.#bus.emit(Draft, this.#audience, { ...part, id: this.#audience.runId, checked: false });
  }

  /** The gatekeeper has the one table of models. */
  limitsOf(model: string) {
    return this.#bus.call(GetModelLimits, this.job.tenant, { model });
  }

  async canAfford(call: ModelCall): Promise<boolean> {
    const { tenant, runId, draining } = this.job;
    const ask = () => this.#bus.call(CanAfford, tenant, { runId, holder: this.#holder, call });
    return (await retryOnOutage(ask, { signal: draining })).affordable;
  }

  /**
   * Makes attempts until one succeeds, each under its own lease. `send` reports trouble by throwing
   * a `Failure`. The caller settles the lease of the attempt that succeeded.
   */
  async attempt<T>(wanted: Wanted, send: (grant: Granted) => Promise<T>): Promise<T> {
    for (let attempt = 1, billed = 0; ; attempt++) {
      const grant = await this.#acquire(attempt === 1 ? wanted : { ...wanted, cycle: undefined });
      const { leaseId } = grant;
      await this.checkpointWriter.recorded.catch(async (error: unknown) => {
        await this.settle({ leaseId, outcome: "released" });
        throw error;
      });
      try {
        return await this.#traced(wanted, leaseId, () => send(grant));
      } catch (error) {
        this.job.signal.throwIfAborted();
        const failure = error instanceof Failure ? error : undefined;
        const outcome = failure?.billed === false ? "released" : "unknown";
        await this.settle({ leaseId, outcome, failure: failure?.report });
        billed += Number(outcome === "unknown");
        const spent =
          attempt >= Math.min(grant.maxAttempts, wanted.attempts ?? Infinity) ||
          billed >= MAX_BILLED_FAILURES;
        if (!failure?.report.retry || wanted.optional || spent) throw error;
        this.report("retry", failure.message);
      }
      // The gatekeeper enforces `retry-after`, since it holds for every replica.
      await sleep(backoffMs(attempt - 1, BACKOFF.baseMs, BACKOFF.capMs), this.job.draining);
    }
  }

  async settle(settlement: Settlement): Promise<void> {
    const { tenant, runId, signal } = this.job;
    await retryOnOutage(() => this.#bus.call(Settle, tenant, { ...settlement, runId }), { signal });
    this.job.progressed();
  }

  /** Waits for what was put off. A job must end with this. */
  async close(): Promise<void> {
    await allSettled([this.checkpointWriter.recorded, this.pending.clear()]);
  }

  /** Runs a tool under a lease. Throws a `Failure` if it fails, or if the gatekeeper denies it. */
  tool<T>(
    { name, effects, provider, input, risky, optional, attempts }: ToolUse,
    run: () => Promise<T>,
  ): Promise<T> {
    const described = {
      input: describeInput(input, effects),
      fingerprint: digest([name, input]),
    };
    const call = { kind: "tool", tool: name, effects, provider, risky, ...described } as const;
    return this.attempt({ call, optional, attempts }, async ({ leaseId }) => {
      const value = await run().catch((error: unknown) => {
        if (!isOutage(error)) throw error;
        // A destructive call may have taken effect, and so is never repeated unasked.
        const retry = effects?.destructive === false;
        throw new Failure({
          kind: "tool",
          reason: messageOf(error),
          retry,
          billed: true,
          outage: "erring",
        });
      });
      this.pending.owe({ leaseId, outcome: "used" });
      // Only a researcher is about to ask for another lease.
      if (this.#holder.role === "critic") this.pending.sendOwed();
      return value;
    });
  }

  #traced<T>({ call }: Wanted, leaseId: string, send: () => Promise<T>): Promise<T> {
    const name = call.kind === "tool" ? `tool ${call.tool}` : `model ${call.model}`;
    const attributes = { "cotejo.lease": leaseId, ...attributesOf(call) };
    return traced(
      { service: this.#bus.role, name, kind: "client", parent: currentTrace(), attributes },
      send,
    );
  }

  /** Waits for as long as the gatekeeper says to. */
  async #acquire(wanted: Wanted): Promise<Granted> {
    for (let told = ""; ;) {
      this.job.signal.throwIfAborted();
      const reply = await retryOnOutage(() => this.#request(wanted), { signal: this.job.draining });
      this.job.progressed();
      wanted = { ...wanted, cycle: undefined };
      if (reply.outcome === "granted") return reply;
      if (reply.outcome === "report") throw new RulingDue();
      if (reply.outcome === "superseded") throw new Superseded();
      if (reply.outcome === "refused") throw new Interrupted(reply.cause, reply.reason);
      if (reply.outcome === "denied") throw agentFailure(reply.reason);
      if (reply.ms >= NOTABLE_WAIT_MS && told !== reply.reason)
        this.report("waiting", (told = reply.reason));
      const parkable = this.#holder.role === "researcher" && wanted.call.kind === "model";
      if (parkable && reply.ms >= NOTABLE_WAIT_MS && this.job.slotsAreFull()) throw new YieldSlot();
      await sleep(reply.ms, this.job.draining);
    }
  }

  async #request({ call, optional, cycle }: Wanted): Promise<LeaseReply & { leaseId: string }> {
    const { tenant, runId } = this.job;
    const [leaseId, owed] = [newId(), await this.pending.handOver()];
    const request = {
      call,
      optional,
      cycle,
      runId,
      leaseId,
      holder: this.#holder,
      private: this.isPrivate || undefined,
    };
    const settlements = owed.length > 0 ? owed : undefined;
    const contract = (settlements ?? cycle) ? CombinedLease : Lease;
    try {
      return { ...(await this.#bus.call(contract, tenant, { ...request, settlements })), leaseId };
    } catch (error) {
      // It may have been granted with the reply lost. No call was made, so it costs nothing.
      const unsure = [...owed, { leaseId, outcome: "released" } as const];
      await Promise.all(unsure.map((settlement) => this.settle(settlement)));
      throw error;
    }
  }
}
