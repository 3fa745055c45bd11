import { keyOf, Versioned, type Collection, type Store } from "#store";
import { charge, EMPTY_LEDGER, hold, type Ledger, type LedgerHold } from "../money/ledger.ts";
import type { Amounts, Fit } from "../money/amounts.ts";
import type { LedgerRef } from "../run/run.ts";

/** Not a valid tenant name, so it cannot clash with one. */
export const INSTALLATION = "*";

const HAS_HOLDS = { "holds.0": { $exists: true } };

type Stored = Ledger & { readonly owner: string; readonly day: string };
type LedgerRows = Collection<Stored & { version: number }>;

export const openLedgerRows = (store: Store): Promise<LedgerRows> =>
  store.collection({
    name: "gatekeeper_ledgers",
    // Only ledgers with holds are indexed, which is all that the sweeper looks for.
    indexes: [{ key: { day: 1 }, partialFilterExpression: HAS_HOLDS }],
  });

/**
 * The ledgers that every gatekeeper shares. An owner is a tenant or the installation, and a tenant's
 * pool is kept as if it were a day.
 */
export class SharedLedgers {
  readonly #rows: LedgerRows;
  readonly #ledgers: Versioned<Stored>;

  constructor(rows: LedgerRows) {
    this.#rows = rows;
    this.#ledgers = new Versioned<Stored>(rows);
  }

  async read(owner: string, day: string): Promise<Ledger> {
    return (await this.#ledgers.read(keyOf(owner, day))) ?? EMPTY_LEDGER;
  }

  async peek(owner: string, day: string): Promise<Ledger> {
    return (await this.#ledgers.peek(keyOf(owner, day))) ?? EMPTY_LEDGER;
  }

  hold(owner: string, day: string, limits: Amounts, wanted: LedgerHold): Promise<Fit> {
    return this.#ledgers.update(keyOf(owner, day), (ledger = { ...EMPTY_LEDGER, owner, day }) =>
      hold(ledger, limits, wanted),
    );
  }

  /** Charges every ledger that has the hold. Charging nothing releases it. */
  async charge(tenant: string, { holdId, day, pool }: LedgerRef, amounts: Amounts): Promise<void> {
    const keys = [keyOf(tenant, day), keyOf(INSTALLATION, day)];
    await Promise.all(
      (pool ? [...keys, keyOf(tenant, pool)] : keys).map((key) =>
        this.#ledgers.update(key, (ledger) => [
          ledger && charge(ledger, holdId, amounts),
          undefined,
        ]),
      ),
    );
  }

  async removePool(tenant: string, pool: string): Promise<void> {
    await this.#rows.remove(keyOf(tenant, pool));
    this.#ledgers.forget(keyOf(tenant, pool));
  }

  /** Holds that were taken before a time, each once, with where it is held. */
  async holdsBefore(time: number): Promise<(LedgerHold & LedgerRef)[]> {
    const ledgers = await this.#rows.find({ ...HAS_HOLDS, day: { $gt: "" } });
    const holds = ledgers.flatMap(({ holds, day }) =>
      holds.map((held) => ({ ...held, day, ...held.pooled })),
    );
    return [...new Map(holds.filter(({ at }) => at < time).map((h) => [h.holdId, h])).values()];
  }
}
