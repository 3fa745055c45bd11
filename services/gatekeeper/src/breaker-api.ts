import { ListBreakers, type BreakerState } from "#contracts";
import type { Stop } from "#runtime";
import { keyOf } from "#store";
import { stateOf, type Breaker } from "./breaker.ts";
import { nameOf } from "./breakers.ts";
import type { Gatekeeper } from "./gatekeeper.ts";
import { INSTALLATION } from "./ledgers.ts";

const MAX_LISTED = 200;

export async function breakersOf(
  { breakerRows, now }: Gatekeeper,
  owner: string,
): Promise<BreakerState[]> {
  // Every key of the owner's lies between these, since ";" follows ":".
  const own = { _id: { $gte: keyOf(owner, ""), $lt: `${owner};` } };
  const rows = await breakerRows.aggregate<Breaker & { _id: string }>([
    { $match: own },
    { $limit: MAX_LISTED },
  ]);
  return rows.map(({ _id: circuit, ...breaker }) => {
    const state = stateOf(breaker, now());
    return {
      name: nameOf(circuit),
      shared: owner === INSTALLATION,
      state,
      failures: breaker.failures,
      until: state === "open" ? new Date(breaker.openUntil ?? 0).toISOString() : undefined,
    };
  });
}

export const serveBreakers = (gatekeeper: Gatekeeper): Stop =>
  gatekeeper.worker.bus.serve(ListBreakers, async (_, tenant) => {
    const all = await Promise.all(
      [INSTALLATION, tenant].map((owner) => breakersOf(gatekeeper, owner)),
    );
    return { breakers: all.flat() };
  });
