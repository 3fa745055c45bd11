import type { Clock } from "#runtime";
import type { Amounts } from "../money/amounts.ts";
import type { Policy } from "../policy/policy.ts";
import type { GatekeeperStore } from "./port.ts";
import { RecentReads, RECENT_MS } from "./recent-reads.ts";

/** Each tenant's daily limits: the policy's, with the dollars that `budget set` has stored. */
export class Budgets {
  readonly #stored: GatekeeperStore["budgets"];
  readonly #policy: Policy;
  readonly #clock: Clock;
  readonly #recent: RecentReads<Amounts>;

  constructor(stored: GatekeeperStore["budgets"], policy: Policy, clock: Clock) {
    this.#stored = stored;
    this.#policy = policy;
    this.#clock = clock;
    this.#recent = new RecentReads(clock);
  }

  recentDay(tenant: string): Promise<Amounts> {
    return this.#recent.get(tenant, () => this.day(tenant));
  }

  async day(tenant: string): Promise<Amounts> {
    const microUsd = await this.#stored.get(tenant);
    return { ...this.#policy.day(tenant), ...(microUsd !== undefined && { microUsd }) };
  }

  /** Once this returns, the limit binds every replica: none can still be using an earlier read. */
  async set(tenant: string, microUsd: number): Promise<void> {
    await this.#stored.set(tenant, microUsd);
    await this.#clock.sleep(RECENT_MS);
  }
}
