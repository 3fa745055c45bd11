import { describe, expect, it } from "vitest";
import { Role, Submit } from "#contracts";
import { EXACT, inTurn, INVOICES, questionOf, REWORDED, submit } from "./fakes/scripts.ts";
import { eventually, HANDBOOK, startSystem, times } from "./support/system.ts";

const FOUND = submit([EXACT]);
const breakerOf = (system, kind) =>
  system.db.collection("gatekeeper_breakers").findOne({ _id: new RegExp(`^default:${kind} `) });

/** Two gatekeepers and two researchers, so that whatever holds must be shared. */
async function replicated(options) {
  const system = await startSystem({ ...options, processes: ["gatekeeper", "researcher"] });
  await Promise.all([system.spawn("gatekeeper"), system.host("researcher")]);
  return system;
}

it("holds every replica back for as long as retry-after says", async () => {
  const system = await replicated({
    script: (_, { number }) =>
      number === 1 ? { status: 429, headers: { "retry-after": "3" } } : FOUND,
  });
  const first = system.ask(INVOICES);
  await eventually(async () => expect((await breakerOf(system, "model")).notBefore).toBeDefined());
  const results = await times(7, (n) => (n === 0 ? first : system.askAfresh(INVOICES)));

  expect(results.map(({ status }) => status)).toEqual(results.map(() => "complete"));
  const [limited, ...later] = system.provider.calls;
  expect(later).toHaveLength(7);
  expect(Math.min(...later.map(({ at }) => at)) - limited.at).toBeGreaterThanOrEqual(3_000);
});

it("sends one probe at a time through a half-open breaker, until enough have succeeded", async () => {
  let healthy = false;
  const system = await replicated({
    script: () => (healthy ? { ...FOUND, delayMs: 700 } : { status: 529 }),
    policy: { breaker: { failures: 2, openSeconds: 2, successes: 2 } },
  });
  const first = system.ask(INVOICES);
  await eventually(async () => expect((await breakerOf(system, "model")).openUntil).toBeDefined());
  const asking = [first, ...Array.from({ length: 7 }, () => system.ask(INVOICES))];
  await eventually(() => expect(system.provider.calls).toHaveLength(3));
  healthy = true;
  const results = await Promise.all(asking);

  expect(results.map(({ status }) => status)).toEqual(results.map(() => "complete"));
  const [, tripping, failedProbe, probe, secondProbe, ...rest] = system.provider.calls;
  expect(failedProbe.at - tripping.at).toBeGreaterThanOrEqual(2_000);
  expect(probe.at - failedProbe.at).toBeGreaterThanOrEqual(2_000);
  expect(secondProbe.at).toBeGreaterThanOrEqual(probe.endedAt);
  expect(rest.map(({ at }) => at >= secondProbe.endedAt)).toEqual(Array(6).fill(true));
  expect((await breakerOf(system, "model")).openUntil).toBeUndefined();
});

describe("while a breaker is open", () => {
  const breaker = { failures: 1, openSeconds: 600 };

  it("a run waits until its deadline, also across a gatekeeper's restart", async () => {
    const system = await startSystem({
      script: () => ({ status: 500 }),
      policy: { breaker },
      processes: ["gatekeeper"],
    });
    await system.ask(INVOICES, { limits: { seconds: 3 } });
    await system.process("gatekeeper").stop("SIGKILL");
    await system.host("gatekeeper");
    const result = await system.ask(INVOICES, { limits: { seconds: 3 } });

    expect(result).toMatchObject({ status: "partial", cost: { usd: 0 } });
    expect(system.provider.calls).toHaveLength(1);
    expect(system.eventsOf(result.id, "progress").at(-1).body.message).toMatch(
      /circuit breaker for model claude-sonnet-5-6/,
    );
  });

  it("a run uses the fallback model, at that model's price", async () => {
    const script = (request) =>
      request.model === "claude-sonnet-5-6" ? { status: 529 } : inTurn(submit([REWORDED]))(request);
    const system = await startSystem({
      script,
      policy: { breaker, defaults: { fallbackModel: "claude-haiku-4-5" } },
    });
    const result = await system.ask(INVOICES);
    expect(result).toMatchObject({ status: "complete", models: ["claude-haiku-4-5"] });
    expect(result.cost.usd).toBeCloseTo(system.provider.billedUsd(), 5);
  });

  it("an unreachable provider is shut for every tenant, and costs nothing", async () => {
    const system = await startSystem({ script: () => FOUND, policy: { breaker } });
    system.provider.close();
    await system.add(HANDBOOK, "other");
    expect((await system.ask(INVOICES, { limits: { seconds: 3 } })).cost.usd).toBe(0);
    const { id } = await system.ask(INVOICES, { tenant: "other", limits: { seconds: 3 } });
    expect(system.eventsOf(id, "progress").at(-1).body.message).toMatch(
      /circuit breaker for provider/,
    );
  });

  it("a run does without memory at once", async () => {
    const system = await startSystem({
      policy: { breaker },
      roles: Role.options.filter((role) => role !== "memory"),
    });
    await system.ask(INVOICES);
    expect((await system.ask(INVOICES)).gaps[0].reason).toContain(
      "The circuit breaker for tool recall is open.",
    );
  });
});

it.each([400, 500])(
  "does not let one tenant's requests that get %i shut another out",
  async (status) => {
    const script = (request) => (questionOf(request).includes("poison") ? { status } : FOUND);
    const system = await startSystem({
      script,
      policy: { breaker: { failures: 2, openSeconds: 600 } },
    });
    await system.add(HANDBOOK, "careless");
    await times(5, () => system.call(Submit, { question: "Are invoices poison?" }, "careless"));
    await eventually(async () => {
      const runs = await system.db
        .collection("gatekeeper_runs")
        .countDocuments({ "trail.failure": { $exists: true } });
      expect(runs).toBeGreaterThanOrEqual(2);
    });
    expect((await system.ask(INVOICES, { limits: { seconds: 20 } })).status).toBe("complete");
  },
);

it.each([
  [{ status: 401 }, "rejected the API key"],
  [{ status: 429, errorCode: "enforced_spend_limit_reached" }, "own spend limit"],
  [
    { status: 400, message: "You have reached your specified API usage limits." },
    "own spend limit",
  ],
  [{ status: 503, headers: { "x-should-retry": "false" } }, "answered 503"],
])("takes %j as final, and says so at once", async (reply, reason) => {
  const system = await startSystem({ script: () => reply });
  const result = await system.ask(INVOICES);
  expect(result).toMatchObject({
    status: "failed",
    cost: { usd: 0 },
    gaps: [{ reason: expect.stringContaining(reason) }],
  });
  expect(system.provider.calls).toHaveLength(1);
});

it("backs off further each time, with a lease for each attempt, and then gives up", async () => {
  const system = await startSystem({
    script: () => ({ status: 529 }),
    policy: { guards: { attempts: 4 } },
  });
  const result = await system.ask(INVOICES);
  const starts = system.provider.calls.map(({ at }) => at);
  expect(result.status).toBe("failed");
  expect(starts.slice(1).map((at, n) => at - starts[n] >= 250 * 2 ** n)).toEqual([
    true,
    true,
    true,
  ]);
  const failed = (await system.storedRun(result.id)).trail.filter(
    ({ failure }) => failure?.kind === "provider",
  );
  expect(new Set(failed.map(({ leaseId }) => leaseId)).size).toBe(4);
});

it("frees the slots of runs that only wait on a breaker, and takes them up again", async () => {
  let healthy = false;
  const system = await startSystem({
    script: () => (healthy ? FOUND : { status: 500 }),
    policy: { breaker: { failures: 1, openSeconds: 3 } },
    env: { COTEJO_SLOTS: "2" },
  });
  await system.add(HANDBOOK, "other");
  const stuck = times(6, () => system.askAfresh(INVOICES));
  await eventually(() => expect(system.provider.calls).not.toHaveLength(0));
  expect((await system.ask(INVOICES, { tenant: "other", mode: "extractive" })).status).toBe(
    "complete",
  );
  expect(system.events.filter(({ type }) => type === "finished")).toHaveLength(1);
  healthy = true;
  expect((await stuck).map(({ status }) => status)).toEqual(Array(6).fill("complete"));
});
