import type { RunAddress } from "#contracts";
import { allSettled } from "#runtime";
import type { Gatekeeper } from "../dispatch/runs.ts";
import type { Run } from "../kinds/table.ts";
import { PART_WAITS_MS } from "../store/batch-rows.ts";

const DAY_MS = 24 * 60 * 60 * 1_000;
const PAGE = 500;
const DEAD_LETTER_DAYS = 30;

export const expiryOfLetter = ({ policy, clock }: Gatekeeper, tenant: string) =>
  clock.now() + (policy.retention(tenant).deadLetterDays ?? DEAD_LETTER_DAYS) * DAY_MS;

/** `apply` must take each item out of what `find` gives. */
async function eachFound<T>(find: () => Promise<T[]>, apply: (item: T) => Promise<unknown>) {
  for (let full = true; full;) {
    const page = await find();
    await Promise.all(page.map(apply));
    full = page.length === PAGE;
  }
}

/** Deletes what has had its time. */
export async function applyRetention(gatekeeper: Gatekeeper): Promise<void> {
  await allSettled([expireLetters, removeUnusedParts, expireRuns].map((task) => task(gatekeeper)));
}

function expireLetters(gatekeeper: Gatekeeper) {
  const { letters } = gatekeeper.store;
  return eachFound(
    () => letters.due(gatekeeper.clock.now(), PAGE),
    ({ tenant, id, expiresAt }) =>
      expiresAt === undefined
        ? letters.setExpiry(tenant, id, expiryOfLetter(gatekeeper, tenant))
        : letters.remove(tenant, id),
  );
}

/** Parts are stored before their batch is, which may then be refused or never sent. */
function removeUnusedParts({ store: { batchParts }, runs, clock }: Gatekeeper) {
  return eachFound(
    () => batchParts.looseBefore(clock.now() - 2 * PART_WAITS_MS, PAGE),
    async (part) => {
      const run = await runs.read(part);
      const isUsed = run?.kind === "batch" && run.parts.some(({ hash }) => hash === part.hash);
      return isUsed ? batchParts.keep(part) : batchParts.removeLoose(part);
    },
  );
}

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
async function expireRuns(gatekeeper: Gatekeeper) {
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
    await eachFound(
      () => store.runs.finishedBefore(tenant, cutoff, { withTrail, limit: PAGE }),
      (run) => apply({ tenant, runId: run.id }, run),
    );
  }

  for (const tenant of await store.runs.tenants()) {
    const { runDays, traceDays } = policy.retention(tenant);
    await eachOlder(tenant, runDays, false, (address, run) => removeRun(gatekeeper, address, run));
    await eachOlder(tenant, traceDays, true, (run) => runs.send(run, { type: "forgetTrail" }));
  }
}
