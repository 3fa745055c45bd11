import { sleep } from "#runtime";
import { keyOf, type Collection } from "#store";
import type { Amounts } from "../money/amounts.ts";
import type { Policy } from "../policy/policy.ts";
import { RecentReads, RECENT_MS } from "./recent-reads.ts";

/** Each tenant's daily limits: the policy's, with the dollars that `budget set` has stored. */
export class Budgets {
  readonly #stored: Collection<{ microUsd: number }>;
  readonly #policy: Policy;
  readonly #recent = new RecentReads<Amounts>();

  constructor(stored: Collection<{ microUsd: number }>, policy: Policy) {
    this.#stored = stored;
    this.#policy = policy;
  }

  recentDay(tenant: string, now: number): Promise<Amounts> {
    return this.#recent.get(tenant, now, () => this.day(tenant));
  }

  async day(tenant: string): Promise<Amounts> {
    return { ...this.#policy.day(tenant), ...(await this.#stored.get(keyOf(tenant))) };
  }

  /** Once this returns, the limit binds every replica: none can still be using an earlier read. */
  async set(tenant: string, microUsd: number): Promise<void> {
    await this.#stored.replace(keyOf(tenant), { microUsd });
    await sleep(RECENT_MS);
  }
}
