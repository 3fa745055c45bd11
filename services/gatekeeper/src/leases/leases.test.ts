import fc from "fast-check";
import { expect, it } from "vitest";
import { createWorld } from "../../../../test/simulation/world.ts";
import { newResearch } from "../kinds/research.ts";
import { heldBy } from "../money/amounts.ts";
import { PolicyFile } from "../policy/policy.ts";
import { assemble } from "../replica.ts";
import { reconcileLedgers, requestLease } from "./leases.ts";

/** In micro-dollars, which the model's price makes equal to tokens. */
const LIMITS = { run: 4_000, tenant: 6_000, installation: 9_000 };
const POLICY = PolicyFile.parse({
  installation: { day: { usd: LIMITS.installation / 1e6 } },
  defaults: {
    day: { usd: LIMITS.tenant / 1e6 },
    run: { usd: LIMITS.run / 1e6, seconds: 1e6, cycles: 500 },
  },
  models: { m: { input: 1, output: 1 } },
});
const RUNS = ["a", "a", "a", "b", "b"].map((tenant, n) => ({ tenant, runId: `r${n % 3}` }));
/** Two of the runs are steps of one plan, and so have one run's limit between them. */
const PARENT = { id: "parent", question: "?", pool: "pool-1" };
const isStep = ({ tenant, runId }) => tenant === "a" && runId !== "r0";
const SILENT = { info() {}, warn() {} };
const moneyOf = (amounts) => amounts.microUsd ?? 0;
const total = (accounts) => accounts.reduce((sum, { spent }) => sum + moneyOf(spent), 0);

const action = (type, fields = {}) =>
  fc.record({ type: fc.constant(type), pick: fc.nat(1_000), ...fields });
const ACTIONS = fc.array(
  fc.oneof(
    { weight: 40, arbitrary: action("step") },
    {
      weight: 2,
      arbitrary: action("step", { fault: fc.constantFrom("fails", "loses the answer", "crashes") }),
    },
    {
      weight: 6,
      arbitrary: action("lease", {
        size: fc.integer({ min: 200, max: 2_500 }),
        critic: fc.boolean(),
      }),
    },
    { weight: 5, arbitrary: action("settle", { used: fc.nat(100), withLease: fc.boolean() }) },
    { weight: 2, arbitrary: action("repeat") },
    { weight: 1, arbitrary: action("give up") },
    { weight: 1, arbitrary: action("wait", { ms: fc.constantFrom(6_000, 400_000) }) },
    { weight: 1, arbitrary: action("sweep") },
    { weight: 1, arbitrary: fc.oneof(action("reclaim"), action("cancel")) },
  ),
  { minLength: 200, maxLength: 400 },
);

async function simulate({ scheduler, random, faults, store, bus }, actions) {
  const { clock } = scheduler.host("test");
  const overspent = [];
  store.onJournaled = (table, id, account) => {
    const limit =
      table === "runs" || id.endsWith(PARENT.pool)
        ? LIMITS.run
        : id.startsWith("*")
          ? LIMITS.installation
          : LIMITS.tenant;
    if (moneyOf(account.spent) + moneyOf(heldBy({ holds: account.holds })) > limit)
      overspent.push(id);
  };
  const replicas = [];
  function replica(pick) {
    if (!replicas[pick % 3] || replicas[pick % 3].host.dead) {
      const host = scheduler.host("gatekeeper");
      const ports = { bus: bus.portFor(host), store: store.portFor(host), clock: host.clock };
      replicas[pick % 3] = { host, ...assemble({ ...ports, random, log: SILENT }, POLICY) };
    }
    return replicas[pick % 3];
  }
  const quiet = () => clock.sleep(60_000);

  const fences = new Map();
  const TAKE = { type: "takeQuestion", job: 1, messageKey: "m", defaultMode: "agent", history: [] };
  const reclaim = async ({ runs }, address, after = []) => {
    const { reply } = await runs.send(address, TAKE, { after: [...after, { type: "offer" }] });
    if (reply) fences.set(address, reply.fence);
  };
  for (const address of RUNS) {
    const { tenant, runId: id } = address;
    const given = { tenant, id, request: { question: "?" }, limits: replica(0).policy.run(tenant) };
    const run = {
      ...newResearch(given, clock.now()),
      ...(isStep(address) && { kind: "step", parent: PARENT }),
    };
    await reclaim(replica(0), address, [{ type: "admit", run }]);
  }

  const attempts = [];
  const sent = [];
  let billed = 0;
  const send = (pick, message) => {
    sent.push(message);
    message(replica(pick)).catch(() => {});
  };
  const settling = (settlement) => ({
    type: "settle",
    settlement,
    prices: replica(0).policy.prices,
  });
  const settle =
    ({ address, leaseId }, settlement) =>
    ({ runs }) =>
      runs.send(address, settling({ leaseId, ...settlement }));
  let unknownWrites = 0;
  faults.strikes = (name) =>
    name === "writeOutcomeUnknown" && unknownWrites > 0 && unknownWrites-- > 0;
  const FAULTS = {
    fails: ({ host }) => (host.cutUntil.store = scheduler.time + 3),
    "loses the answer": () => unknownWrites++,
    crashes: ({ host }) => (host.dead = true),
  };
  const handlers = {
    step({ pick, fault }) {
      FAULTS[fault]?.(replica(pick));
      return clock.sleep(pick % 4);
    },
    lease({ pick, size, critic, address = RUNS[pick % RUNS.length], settlements = [] }) {
      const attempt = { address, leaseId: `l${attempts.length}`, state: "asked" };
      attempts.push(attempt);
      const holder = critic
        ? { role: "critic", round: 0 }
        : { role: "researcher", round: 0, fence: fences.get(address) };
      const call = {
        kind: "model",
        purpose: "research",
        provider: "p",
        model: "m",
        inputTokens: 50,
        maxOutputTokens: size,
        minOutputTokens: 200,
      };
      return send(pick, async (gatekeeper) => {
        const request = { runId: address.runId, leaseId: attempt.leaseId, holder, call };
        const reply = await requestLease(
          gatekeeper,
          address.tenant,
          request,
          settlements.map(settling),
        );
        if (reply.outcome !== "granted" || attempt.state !== "asked") return;
        // The provider may bill all of it, until a settlement says that it billed less.
        Object.assign(attempt, { state: "called", output: reply.maxOutputTokens });
        billed += 50 + attempt.output;
      });
    },
    settle({ pick, used, withLease }) {
      const attempt = attempts.findLast(({ state }) => state === "called");
      if (!attempt) return undefined;
      const output = Math.floor((attempt.output * used) / 100);
      attempt.state = "settled";
      billed -= attempt.output - output;
      const { address, leaseId } = attempt;
      const usage = { input: 50, cacheRead: 0, cacheWrite: 0, output };
      const settlement = { leaseId, outcome: "used", usage };
      return withLease
        ? handlers.lease({ pick, size: 200 + 20 * used, address, settlements: [settlement] })
        : send(pick, settle(attempt, settlement));
    },
    "give up"({ pick }) {
      const attempt = attempts.findLast(({ state }) => state === "asked");
      return (
        attempt &&
        send(pick, settle(Object.assign(attempt, { state: "given up" }), { outcome: "released" }))
      );
    },
    repeat: ({ pick }) =>
      sent.length > 0 && send(pick + 1, sent.at(-1 - (pick % Math.min(sent.length, 5)))),
    wait: ({ ms }) => clock.sleep(ms),
    sweep: ({ pick }) => send(pick, reconcileLedgers),
    reclaim: ({ pick }) =>
      send(pick, (gatekeeper) => reclaim(gatekeeper, RUNS[pick % RUNS.length])),
    cancel: ({ pick }) =>
      send(pick, ({ runs }) => runs.send(RUNS[pick % RUNS.length], { type: "cancel" })),
  };
  for (const next of actions) await handlers[next.type](next);

  unknownWrites = 0;
  await clock.sleep(400_000);
  handlers.sweep({ pick: 0 });
  await quiet();
  return {
    overspent,
    billed,
    runs: [...store.tables.runs.values()],
    ledgers: [...store.tables.ledgers.values()],
  };
}

it("never lets spent plus held pass a limit, and leaks no hold, whatever is repeated, reordered, late or lost", async () => {
  let nearTheLimit = 0;
  const property = fc.asyncProperty(ACTIONS, fc.nat(), async (actions, seed) => {
    const world = createWorld(seed);
    // Shortly before midnight, so that waits carry leases into the next day.
    world.scheduler.startDate = Date.parse("2030-01-01T23:55:00Z");
    const { overspent, billed, runs, ledgers } = await world.scheduler.run(() =>
      simulate(world, actions),
    );
    expect(overspent).toEqual([]);
    expect([...runs, ...ledgers].flatMap(({ holds }) => holds)).toEqual([]);
    expect(ledgers.filter(({ held }) => moneyOf(held) !== 0)).toEqual([]);
    // Each lease is charged once, and the same, at all three levels. The charges cover the bill.
    expect(total(ledgers.filter(({ owner }) => owner === "*"))).toBe(total(runs));
    const pools = ledgers.filter(({ day }) => day === PARENT.pool);
    expect(total(ledgers.filter(({ owner }) => owner !== "*")) - total(pools)).toBe(total(runs));
    expect(total(pools)).toBe(total(runs.filter(({ parent }) => parent)));
    expect(billed).toBeLessThanOrEqual(total(runs));
    nearTheLimit += Number(
      ledgers.some(({ owner, spent }) => owner !== "*" && moneyOf(spent) > 0.8 * LIMITS.tenant),
    );
  });
  await fc.assert(property, { seed: 20_300_101, numRuns: 300 });
  expect(nearTheLimit).toBeGreaterThan(10);
});
