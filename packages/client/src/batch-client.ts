import type { z } from "zod";
import type { Bus } from "#bus";
import { Submit, SubmitCheck, type CallContract, type ReplyOf } from "#contracts";
import { Overloaded, sleep } from "#runtime";
import { Client } from "./client.ts";

const PATIENCE_MS = 120_000;
const NOTICE_MS = 10_000;
const STARTS_A_RUN = new Set([Submit.path, SubmitCheck.path]);

/**
 * For many requests at once, which may themselves be what fills the queue. A refused one waits for
 * room and says so, until none has been accepted for two minutes.
 */
export class BatchClient extends Client {
  readonly #signal: AbortSignal;
  readonly #notify: (message: string) => void;
  #refusedSince: number | undefined;
  #notifiedAt = -Infinity;

  constructor(bus: Bus, tenant: string, signal: AbortSignal, notify: (message: string) => void) {
    super(bus, tenant, signal);
    this.#signal = signal;
    this.#notify = notify;
  }

  override async call<C extends CallContract>(
    contract: C,
    body: z.input<C["body"]>,
    timeoutMs?: number,
  ): Promise<ReplyOf<C>> {
    for (;;) {
      try {
        const reply = await super.call(contract, body, timeoutMs);
        if (STARTS_A_RUN.has(contract.path)) this.#refusedSince = undefined;
        return reply;
      } catch (error) {
        if (!(error instanceof Overloaded)) throw error;
        await this.#waitOut(error);
      }
    }
  }

  async #waitOut(refusal: Overloaded): Promise<void> {
    const now = Date.now();
    if (now - (this.#refusedSince ??= now) > PATIENCE_MS) throw refusal;
    if (now - this.#notifiedAt > NOTICE_MS) {
      this.#notifiedAt = now;
      this.#notify(`Waiting for room. ${refusal.message}`);
    }
    await sleep(refusal.retryAfterSeconds * 1_000, this.#signal);
  }
}
