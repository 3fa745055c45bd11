import { Buckets, Overloaded, plural } from "#runtime";
import type { Policy } from "../policy/policy.ts";

/** While requests arrive, a count is renewed in the background once it is this old. */
const RECOUNT_MS = 1_000;
/** Nobody is refused on an older count, since runs may have left. */
const REFUSAL_MS = 100;
/** A count is kept at least this many times as long as it took, so a long queue is counted less. */
const REST = 20;
/** A count that met an outage says nothing of how long the next will take. */
const LONGEST_REST_MS = 10_000;
const RETRY_AFTER_SECONDS = 5;

/** Runs by tenant, and in all. */
class Tally {
  readonly byTenant = new Map<string, number>();
  total = 0;

  of(tenant: string): number {
    return this.byTenant.get(tenant) ?? 0;
  }

  add(tenant: string, runs: number): void {
    const sum = this.of(tenant) + runs;
    if (sum === 0) this.byTenant.delete(tenant);
    else this.byTenant.set(tenant, sum);
    this.total += runs;
  }

  addAll(counts: Iterable<readonly [string, number]>): this {
    for (const [tenant, runs] of counts) this.add(tenant, runs);
    return this;
  }
}

const NOBODY = new Tally();

/** Room for one request. Its holder says once whether a run was made of it. */
export type Place = (used: boolean) => void;

export interface QueueParts {
  readonly policy: Pick<Policy, "queue" | "waitingRuns">;
  /** The stored runs that no worker has taken, by tenant. */
  readonly count: () => Promise<Iterable<readonly [string, number]>>;
  readonly onError: (error: unknown) => void;
  /** In milliseconds, from a clock that never goes back. */
  readonly now: () => number;
}

/**
 * Decides whether there is room for a new run, from the last count and what this replica has let in
 * since. One replica never passes a limit. Several can, by what the others let in between counts.
 */
export class QueueLimits {
  readonly #parts: QueueParts;
  readonly #rates = new Buckets();
  /** Places whose runs may not be stored yet, so that a count may miss them. */
  readonly #entering = new Tally();
  #waiting = new Tally();
  /** What the count under way may miss. */
  #uncounted: Tally | undefined;
  /** What the last count may have missed, and so may also have been counted twice. */
  #inDoubt = NOBODY;
  #counting: Promise<void> | undefined;
  #counted: { at: number; tookMs: number } | undefined;

  constructor(parts: QueueParts) {
    this.#parts = parts;
  }

  async enter(tenant: string): Promise<Place | Overloaded> {
    const { policy, now, onError } = this.#parts;
    const { waitingRuns, requestsPerMinute } = policy.queue(tenant);
    if (!this.#counted || (this.#fullFor(tenant, waitingRuns) && this.#isOlderThan(REFUSAL_MS)))
      await this.#recount();
    else if (!this.#counting && this.#isOlderThan(RECOUNT_MS)) this.#recount().catch(onError);

    if (this.#fullFor(tenant, waitingRuns) && !this.#fullFor(tenant, waitingRuns, this.#inDoubt))
      await this.#recount();

    const full = this.#fullFor(tenant, waitingRuns);
    if (full) return refusal(`The queue is full: ${full}`, "queue", RETRY_AFTER_SECONDS);
    const wait = requestsPerMinute ? this.#rates.take(tenant, requestsPerMinute, now()) : 0;
    if (requestsPerMinute && wait > 0) {
      const rate = `Tenant ${tenant} may start ${plural(requestsPerMinute, "run")} a minute`;
      return refusal(rate, "rate", wait);
    }

    this.#entering.add(tenant, 1);
    this.#note(tenant, 1);
    return (used) => {
      this.#entering.add(tenant, -1);
      if (used) return;
      this.#note(tenant, -1);
      this.#rates.giveBack(tenant);
    };
  }

  #note(tenant: string, runs: number): void {
    this.#waiting.add(tenant, runs);
    this.#uncounted?.add(tenant, runs);
  }

  #fullFor(tenant: string, most: number, less = NOBODY): string | undefined {
    if (this.#waiting.of(tenant) - less.of(tenant) >= most)
      return `tenant ${tenant} may have ${plural(most, "run")} waiting`;
    const { waitingRuns } = this.#parts.policy;
    if (this.#waiting.total - less.total < waitingRuns) return undefined;
    return `the installation may have ${plural(waitingRuns, "run")} waiting`;
  }

  #isOlderThan(ms: number): boolean {
    const { at = -Infinity, tookMs = 0 } = this.#counted ?? {};
    return this.#parts.now() - at > Math.max(ms, Math.min(REST * tookMs, LONGEST_REST_MS));
  }

  #recount(): Promise<void> {
    return (this.#counting ??= this.#count().finally(() => {
      this.#counting = this.#uncounted = undefined;
    }));
  }

  async #count(): Promise<void> {
    const { count, now } = this.#parts;
    const startedAt = now();
    const uncounted = (this.#uncounted = new Tally().addAll(this.#entering.byTenant));
    const stored = await count();
    this.#waiting = new Tally().addAll(stored).addAll(uncounted.byTenant);
    this.#inDoubt = uncounted;
    this.#counted = { at: now(), tookMs: now() - startedAt };
  }
}

const refusal = (cause: string, limit: Overloaded["limit"], retryAfterSeconds: number) =>
  new Overloaded(
    `${cause}. The request was not accepted. Send it again in ${plural(retryAfterSeconds, "second")}.`,
    { limit, retryAfterSeconds },
  );
