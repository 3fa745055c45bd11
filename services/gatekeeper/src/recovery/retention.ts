import { keyOf } from "#store";
import type { Gatekeeper } from "../dispatch/parts.ts";
import type { Run } from "../run/run.ts";
import { addressOf } from "../dispatch/runs.ts";

const DAY_MS = 24 * 60 * 60 * 1_000;
const PAGE = 500;

/** Deletes finished runs, and empties their trails, once they are older than the policy allows. */
export async function applyRetention({
  rows,
  runs,
  ledgers,
  policy,
  now,
}: Gatekeeper): Promise<void> {
  if (!policy.hasRetention) return;

  async function eachOlder(
    tenant: string,
    days: number | undefined,
    filter: object,
    apply: (run: Pick<Run, "tenant" | "id" | "parent">) => Promise<unknown>,
  ) {
    if (days === undefined) return;
    const cutoff = now() - days * DAY_MS;
    // The index is on the time of acceptance, which is never after the finish.
    const before = { acceptedAt: { $lt: cutoff }, finishedAt: { $lt: cutoff } };
    const old = { ...filter, ...before, tenant, stage: "finished" };
    for (let full = true; full;) {
      const page = await rows.find(old, { fields: ["tenant", "id", "parent"], limit: PAGE });
      await Promise.all(page.map(apply));
      full = page.length === PAGE;
    }
  }

  const tenants = await rows.aggregate<{ _id: string }>([
    { $sort: { tenant: 1 } },
    { $group: { _id: "$tenant" } },
  ]);
  for (const { _id: tenant } of tenants) {
    const { runDays, traceDays } = policy.retention(tenant);
    await eachOlder(tenant, runDays, {}, async ({ id, parent }) => {
      if (parent) await ledgers.removePool(tenant, parent.pool);
      await rows.remove(keyOf(tenant, id));
    });
    await eachOlder(tenant, traceDays, { "trail.0": { $exists: true } }, (run) =>
      runs.change(addressOf(run), (current) => ({ ...current, trail: [] })),
    );
  }
}
