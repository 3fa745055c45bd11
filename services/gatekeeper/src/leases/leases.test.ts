import fc from "fast-check";
import { expect, it } from "vitest";
import { simulateStore } from "../../../../test/support/simulated-store.ts";
import { admit, claim, finish, offer } from "../run/jobs.ts";
import { heldBy } from "../money/amounts.ts";
import { openAccounts, PolicyFile } from "../service.ts";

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

async function simulate(actions) {
  // Shortly before midnight, so that waits carry leases into the next day.
  let now = Date.parse("2030-01-01T23:55:00Z");
  const overspent = [];
  const simulation = simulateStore((name, id, account) => {
    const limit =
      name === "gatekeeper_runs" || id.endsWith(PARENT.pool)
        ? LIMITS.run
        : id.startsWith("*")
          ? LIMITS.installation
          : LIMITS.tenant;
    if (moneyOf(account.spent) + moneyOf(heldBy({ holds: account.holds })) > limit)
      overspent.push(id);
  });
  const replicas = [];
  async function replica(pick) {
    if (!replicas[pick % 3] || replicas[pick % 3].owner.dead) {
      const owner = { dead: false };
      replicas[pick % 3] = {
        owner,
        ...(await openAccounts(simulation.storeFor(owner), POLICY, () => now)),
      };
    }
    return replicas[pick % 3];
  }
  const quiet = async () => {
    while (await simulation.step(0));
  };

  const fences = new Map();
  const reclaim = async ({ runs }, address) => {
    const request = { job: 1, messageKey: "m", defaultMode: "agent" };
    const { answer } = await runs.decide(address, (run) => claim(offer(run), request, [], now));
    if (answer) fences.set(address, answer.fence);
  };
  for (const address of RUNS) {
    const first = await replica(0);
    const run = {
      tenant: address.tenant,
      id: address.runId,
      request: { question: "?" },
      limits: first.policy.run(address.tenant),
      ...(isStep(address) && { parent: PARENT }),
    };
    void first.runs
      .create(address, (existing) => admit(existing, run, now))
      .then(() => reclaim(first, address));
  }
  await quiet();

  const attempts = [];
  const sent = [];
  let billed = 0;
  const send = async (pick, message) => {
    sent.push(message);
    message(await replica(pick)).catch(() => {});
  };
  const settle = (attempt, settlement) => (gatekeeper) =>
    gatekeeper.leases.settle(attempt.address, { leaseId: attempt.leaseId, ...settlement });
  const handlers = {
    step: ({ pick, fault }) => simulation.step(pick, fault),
    lease({ pick, size, critic, address = RUNS[pick % RUNS.length], settlements }) {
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
      return send(pick, async ({ leases }) => {
        const reply = await leases.request(address.tenant, {
          runId: address.runId,
          leaseId: attempt.leaseId,
          holder,
          call,
          settlements,
        });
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
    wait: ({ ms }) => (now += ms),
    sweep: ({ pick }) => send(pick, ({ leases }) => leases.sweep()),
    reclaim: ({ pick }) =>
      send(pick, (gatekeeper) => reclaim(gatekeeper, RUNS[pick % RUNS.length])),
    cancel: ({ pick }) =>
      send(pick, ({ runs }) =>
        runs.change(RUNS[pick % RUNS.length], (run) =>
          finish(run, { cause: "cancelled", reason: "" }, now),
        ),
      ),
  };
  for (const next of actions) await handlers[next.type](next);

  await quiet();
  now += 400_000;
  await handlers.sweep({ pick: 0 });
  await quiet();
  return {
    overspent,
    billed,
    runs: simulation.rowsOf("gatekeeper_runs"),
    ledgers: simulation.rowsOf("gatekeeper_ledgers"),
  };
}

it("never lets spent plus held pass a limit, and leaks no hold, whatever is repeated, reordered, late or lost", async () => {
  let nearTheLimit = 0;
  const property = fc.asyncProperty(ACTIONS, async (actions) => {
    const { overspent, billed, runs, ledgers } = await simulate(actions);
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
