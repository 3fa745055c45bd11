import type { Bus } from "#bus";
import { CompareClaims, MAX_COMPARED, type Verdict } from "#contracts";
import { CotejoError } from "#runtime";

const PATIENCE_MS = 2_500;

/** The critic's verdict on each claim, given its text. With no critic at hand, none is checked. */
export async function compare(
  bus: Bus,
  tenant: string,
  pairs: readonly { claim: string; text: string }[],
): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  try {
    for (let at = 0; at < pairs.length; at += MAX_COMPARED) {
      const some = { pairs: pairs.slice(at, at + MAX_COMPARED) };
      const { rulings } = await bus.call(CompareClaims, tenant, some, PATIENCE_MS);
      verdicts.push(...rulings.map(({ verdict }) => verdict));
    }
  } catch (error) {
    if (!(error instanceof CotejoError)) throw error;
  }
  return pairs.map((_, at) => verdicts[at] ?? "not_checked");
}
