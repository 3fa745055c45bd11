/**
 * Quantities by meter: `microUsd`, `tokens`, `modelCalls`, `ms`, and `tool:NAME` for a tool's calls.
 * As limits, a meter that is absent has none.
 */
export type Amounts = Readonly<Record<string, number>>;

export const toolMeter = (tool: string) => `tool:${tool}`;

export const ANY_TOOL = "*";

export const limitOf = (limits: Amounts, meter: string): number =>
  limits[meter] ??
  (meter.startsWith("tool:") ? limits[toolMeter(ANY_TOOL)] : undefined) ??
  Infinity;

export function sum(all: Iterable<Amounts>): Amounts {
  const total: Record<string, number> = {};
  for (const amounts of all) {
    for (const meter in amounts) total[meter] = (total[meter] ?? 0) + (amounts[meter] ?? 0);
  }
  return total;
}

export function less(total: Amounts, part: Amounts): Amounts {
  const rest: Record<string, number> = { ...total };
  for (const meter in part) rest[meter] = (rest[meter] ?? 0) - (part[meter] ?? 0);
  return rest;
}

/** What a run, a tenant's day or the installation's day has spent and holds. */
export interface Account {
  readonly spent: Amounts;
  readonly holds: readonly { readonly amounts: Amounts }[];
  /** The total of the holds, kept by an account that has too many to add up each time. */
  readonly held?: Amounts;
}

export const heldBy = ({ holds, held }: Account) =>
  held ?? sum(holds.map(({ amounts }) => amounts));

/** The first meter that `wanted` would take past its limit. */
export function overrun(limits: Amounts, used: Amounts, wanted: Amounts): string | undefined {
  return Object.keys(wanted).find((meter) => {
    const amount = wanted[meter] ?? 0;
    return amount > 0 && (used[meter] ?? 0) + amount > limitOf(limits, meter);
  });
}

export type Fit = { is: "fits" } | { is: "blocked" | "gone"; meter: string };

/** Calls in flight count, or parallel calls could overspend together. They may yet cost less. */
export function fit(account: Account, limits: Amounts, wanted: Amounts): Fit {
  const gone = overrun(limits, account.spent, wanted);
  if (gone) return { is: "gone", meter: gone };
  const blocked = overrun(limits, sum([account.spent, heldBy(account)]), wanted);
  return blocked ? { is: "blocked", meter: blocked } : { is: "fits" };
}

/** What a researcher must leave, so that the critic can check what was found. */
export interface Reserve {
  readonly share: number;
  /** The price of one small call of the judge. It is kept back up to half of the limit. */
  readonly microUsd?: number | undefined;
}

export function lessReserve(limits: Amounts, { share, microUsd = 0 }: Reserve): Amounts {
  const kept: Record<string, number> = { ...limits };
  for (const meter of share > 0 ? ["microUsd", "tokens", "modelCalls"] : []) {
    const limit = limits[meter];
    if (!limit) continue;
    const least = meter === "microUsd" ? Math.min(microUsd, limit / 2) : 0;
    kept[meter] = Math.max(1, limit - Math.ceil(Math.max(limit * share, least)));
  }
  return kept;
}

/** The largest size from `least` to `most` that is affordable, or `least` if none is. */
export function largest(least: number, most: number, affordable: (size: number) => boolean) {
  if (affordable(most)) return most;
  let [low, high] = [least, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (affordable(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
