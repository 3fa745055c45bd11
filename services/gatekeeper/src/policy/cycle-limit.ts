/** No policy, history or approval takes a run past this. */
export const HARD_CYCLE_CAP = 500;

/** How many of a tenant's latest runs its limit is learned from, and how many it takes. */
export const LEARN_FROM_RUNS = 200;
const RUNS_TO_LEARN = 50;
const HEADROOM = 2.5;

/** `history` holds the cycles of the tenant's latest runs of the strategy. */
export function cycleLimit(usual: number, history: readonly number[], asked = Infinity): number {
  const sorted = history.toSorted((a, b) => a - b);
  const p95 = sorted[Math.ceil(0.95 * sorted.length) - 1] ?? 0;
  const learned = history.length < RUNS_TO_LEARN ? 0 : Math.ceil(HEADROOM * p95);
  return Math.min(Math.max(usual, learned), asked, HARD_CYCLE_CAP);
}
