import type { RunAddress } from "#contracts";
import { batchedByKey, messageOf } from "#runtime";
import type { WorkerRole } from "../run/run.ts";
import type { Ports } from "./parts.ts";

/**
 * How many of one tenant's jobs may wait on the bus unclaimed. The rest wait in MongoDB, so a
 * tenant's backlog is never what another tenant queues behind.
 */
const OFFERS_PER_TENANT = 32;

type Offer = (address: RunAddress) => Promise<unknown>;

/** Chooses which queued runs go on the bus. Each worker role has a line of its own. */
export class Offers {
  readonly #ports: Ports;
  readonly #lines: Record<WorkerRole, (tenant: string) => Promise<void>>;
  readonly #inHand = new Set<Promise<void>>();

  constructor(ports: Ports, offer: Offer) {
    const { store, clock } = ports;
    const lineOf = (worker: WorkerRole) =>
      batchedByKey<void, void>(async (tenant, callers) => {
        // Offered runs come first, so the queued ones that come back are those there is room for.
        const next = await store.runs.nextInLine(tenant, worker, clock.now(), OFFERS_PER_TENANT);
        const queued = next.filter(({ stage }) => stage === "queued");
        await Promise.all(queued.map(({ id: runId }) => offer({ tenant, runId })));
        return callers.map(() => undefined);
      }, clock);
    this.#ports = ports;
    this.#lines = { researcher: lineOf("researcher"), critic: lineOf("critic") };
  }

  /** Offers the tenant's oldest queued runs, in the background. The sweeper makes up for a failure. */
  offerNext(tenant: string, worker: WorkerRole): void {
    const offering = this.#lines
      [worker](tenant)
      .catch((error: unknown) =>
        this.#ports.log.warn({ tenant, reason: messageOf(error) }, "could not offer runs"),
      )
      .finally(() => this.#inHand.delete(offering));
    this.#inHand.add(offering);
  }

  async drain(): Promise<void> {
    await Promise.all(this.#inHand);
  }
}
