import { fit, less, sum, type Amounts, type Fit } from "./amounts.ts";

/** The owner of what binds all tenants. It is not a valid tenant name, so it cannot clash with one. */
export const INSTALLATION = "*";

/** Where a lease is held in the day's ledgers. A free call that they do not limit has none. */
export interface LedgerRef {
  readonly holdId: string;
  readonly day: string;
  /** For a child run, the ledger that it shares with the children beside it. */
  readonly pool?: string | undefined;
  /** For a run in a batch, the ledger of the batch's budget. */
  readonly total?: string | undefined;
}

export interface LedgerHold {
  /** Minted by the gatekeeper for each request, so that a repeated request cannot free it. */
  readonly holdId: string;
  readonly tenant: string;
  readonly runId: string;
  readonly leaseId: string;
  readonly amounts: Amounts;
  readonly at: number;
  /** Only for a lease that is also held in a ledger that does not end with the day. */
  readonly pooled?: Omit<LedgerRef, "holdId"> | undefined;
}

/** One UTC day of one tenant or of the whole installation, or what some runs spend together. */
export interface Ledger {
  readonly spent: Amounts;
  readonly held: Amounts;
  readonly holds: readonly LedgerHold[];
}

export const EMPTY_LEDGER: Ledger = { spent: {}, held: {}, holds: [] };

export const dayOf = (now: number) => new Date(now).toISOString().slice(0, 10);

export function hold<L extends Ledger>(ledger: L, limits: Amounts, wanted: LedgerHold): [L, Fit] {
  const verdict = fit(ledger, limits, wanted.amounts);
  if (verdict.is !== "fits") return [ledger, verdict];
  return [
    { ...ledger, held: sum([ledger.held, wanted.amounts]), holds: [...ledger.holds, wanted] },
    verdict,
  ];
}

/** Turns a hold into a charge. A hold that is gone has been charged already. */
export function charge<L extends Ledger>(ledger: L, holdId: string, amounts: Amounts): L {
  const index = ledger.holds.findIndex((held) => held.holdId === holdId);
  const closed = ledger.holds[index];
  if (!closed) return ledger;
  const held = less(ledger.held, closed.amounts);
  return {
    ...ledger,
    spent: sum([ledger.spent, amounts]),
    held,
    holds: ledger.holds.toSpliced(index, 1),
  };
}
