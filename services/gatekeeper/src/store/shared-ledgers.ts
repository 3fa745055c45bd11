import type { Clock, Random } from "#runtime";
import { keyOf, Versioned } from "#store";
import type { Amounts, Fit } from "../money/amounts.ts";
import {
  charge,
  EMPTY_LEDGER,
  hold,
  INSTALLATION,
  type Ledger,
  type LedgerHold,
  type LedgerRef,
} from "../money/ledger.ts";
import type { GatekeeperStore, StoredLedger } from "./port.ts";

/** The ledgers that every gatekeeper shares. Their rules are in ../money/ledger.ts. */
export class SharedLedgers {
  readonly #stored: GatekeeperStore["ledgers"];
  readonly #ledgers: Versioned<StoredLedger>;

  constructor(stored: GatekeeperStore["ledgers"], ports: { clock: Clock; random: Random }) {
    this.#stored = stored;
    this.#ledgers = new Versioned(stored.rows, ports);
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
  async charge(
    tenant: string,
    { holdId, day, pool, total }: LedgerRef,
    amounts: Amounts,
  ): Promise<void> {
    const own = [day, pool, total].flatMap((period) => (period ? [keyOf(tenant, period)] : []));
    await Promise.all(
      [...own, keyOf(INSTALLATION, day)].map((key) =>
        this.#ledgers.update(key, (ledger) => [
          ledger && charge(ledger, holdId, amounts),
          undefined,
        ]),
      ),
    );
  }

  async removePool(tenant: string, pool: string): Promise<void> {
    await this.#stored.remove(tenant, pool);
    this.#ledgers.forget(keyOf(tenant, pool));
  }

  /** Holds that were taken before a time, each once, with where it is held. */
  async holdsBefore(time: number): Promise<(LedgerHold & LedgerRef)[]> {
    const ledgers = await this.#stored.withHolds();
    const holds = ledgers.flatMap(({ holds, day }) =>
      holds.map((held) => ({ ...held, day, ...held.pooled })),
    );
    return [...new Map(holds.filter(({ at }) => at < time).map((h) => [h.holdId, h])).values()];
  }
}
