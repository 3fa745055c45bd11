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
  /** A block covers it, and so the installation's ledger has no hold of its own for it. */
  readonly inBlock?: boolean | undefined;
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
  /** Only in a tenant's day. */
  readonly blockId?: string | undefined;
}

/** A part of the installation's budget in a tenant's day, and what its leases have made of it. */
export interface Block {
  readonly blockId: string;
  readonly amounts: Amounts;
  readonly at: number;
  readonly spent: Amounts;
  readonly held: Amounts;
  readonly closed?: boolean;
}

/** The installation's record of a block, with the `mark` and the `fence` of the ledger that asked. */
export interface Loan extends Pick<Block, "blockId" | "amounts" | "at"> {
  readonly tenant: string;
  readonly mark: string;
  readonly fence: number;
}

/** One UTC day of one tenant or of the whole installation, or what some runs spend together. */
export interface Ledger {
  readonly spent: Amounts;
  readonly held: Amounts;
  readonly holds: readonly LedgerHold[];
  /** Its first hold's id, which tells it from a ledger of the same name that was erased. */
  readonly mark?: string;
  /** In a tenant's day. Their rules are in blocks.ts. */
  readonly blocks?: readonly Block[] | undefined;
  /** Grows when a loan is given up before its block was opened, so that it cannot open late. */
  readonly fence?: number;
  /** In the installation's day. They count in `held`. */
  readonly loans?: readonly Loan[];
}

export const EMPTY_LEDGER: Ledger = { spent: {}, held: {}, holds: [] };

export const dayOf = (now: number) => new Date(now).toISOString().slice(0, 10);

/** A hold counts in its block just as it does in the ledger. */
function counted<L extends Ledger>(
  ledger: L,
  { blockId }: LedgerHold,
  change: (account: Pick<Ledger, "spent" | "held">) => Pick<Ledger, "spent" | "held">,
): L {
  const inBlock = blockId !== undefined && {
    blocks: ledger.blocks?.map((one) =>
      one.blockId === blockId ? { ...one, ...change(one) } : one,
    ),
  };
  return { ...ledger, ...change(ledger), ...inBlock };
}

export function hold<L extends Ledger>(ledger: L, limits: Amounts, wanted: LedgerHold): [L, Fit] {
  const verdict = fit(ledger, limits, wanted.amounts);
  if (verdict.is !== "fits") return [ledger, verdict];
  const next = { ...ledger, mark: ledger.mark ?? wanted.holdId, holds: [...ledger.holds, wanted] };
  return [
    counted(next, wanted, ({ spent, held }) => ({ spent, held: sum([held, wanted.amounts]) })),
    verdict,
  ];
}

/** Turns a hold into a charge. A hold that is gone has been charged already. */
export function charge<L extends Ledger>(ledger: L, holdId: string, amounts: Amounts): L {
  const index = ledger.holds.findIndex((held) => held.holdId === holdId);
  const closed = ledger.holds[index];
  if (!closed) return ledger;
  return counted({ ...ledger, holds: ledger.holds.toSpliced(index, 1) }, closed, (account) => ({
    spent: sum([account.spent, amounts]),
    held: less(account.held, closed.amounts),
  }));
}
