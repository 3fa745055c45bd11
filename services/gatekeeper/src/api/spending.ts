import { ListBreakers, type BreakerState } from "#contracts";
import type { Stop } from "#runtime";
import { keysOf } from "#store";
import { stateOf, type Breaker } from "../breakers/breaker.ts";
import { nameOf } from "../store/shared-breakers.ts";
import type { Gatekeeper } from "../dispatch/parts.ts";
import { INSTALLATION } from "../store/shared-ledgers.ts";

const MAX_LISTED = 200;

async function breakersOf(
  { breakerRows, now }: Gatekeeper,
  owner: string,
): Promise<BreakerState[]> {
  const rows = await breakerRows.aggregate<Breaker & { _id: string }>([
    { $match: keysOf(owner) },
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
