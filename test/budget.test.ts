import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { GetBudget, ListRuns, SetBudget, Submit } from "#contracts";
import { EXACT, inTurn, INVOICES, isJudge, REWORDED, submit, use } from "./fakes/scripts.ts";
import { cotejo } from "./support/command.ts";
import { eventually, HANDBOOK, startSystem, times } from "./support/system.ts";

const countOf = (results, wanted) => results.filter(({ status }) => status === wanted).length;

/** Every lease of this model is for exactly one cent, and a reply that fills it costs as much. */
const CENT_A_CALL = {
  models: {
    "claude-sonnet-5-6": { input: 0, output: 10, maxOutputTokens: 1_000, regionFactor: 1 },
  },
  guards: { criticShare: 0 },
};

async function withGatekeepers(count, options) {
  const system = await startSystem({
    ...options,
    roles: ["researcher", "critic", "library", "memory"],
  });
  await times(count, () => system.spawn("gatekeeper"));
  return system;
}

describe("a tenant's daily budget", () => {
  it.each([1, 3])(
    "lets 10 of 50 calls at once through when it has room for 10, on %i gatekeepers",
    async (count) => {
      const script = inTurn({ ...submit([EXACT]), fillOutput: true, delayMs: 300 });
      const system = await withGatekeepers(count, { script, policy: CENT_A_CALL });
      await system.call(SetBudget, { limitUsd: 0.1 });
      const results = await times(50, () => system.askAfresh(INVOICES));

      expect(system.provider.calls).toHaveLength(10);
      expect([countOf(results, "complete"), countOf(results, "budget_exhausted")]).toEqual([
        10, 40,
      ]);
      await eventually(async () =>
        expect(await system.call(GetBudget)).toMatchObject({ spentUsd: 0.1, heldUsd: 0 }),
      );
    },
  );

  it("grants nothing while the ledger is down", async () => {
    let open;
    const gate = new Promise((resolve) => (open = resolve));
    // A refusal makes each run ask for a new lease, with nothing to store first.
    const script = (_, { number }) =>
      number <= 3 ? gate.then(() => ({ status: 409 })) : submit([EXACT]);
    const system = await withGatekeepers(3, { script, killable: true });
    const asking = times(3, () => system.askAfresh(INVOICES));
    await eventually(() => expect(system.provider.calls).toHaveLength(3));
    const { fence, round, id } = await system.db.collection("gatekeeper_runs").findOne();
    await system.mongod.kill();
    open();

    const call = {
      kind: "model",
      purpose: "research",
      provider: "p",
      model: "claude-sonnet-5-6",
      effort: "low",
      inputTokens: 1,
      freshInputTokens: 1,
      maxOutputTokens: 1,
      minOutputTokens: 1,
    };
    const replies = await times(9, async (n) => {
      const request = {
        runId: id,
        leaseId: `direct${n}`,
        holder: { role: "researcher", fence, round },
        call,
      };
      return (
        await system.bare.request("cotejo.v1.default.internal.lease", JSON.stringify(request), {
          timeout: 60_000,
        })
      ).json();
    });
    expect(replies.map(({ error }) => error?.code)).toEqual(replies.map(() => "unavailable"));
    expect(system.provider.calls).toHaveLength(3);
    await system.mongod.restart();
    expect(countOf(await asking, "complete")).toBe(3);
  });

  it("makes a run wait when only others' holds block it, and charges each once", async () => {
    const system = await withGatekeepers(2, {
      script: inTurn({ ...submit([EXACT]), delayMs: 100 }),
      policy: CENT_A_CALL,
    });
    await system.call(SetBudget, { limitUsd: 0.039 });
    const results = await times(20, () => system.askAfresh(INVOICES));

    expect(countOf(results, "complete")).toBe(20);
    const { calls } = system.provider;
    const atOnce = calls.map(
      ({ at }) => calls.filter((other) => other.at <= at && at < other.endedAt).length,
    );
    expect(Math.max(...atOnce)).toBeLessThanOrEqual(3);
    const spentUsd = calls.reduce((sum, { usage }) => sum + usage.output_tokens * 10, 0) / 1e6;
    await eventually(async () =>
      expect(await system.call(GetBudget)).toMatchObject({ spentUsd, heldUsd: 0 }),
    );
  });

  it("bounds the provider's own bill for 200 runs while gatekeepers are killed, and most of it is used", async () => {
    const budgetUsd = 12;
    const steps = inTurn(use("search", { query: "flights" }), submit([REWORDED]));
    const system = await withGatekeepers(3, {
      script: (request, { number }) => ({
        ...steps(request),
        fillOutput: true,
        delayMs: 100 + ((number * 53) % 400),
      }),
      // As many tokens as bytes, which is the worst that a lease must allow for.
      provider: { bytesPerToken: 1 },
      env: { COTEJO_SLOTS: "200", COTEJO_ACK_WAIT_MS: "2000" },
    });
    await system.call(SetBudget, { limitUsd: budgetUsd });
    const asking = times(200, () => system.askAfresh(INVOICES));

    const alive = [...system.children];
    const kills = fc.sample(fc.tuple(fc.nat(2), fc.integer({ min: 5, max: 40 })), {
      seed: 3,
      numRuns: 5,
    });
    let calls = 0;
    for (const [victim, later] of kills) {
      calls += later;
      await eventually(() => expect(system.provider.calls.length).toBeGreaterThan(calls), 60_000);
      await alive[victim].stop("SIGKILL");
      alive[victim] = await system.spawn("gatekeeper");
    }
    const results = await asking;

    expect(countOf(results, "complete") + countOf(results, "budget_exhausted")).toBe(200);
    expect(countOf(results, "budget_exhausted")).toBeGreaterThan(0);
    await eventually(async () => expect((await system.call(GetBudget)).heldUsd).toBe(0));
    const [billedUsd, { spentUsd }] = [system.provider.billedUsd(), await system.call(GetBudget)];
    console.info(
      `The provider billed $${billedUsd.toFixed(4)} of a $${budgetUsd} budget; the ledger has $${spentUsd}.`,
    );
    expect(billedUsd).toBeLessThanOrEqual(spentUsd);
    expect(spentUsd).toBeLessThanOrEqual(budgetUsd);
    expect(billedUsd).toBeGreaterThanOrEqual(0.8 * budgetUsd);
    expect(results.reduce((sum, { cost }) => sum + cost.usd, 0)).toBeCloseTo(spentUsd, 5);
  }, 240_000);

  it("is set and shown by the command, for that tenant alone", async () => {
    const { env } = await startSystem({ policy: { tenants: { acme: { day: { usd: 3 } } } } });
    const budget = async (...args) => (await cotejo(["budget", "--json", ...args], env)).json[0];
    expect(await budget("set", "1.5")).toMatchObject({ limitUsd: 1.5, spentUsd: 0, heldUsd: 0 });
    expect([
      (await budget("show")).limitUsd,
      (await budget("show", "--tenant", "acme")).limitUsd,
    ]).toEqual([1.5, 3]);
  });
});

describe("other limits", () => {
  const longer = inTurn(
    submit([EXACT], "continuing"),
    use("search", { query: "flights" }),
    use("search", { query: "oficina" }),
    submit([]),
  );

  it.each([
    [{ limits: { modelCalls: 3 } }, {}, "The run's limit of 3 model calls"],
    [{ limits: { tokens: 14_000 } }, {}, "The run's limit of 14000 tokens"],
    [{ limits: { toolCalls: { search: 2 } } }, {}, "The run's limit of 2 search calls"],
    [
      { limits: { toolCalls: { search: 50 } } },
      { defaults: { run: { toolCalls: { "*": 2 } } } },
      "The run's limit of 2 search calls",
    ],
    [{}, { defaults: { day: { modelCalls: 3 } } }, "The tenant's daily limit of 3 model calls"],
    [
      {},
      { defaults: { day: { toolCalls: { search: 2 } } } },
      "The tenant's daily limit of 2 search calls",
    ],
    [
      {},
      { installation: { day: { tokens: 14_000 } } },
      "The installation's daily limit of 14000 tokens",
    ],
    [
      { budgetUsd: 9 },
      { defaults: { run: { usd: 0.25 } }, tools: { search: { usd: 0.1 } } },
      "The run's budget of $0.25",
    ],
  ])(
    "end a run of %j under %j as budget_exhausted, with its findings",
    async (request, policy, reason) => {
      const system = await startSystem({ script: longer, policy, provider: { bytesPerToken: 1 } });
      const result = await system.ask(INVOICES, request);
      expect(result).toMatchObject({
        status: "budget_exhausted",
        findings: [{ claim: EXACT.claim }],
      });
      expect(result.gaps[0].reason).toContain(reason);
    },
  );

  it("end a run at its deadline, cutting its call short, and count its time against the day", async () => {
    const script = inTurn(submit([REWORDED], "continuing"), { ...submit([]), delayMs: 600_000 });
    const system = await startSystem({
      script,
      policy: { defaults: { day: { seconds: 3 } }, breaker: { failures: 1 } },
    });
    await system.add(HANDBOOK, "other");
    const result = await system.ask(INVOICES, { limits: { seconds: 6 } });
    expect(result.status).toBe("partial");
    expect(result.gaps[0].reason).toContain("limit of 6 seconds");
    expect((await system.ask(INVOICES)).gaps[0].reason).toContain("daily limit of 3 seconds");
    expect(await system.db.collection("gatekeeper_breakers").countDocuments()).toBe(0);
  });

  it("cap thinking effort, which a request cannot raise", async () => {
    const system = await startSystem({
      script: inTurn(submit([EXACT])),
      policy: { tenants: { thrifty: { run: { effort: "low" } } } },
    });
    await system.add(HANDBOOK, "thrifty");
    const afresh = { strategy: "loop", memory: false };
    await system.ask(INVOICES, afresh);
    await system.ask(INVOICES, { ...afresh, limits: { effort: "low" } });
    await system.ask(INVOICES, { ...afresh, tenant: "thrifty", limits: { effort: "max" } });
    expect(system.provider.calls.map(({ request }) => request.output_config.effort)).toEqual([
      "medium",
      "low",
      "low",
    ]);
  });
});

it("does not make one tenant's run wait for another's thousand", async () => {
  const script = (request) => ({
    ...inTurn(submit([EXACT]))(request),
    delayMs: isJudge(request) ? 0 : 50,
  });
  const system = await startSystem({
    script,
    roles: ["gatekeeper", "critic", "library", "memory"],
    env: { COTEJO_SLOTS: "8" },
  });
  await system.add(HANDBOOK, "small");
  await times(1_000, (n) => system.call(Submit, { id: `big${n}`, question: INVOICES }));
  await sleep(200);
  const asking = system.ask(INVOICES, { tenant: "small" });
  await eventually(async () =>
    expect((await system.call(ListRuns, {}, "small")).runs).toHaveLength(1),
  );
  await system.host("researcher");

  expect((await asking).status).toBe("complete");
  expect(system.events.filter(({ type }) => type === "finished").length).toBeLessThan(100);
});
