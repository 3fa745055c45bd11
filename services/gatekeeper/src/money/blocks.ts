// The installation lends a busy tenant a block of its day's budget, so that the tenant's leases need
// not all pass through one ledger. The installation holds the whole block from before the tenant
// has it until after the tenant has closed it, and so is never promised more than its limit.
import { fit, less, sum, type Amounts } from "./amounts.ts";
import type { Block, Ledger, Loan } from "./ledger.ts";

/** With fewer calls in flight, a tenant is no burden on the installation's ledger. */
const BUSY_HOLDS = 4;
/** A block is this many times what its tenant holds, and is not worth having for fewer leases. */
const BLOCK_FACTOR = 4;
/** Blocks shrink with what is free, and so near the limit every hold is exact. */
const SHARE_OF_FREE = 1 / 32;
/** A limit on time or on a tool gets no share, so the calls that it binds are held one by one. */
const LENT_METERS = new Set(["microUsd", "tokens", "modelCalls"]);
/** The next block is fetched at this age, so that most are empty when the sweeper closes them. */
const RENEW_MS = 3_000;

const mapAmounts = (amounts: Amounts, change: (amount: number, meter: string) => number): Amounts =>
  Object.fromEntries(Object.entries(amounts).map(([meter, n]) => [meter, change(n, meter)]));

const hasRoom = ({ amounts, spent, held }: Omit<Block, "blockId" | "at">, wanted: Amounts) =>
  fit({ spent, held, holds: [] }, amounts, wanted).is === "fits";

/** The newest that can take a hold, so that the older ones run empty. */
export const blockFor = ({ blocks }: Ledger, wanted: Amounts) =>
  blocks?.findLast((block) => !block.closed && hasRoom(block, wanted));

export function needsBlock(tenant: Ledger, lease: Amounts, now: number): boolean {
  if (tenant.holds.length < BUSY_HOLDS) return false;
  const block = blockFor(tenant, lease);
  return !block || now - block.at > RENEW_MS;
}

export interface LoanRequest extends Omit<Loan, "amounts"> {
  /** What the tenant holds, and one of its leases. */
  readonly held: Amounts;
  readonly lease: Amounts;
}

/** The first step, in the installation's ledger. */
export function lend<L extends Ledger>(
  installation: L,
  limits: Amounts,
  { held, lease, ...asked }: LoanRequest,
): [L, Loan | undefined] {
  const free = less(limits, sum([installation.spent, installation.held]));
  const amounts = mapAmounts(limits, (_, meter) => {
    const size = Math.min(SHARE_OF_FREE * (free[meter] ?? 0), BLOCK_FACTOR * (held[meter] ?? 0));
    return LENT_METERS.has(meter) ? Math.max(0, Math.floor(size)) : 0;
  });
  const least = mapAmounts(lease, (amount) => BLOCK_FACTOR * amount);
  if (!hasRoom({ amounts, spent: {}, held: {} }, least)) return [installation, undefined];
  const loan = { ...asked, amounts };
  const loans = [...(installation.loans ?? []), loan];
  return [{ ...installation, held: sum([installation.held, amounts]), loans }, loan];
}

/** The second step. False if the sweeper may have given the loan up, or the tenant was erased. */
export function openBlock<L extends Ledger>(tenant: L, loan: Loan): [L, boolean] {
  const { blockId, amounts, at, mark, fence } = loan;
  if (tenant.mark !== mark || (tenant.fence ?? 0) !== fence) return [tenant, false];
  const block = { blockId, amounts, at, spent: {}, held: {} };
  return [{ ...tenant, blocks: [...(tenant.blocks ?? []), block] }, true];
}

/** What a closed block has cost, and unless it is empty, what its calls in flight still hold. */
export interface BlockUse {
  readonly spent: Amounts;
  readonly held?: Amounts | undefined;
}

/** From here on, the block takes no hold. If it has not been opened yet, it never will be. */
export function closeBlock<L extends Ledger>(
  tenant: L | undefined,
  { blockId, amounts, mark, fence }: Loan,
): [L | undefined, BlockUse] {
  // The tenant was erased, and nobody can say how much of the block it had used.
  if (!tenant || tenant.mark !== mark) return [tenant, { spent: amounts }];
  const { blocks = [], holds } = tenant;
  const block = blocks.find((one) => one.blockId === blockId);
  if (!block)
    return [(tenant.fence ?? 0) > fence ? tenant : { ...tenant, fence: fence + 1 }, { spent: {} }];
  const inUse = holds.some((held) => held.blockId === blockId);
  const closed = blocks.map((one) => (one === block ? { ...one, closed: true } : one));
  return [
    block.closed ? tenant : { ...tenant, blocks: closed },
    { spent: block.spent, held: inUse ? block.held : undefined },
  ];
}

/** Charges an empty block, once. Of one with calls in flight, it frees what they cannot cost. */
export function repay<L extends Ledger>(installation: L, blockId: string, use: BlockUse): L {
  const { loans = [] } = installation;
  const loan = loans.find((one) => one.blockId === blockId);
  if (!loan) return installation;
  const held = less(installation.held, loan.amounts);
  const others = loans.filter((one) => one !== loan);
  if (!use.held)
    return { ...installation, held, loans: others, spent: sum([installation.spent, use.spent]) };
  const most = sum([use.spent, use.held]);
  const amounts = mapAmounts(loan.amounts, (lent, meter) => Math.min(lent, most[meter] ?? 0));
  if (Object.keys(amounts).every((meter) => amounts[meter] === loan.amounts[meter]))
    return installation;
  return { ...installation, held: sum([held, amounts]), loans: [...others, { ...loan, amounts }] };
}

/** Only once the installation has been charged, since a block that is not found counts as unused. */
export function dropBlock<L extends Ledger>(tenant: L, blockId: string): L {
  const blocks = tenant.blocks?.filter((one) => one.blockId !== blockId);
  return blocks?.length === tenant.blocks?.length ? tenant : { ...tenant, blocks };
}
