import type { RunAddress } from "#contracts";
import type { Gatekeeper } from "../dispatch/runs.ts";
import type { Run } from "../kinds/table.ts";

const DAY_MS = 24 * 60 * 60 * 1_000;
const PAGE = 500;

/** The days' ledgers go on counting what it spent. */
export async function removeRun(
  { store, ledgers }: Gatekeeper,
  address: RunAddress,
  { kind, parent, total }: Pick<Run, "kind" | "parent" | "total">,
) {
  const { tenant } = address;
  const pool = kind === "batch" ? total?.ledger : parent?.pool;
  if (pool) await ledgers.removePool(tenant, pool);
  if (kind === "batch") await store.batchParts.remove(address);
  await store.resultPages.remove(address);
  await store.runs.remove(address);
}

/** Deletes finished runs, and empties their trails, once they are older than the policy allows. */
export async function applyRetention(gatekeeper: Gatekeeper) {
  const { store, runs, policy, clock } = gatekeeper;
  if (!policy.hasRetention) return;

  async function eachOlder(
    tenant: string,
    days: number | undefined,
    withTrail: boolean,
    apply: (address: RunAddress, run: Pick<Run, "kind" | "parent" | "total">) => Promise<unknown>,
  ) {
    if (days === undefined) return;
    const cutoff = clock.now() - days * DAY_MS;
    for (let full = true; full;) {
      const page = await store.runs.finishedBefore(tenant, cutoff, { withTrail, limit: PAGE });
      await Promise.all(page.map((run) => apply({ tenant, runId: run.id }, run)));
      full = page.length === PAGE;
    }
  }

  for (const tenant of await store.runs.tenants()) {
    const { runDays, traceDays } = policy.retention(tenant);
    await eachOlder(tenant, runDays, false, (address, run) => removeRun(gatekeeper, address, run));
    await eachOlder(tenant, traceDays, true, (run) => runs.send(run, { type: "forgetTrail" }));
  }
}
