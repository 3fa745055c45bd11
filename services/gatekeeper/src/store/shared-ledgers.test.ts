import { expect, it } from "vitest";
import { createWorld } from "../../../../test/simulation/world.ts";
import { SharedLedgers } from "./shared-ledgers.ts";

const DAY = "2030-01-01";
const LIMIT = { microUsd: 40_000 };
const LIMITS = { tenant: {}, installation: LIMIT, lendable: LIMIT };
const LEASE = 100;
const CALLERS = 16;
const SILENT = { warn() {} };

/** Two tenants spend until the installation's money is gone, through three replicas. */
async function spendAll({ scheduler, random, faults, store }, { faulty, erasing }) {
  const { clock } = scheduler.host("test");
  const seen = { billed: 0, inBlocks: 0, mostPromised: 0 };
  store.onJournaled = (_table, key, ledger) => {
    if (!key.startsWith("*")) return;
    const promised = (ledger.spent.microUsd ?? 0) + ledger.held.microUsd;
    seen.mostPromised = Math.max(seen.mostPromised, promised);
  };
  const rates = { writeOutcomeUnknown: 0.01, writeUndone: 0.002, messageDelayed: 0.02 };
  faults.strikes = (name) => faulty && random.chance(rates[name]);
  const replicas = [0, 1, 2].map(() => {
    const host = scheduler.host("gatekeeper");
    return new SharedLedgers(store.portFor(host).ledgers, { ...host, random, log: SILENT });
  });
  /** What each hold turned out to cost, as its run's trail would say. */
  const costs = new Map();
  const charge = (tenant, ref) =>
    random.pick(replicas).charge(tenant, ref, { microUsd: costs.get(ref.holdId) });

  async function call(tenant) {
    const [holdId, amounts] = [random.id(), { microUsd: LEASE }];
    let [cost, inBlock] = [0, false];
    try {
      const wanted = { holdId, tenant, amounts, at: clock.now() };
      const held = await random.pick(replicas).holdInDay(DAY, LIMITS, wanted);
      ({ inBlock } = held);
      if (held.installation.is === "fits") {
        seen.billed += cost = random.between(LEASE / 2, LEASE);
        seen.inBlocks += Number(inBlock);
      }
      await clock.sleep(random.chance(0.02) ? 20_000 : cost ? 50 : 2_000);
      return held.installation.is;
    } finally {
      costs.set(holdId, cost);
      await charge(tenant, { holdId, day: DAY, inBlock });
    }
  }

  async function sweep(replica) {
    // With faults, the sweeper's clock is sometimes so far ahead that it meets a block half lent.
    await replica.recallBlocksBefore(clock.now() - (faulty ? random.pick([5_000, -1e6]) : 5_000));
    const strays = (await replica.holdsBefore(Infinity)).filter(({ holdId }) => costs.has(holdId));
    await Promise.all(strays.map((stray) => charge(stray.tenant, stray)));
  }
  let sweeping = true;
  for (const replica of replicas)
    void (async () => {
      while (sweeping) {
        await clock.sleep(random.below(faulty ? 600 : 4_000));
        await sweep(replica).catch(() => {});
      }
    })();
  if (erasing)
    void clock.sleep(300).then(() => store.portFor(scheduler.host("e")).ledgers.remove("a", DAY));

  await Promise.all(
    Array.from({ length: CALLERS }, async (_, n) => {
      while ((await call(n % 2 ? "a" : "b").catch(() => {})) !== "gone");
    }),
  );
  faulty = false;
  await clock.sleep(40_000);
  sweeping = false;
  return { ...seen, installation: store.tables.ledgers.get(`*:${DAY}`) };
}

function inWorld(seed, options) {
  const world = createWorld(seed);
  return world.scheduler.run(() => spendAll(world, options));
}

it("charges the installation what was billed in blocks, to its limit and no further, under faults", async () => {
  let inBlocks = 0;
  for (let seed = 1; seed <= 12; seed++) {
    const { billed, installation, ...seen } = await inWorld(seed, { faulty: true });
    expect(seen.mostPromised).toBeLessThanOrEqual(LIMIT.microUsd);
    expect(billed).toBeGreaterThan(LIMIT.microUsd - LEASE);
    expect(installation).toMatchObject({
      spent: { microUsd: billed },
      held: { microUsd: 0 },
      holds: [],
      loans: [],
    });
    inBlocks += seen.inBlocks;
  }
  expect(inBlocks).toBeGreaterThan(1_000);
});

it("charges a block in full if its tenant is erased, though the tenant comes back", async () => {
  const { billed, installation } = await inWorld(1, { erasing: true });
  expect(installation.spent.microUsd).toBeGreaterThan(billed);
  expect(installation.spent.microUsd).toBeLessThanOrEqual(LIMIT.microUsd);
  expect(billed).toBeGreaterThan(0.9 * LIMIT.microUsd);
});
