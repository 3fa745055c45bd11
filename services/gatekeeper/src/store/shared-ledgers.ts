import type { Logger } from "pino";
import { messageOf, type Clock, type Random } from "#runtime";
import { keyOf, Versioned } from "#store";
import type { Amounts, Fit } from "../money/amounts.ts";
import {
  blockFor,
  closeBlock,
  dropBlock,
  lend,
  needsBlock,
  openBlock,
  repay,
  type LoanRequest,
} from "../money/blocks.ts";
import {
  charge,
  EMPTY_LEDGER,
  hold,
  INSTALLATION,
  type Ledger,
  type LedgerHold,
  type LedgerRef,
  type Loan,
} from "../money/ledger.ts";
import type { GatekeeperStore, StoredLedger } from "./port.ts";

export interface DayLimits {
  readonly tenant: Amounts;
  readonly installation: Amounts;
  /** The part of the installation's that blocks may come from. */
  readonly lendable: Amounts;
}

interface Surroundings {
  readonly clock: Clock;
  readonly random: Random;
  readonly log: Logger;
}

/** The ledgers that every gatekeeper shares. Their rules are in ../money. */
export class SharedLedgers {
  readonly #stored: GatekeeperStore["ledgers"];
  readonly #ledgers: Versioned<StoredLedger>;
  readonly #ports: Surroundings;
  /** The tenants for which this replica is fetching a block. */
  readonly #borrowing = new Map<string, Promise<void>>();

  constructor(stored: GatekeeperStore["ledgers"], ports: Surroundings) {
    this.#stored = stored;
    this.#ledgers = new Versioned(stored.rows, ports);
    this.#ports = ports;
  }

  async read(owner: string, day: string): Promise<Ledger> {
    return (await this.#ledgers.read(keyOf(owner, day))) ?? EMPTY_LEDGER;
  }

  async peek(owner: string, day: string): Promise<Ledger> {
    return (await this.#ledgers.peek(keyOf(owner, day))) ?? EMPTY_LEDGER;
  }

  hold(owner: string, day: string, limits: Amounts, wanted: LedgerHold): Promise<Fit> {
    return this.#change(owner, day, (ledger) => hold(ledger, limits, wanted));
  }

  /** Holds a lease in its tenant's day, and in the installation's unless a block covers it. */
  async holdInDay(day: string, limits: DayLimits, wanted: LedgerHold) {
    const { tenant, amounts } = wanted;
    const exactly = () => this.hold(INSTALLATION, day, limits.installation, wanted);
    // With no block in sight, the two holds share a round of writes.
    const exact = blockFor(await this.peek(tenant, day), amounts) ? undefined : exactly();
    const own = this.#change(tenant, day, (before) => {
      const blockId = exact ? undefined : blockFor(before, amounts)?.blockId;
      const [ledger, fit] = hold(before, limits.tenant, { ...wanted, blockId });
      return [ledger, { ledger, fit, inBlock: fit.is === "fits" && blockId !== undefined }];
    });
    const [{ ledger, fit, inBlock }, early] = await Promise.all([own, exact]);
    if (needsBlock(ledger, amounts, wanted.at)) this.#borrow(ledger, limits.lendable, amounts);
    return { tenant: fit, installation: inBlock ? fit : (early ?? (await exactly())), inBlock };
  }

  /** Charges every ledger that has the hold. Charging nothing releases it. */
  async charge(
    tenant: string,
    { holdId, day, pool, total, inBlock }: LedgerRef,
    amounts: Amounts,
  ): Promise<void> {
    const charging = (ledger: StoredLedger) => charge(ledger, holdId, amounts);
    await Promise.all([
      ...[day, pool, total].map(async (period) => period && this.#amend(tenant, period, charging)),
      inBlock || this.#amend(INSTALLATION, day, charging),
    ]);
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

  /** Takes back the blocks that were lent before a time. Each step is safe to repeat. */
  async recallBlocksBefore(time: number): Promise<void> {
    const recalls = (await this.#stored.withLoans()).flatMap(({ day, loans = [] }) =>
      loans.filter(({ at }) => at < time).map((loan) => this.#recall(day, loan)),
    );
    await Promise.all(recalls);
  }

  async drain(): Promise<void> {
    await Promise.all(this.#borrowing.values());
  }

  async #recall(day: string, loan: Loan): Promise<void> {
    const { tenant, blockId } = loan;
    const use = await this.#ledgers.update(keyOf(tenant, day), (own) => closeBlock(own, loan));
    await this.#amend(INSTALLATION, day, (ledger) => repay(ledger, blockId, use));
    if (!use.held) await this.#amend(tenant, day, (ledger) => dropBlock(ledger, blockId));
  }

  /** In the background, since exact holds do until the block is there. `ledger` is journaled. */
  #borrow(ledger: StoredLedger, limits: Amounts, lease: Amounts): void {
    const { owner: tenant, day, mark, fence = 0, held } = ledger;
    if (mark === undefined || this.#borrowing.has(tenant)) return;
    const { clock, random, log } = this.#ports;
    const asked = { blockId: random.id(), tenant, mark, fence, at: clock.now(), held, lease };
    const borrowing = this.#fetchBlock(day, limits, asked)
      .catch((error: unknown) => log.warn({ reason: messageOf(error) }, "could not fetch a block"))
      .finally(() => this.#borrowing.delete(tenant));
    this.#borrowing.set(tenant, borrowing);
  }

  async #fetchBlock(day: string, limits: Amounts, asked: LoanRequest): Promise<void> {
    const lending = <L extends Ledger>(ledger: L) => lend(ledger, limits, asked);
    // Near the limit every lease comes here, and must not cost a write.
    const [, likely] = lending(await this.peek(INSTALLATION, day));
    const loan = likely && (await this.#change(INSTALLATION, day, lending));
    if (!loan) return;
    const opened = await this.#ledgers.update(keyOf(loan.tenant, day), (ledger) =>
      ledger ? openBlock(ledger, loan) : [ledger, false],
    );
    if (!opened)
      await this.#amend(INSTALLATION, day, (ledger) => repay(ledger, loan.blockId, { spent: {} }));
  }

  /** Makes the ledger if there is none. */
  #change<Answer>(
    owner: string,
    day: string,
    change: (ledger: StoredLedger) => readonly [StoredLedger, Answer],
  ): Promise<Answer> {
    return this.#ledgers.update(keyOf(owner, day), (ledger = { ...EMPTY_LEDGER, owner, day }) =>
      change(ledger),
    );
  }

  /** Leaves a ledger that was erased as it is. */
  #amend(owner: string, day: string, change: (ledger: StoredLedger) => StoredLedger) {
    return this.#ledgers.update(keyOf(owner, day), (ledger) => [
      ledger && change(ledger),
      undefined,
    ]);
  }
}
