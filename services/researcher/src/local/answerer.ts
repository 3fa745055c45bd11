import { NoResponder, type Bus } from "#bus";
import {
  completeOn,
  endTurnOn,
  ReportWait,
  TakeTurn,
  type Assignment,
  type Completion,
  type LocalPrompt,
  type Turn,
} from "#contracts";
import { Failure, Interrupted, type Granted, type LeaseClient } from "#model";
import { CotejoError, isOutage, retryOnOutage, sleep } from "#runtime";

/** Long enough for a replica to restart. */
const ABSENT_MS = 60_000;
const REPORT_EVERY_MS = 20_000;
const NOTABLE_WAIT_MS = 1_000;
const TURNS_PER_PROMPT = 3;
/** For the marks that a chat template puts around each message. */
const FRAMING_TOKENS = 32;

/** One job's use of the local language model: a turn, and then a lease for each prompt. */
export class Answerer {
  readonly #bus: Bus;
  readonly #leases: LeaseClient;
  readonly #assignment: Pick<Assignment, "fence" | "inBatch">;
  readonly #startedAt = Date.now();
  #waitedMs = 0;
  #turn: Turn | undefined;

  constructor(bus: Bus, leases: LeaseClient, assignment: Pick<Assignment, "fence" | "inBatch">) {
    this.#bus = bus;
    this.#leases = leases;
    this.#assignment = assignment;
  }

  /** If the replica is lost, the prompt goes to another. */
  readonly complete = async (prompt: LocalPrompt): Promise<Completion> => {
    for (let attempt = 1; ; attempt++) {
      const turn = (this.#turn ??= await this.#takeTurn());
      const { system, turns, maxTokens } = prompt;
      const inputTokens =
        Buffer.byteLength(system + turns.join()) + FRAMING_TOKENS * (turns.length + 1);
      const call = {
        kind: "model",
        purpose: "answer",
        provider: "local",
        effort: "low",
        model: turn.model,
        inputTokens,
        freshInputTokens: inputTokens,
        maxOutputTokens: maxTokens,
        minOutputTokens: maxTokens,
      } as const;
      try {
        return await this.#leases.attempt({ call, attempts: 1 }, (grant) =>
          this.#send(turn, prompt, grant),
        );
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        await this.endTurn();
        if (!error.report.retry || attempt === TURNS_PER_PROMPT)
          throw new Interrupted("failed", error.message);
      }
    }
  };

  /** Also stops a prompt in hand. If the message is lost, the turn lapses. */
  async endTurn(): Promise<void> {
    const held = this.#turn;
    this.#turn = undefined;
    if (!held) return;
    await this.#bus.call(endTurnOn(held.replica), this.#leases.job.tenant, held).catch(() => {});
  }

  /** Asks until there is a value. As in the queue, that time does not count against the run. */
  async waitFor<T>(ask: () => Promise<{ value: T } | { waiting: string }>): Promise<T> {
    const { job } = this.#leases;
    let [countedAt, told] = [Date.now(), ""];
    for (;;) {
      job.signal.throwIfAborted();
      job.draining.throwIfAborted();
      const reply = await ask();
      job.progressed();
      const uncounted = Date.now() - countedAt;
      if (uncounted >= ("value" in reply ? NOTABLE_WAIT_MS : REPORT_EVERY_MS)) {
        countedAt += uncounted;
        const wait = { runId: job.runId, fence: this.#assignment.fence };
        const ms = (this.#waitedMs += uncounted);
        await retryOnOutage(() => this.#bus.call(ReportWait, job.tenant, { ...wait, ms }), job);
      }
      if ("value" in reply) return reply.value;
      if (reply.waiting !== told) this.#leases.report("waiting", (told = reply.waiting));
    }
  }

  #takeTurn(): Promise<Turn> {
    const { tenant, draining } = this.#leases.job;
    let seenAt = Date.now();
    return this.waitFor(async () => {
      const claim = { inBatch: this.#assignment.inBatch, waitedMs: Date.now() - this.#startedAt };
      try {
        const reply = await this.#bus.call(TakeTurn, tenant, claim);
        seenAt = Date.now();
        return "waiting" in reply ? reply : { value: reply };
      } catch (error) {
        if (!(error instanceof CotejoError)) throw error;
        if (!isOutage(error)) throw new Interrupted("failed", error.message);
        const waiting = "Local mode needs an answerer. Start one with `cotejo serve answerer`.";
        if (error instanceof NoResponder && Date.now() - seenAt > ABSENT_MS)
          throw new Interrupted("failed", waiting);
        await sleep(NOTABLE_WAIT_MS, draining);
        return { waiting };
      }
    });
  }

  async #send({ replica, turn }: Turn, prompt: LocalPrompt, { leaseId, timeoutMs }: Granted) {
    const { job, pending } = this.#leases;
    const failure = (reason: string, retry: boolean) =>
      new Failure({ kind: "provider", reason, retry, billed: true });
    for (const until = Date.now() + timeoutMs; Date.now() < until;) {
      job.signal.throwIfAborted();
      const { completion } = await this.#bus
        .call(completeOn(replica), job.tenant, { turn, leaseId, prompt })
        .catch((error: unknown) => {
          if (!(error instanceof CotejoError)) throw error;
          throw failure(error.message, error.code !== "invalid");
        });
      if (!completion) continue;
      pending.owe({ leaseId, outcome: "used", usage: completion.usage });
      return completion;
    }
    throw failure("The local model took too long.", true);
  }
}
