import { z } from "zod";
import { describe, expect, it, onTestFinished } from "vitest";
import { Approve, Reject, Role } from "#contracts";
import { agentFailure } from "#model";
import { scriptedDecider } from "./fakes/decider.ts";
import { startJevApi } from "./fakes/jev-api.ts";
import { EXACT, inTurn, INVOICES, lastText, submit, turnOf, use } from "./fakes/scripts.ts";
import { eventually, HANDBOOK, startSystem } from "./support/system.ts";

const search = (query) => use("search", { query });
const KEEP = submit([EXACT], "continuing");
const ROOMY = { defaults: { run: { cycles: 100, usd: 5 } } };
const SIGNED = { by: "an operator", reason: "It is safe." };
const alertsOf = (system, id) => system.eventsOf(id, "alert").map(({ body }) => body.kind);
const without = (...roles) => Role.options.filter((role) => !roles.includes(role));

describe("loops", () => {
  const loopWith = (script, options) =>
    startSystem({ script, policy: ROOMY, processes: ["gatekeeper"], ...options });

  it("stops a model that repeats one call for ever within 4 calls, after one warning", async () => {
    const system = await loopWith(() => search("flights"));
    const result = await system.ask(INVOICES);
    expect(result).toMatchObject({
      status: "insufficient_evidence",
      gaps: [{ reason: expect.stringContaining("Stopped as a loop") }],
    });
    expect(system.provider.calls.map((call) => lastText(call).includes("will be stopped"))).toEqual(
      [false, false, true],
    );
    expect(alertsOf(system, result.id)).toEqual(["loop", "loop"]);
  });

  it.each([
    ["A, A, A", ["flights"], 3],
    ["A, B, A, B", ["flights", "oficina"], 4],
  ])("stops %s across a restart, and keeps the findings", async (_, queries, calls) => {
    let resume;
    const restarted = new Promise((resolve) => (resume = resolve));
    const script = async (request) => {
      if (turnOf(request) === calls) await restarted;
      return turnOf(request) === 0 ? KEEP : search(queries[(turnOf(request) - 1) % queries.length]);
    };
    const system = await loopWith(script, {
      processes: ["gatekeeper", "researcher"],
      env: { COTEJO_ACK_WAIT_MS: "1000" },
    });
    const asking = system.ask(INVOICES);
    await eventually(() => expect(system.provider.calls).toHaveLength(calls + 1));
    await Promise.all(system.children.map((child) => child.stop("SIGKILL")));
    resume();
    await Promise.all([system.spawn("gatekeeper"), system.host("researcher")]);

    expect(await asking).toMatchObject({ status: "partial", findings: [{ claim: EXACT.claim }] });
    expect(turnOf(system.provider.calls.at(-1).request)).toBe(calls);
  });

  it("stops different queries that return the same passages", async () => {
    const system = await loopWith((request) => search(`invoices wording${turnOf(request)}`));
    expect((await system.ask(INVOICES)).gaps[0].reason).toContain("brought nothing new");
    expect(system.provider.calls).toHaveLength(3);
  });

  it("lets 40 reads go on when each brings new evidence", async () => {
    const sections = Array.from(
      { length: 100 },
      (_, n) => `## Part ${n}\n\nClause number ${n} applies.`,
    );
    const documents = { "long.md": `${HANDBOOK["retention.md"]}\n${sections.join("\n\n")}` };
    const script = (request) =>
      turnOf(request) < 40
        ? use("read", { passage: `p${2 * turnOf(request) + 1}` })
        : submit([EXACT]);
    const system = await loopWith(script, { documents });
    const result = await system.ask(INVOICES);
    expect(result).toMatchObject({ status: "complete", cost: { modelCalls: 41 } });
    expect(alertsOf(system, result.id)).toEqual([]);
  });
});

/** A system whose researcher has one more tool, `extra`. */
async function withTool(tool, { decider, ...options }) {
  const system = await startSystem({ policy: ROOMY, roles: without("researcher"), ...options });
  const ran = [];
  const run = async (input) => {
    ran.push(input.n);
    return tool.run?.() ?? "Done.";
  };
  const extra = {
    name: "extra",
    description: "A tool of the test's.",
    input: z.object({ n: z.int() }),
    ...tool,
    run,
  };
  await system.hostWith("researcher", {
    extraTools: [extra],
    ...(decider && { decider: await scriptedDecider(decider) }),
  });
  return { system, ran };
}
const extra = (n) => use("extra", { n });
const READS = { destructive: false, reach: "external", reversible: true };

describe("failures", () => {
  it("refuse a tool after three in a row, with an alert and a word to the model", async () => {
    const failing = { effects: READS, run: () => Promise.reject(agentFailure("It broke.")) };
    const script = inTurn(
      extra(1),
      search("flights"),
      extra(2),
      search("oficina"),
      extra(3),
      KEEP,
      extra(4),
      submit([]),
    );
    const { system, ran } = await withTool(failing, { script });
    const result = await system.ask(INVOICES);

    expect([result.status, ran, alertsOf(system, result.id)]).toEqual([
      "complete",
      [1, 2, 3],
      ["tool_distrusted"],
    ]);
    expect(lastText(system.provider.calls[5])).toMatch(
      /extra failed 3 times.*You can still use: search, read, .*submit_findings\./,
    );
    expect(lastText(system.provider.calls[7])).toContain("refused for this run");
  });

  it("in most of the latest cycles stop the spending, and send the run to review", async () => {
    const script = (request) =>
      turnOf(request) === 0 ? KEEP : use(`invented${turnOf(request)}`, {});
    const system = await startSystem({ script, policy: ROOMY });
    const asking = system.ask(INVOICES, { id: "failing" });
    expect(await system.paused("failing")).toMatchObject({
      cause: "failures",
      reason: "3 of the last 4 cycles failed.",
    });
    await system.call(Reject, { id: "failing", ...SIGNED });
    expect(await asking).toMatchObject({
      status: "partial",
      findings: [{ claim: EXACT.claim }],
      cost: { modelCalls: 4 },
    });
  });
});

describe("the gate", () => {
  it("denies a destructive call on anything external, whatever the decider says", async () => {
    const { system, ran } = await withTool(
      { effects: { destructive: true, reach: "external", reversible: true } },
      {
        script: inTurn(extra(1), submit([EXACT])),
        decider: { gate: { value: 0, probability: 1 } },
      },
    );
    expect([(await system.ask(INVOICES)).status, ran]).toEqual(["complete", []]);
    expect(lastText(system.provider.calls[1])).toContain("never allowed");
  });

  it.each([
    ["declares nothing", {}, { decider: { gate: { value: 0, probability: 1 } } }],
    [
      "cannot be undone",
      { effects: { destructive: true, reach: "tenant", reversible: false } },
      {},
    ],
    [
      "the decider thinks risky",
      { effects: READS },
      { decider: { gate: { value: 2, probability: 0.9 } } },
    ],
    ["the policy names", { effects: READS }, { policy: { tools: { extra: { approval: true } } } }],
  ])("has a person approve each call of a tool that %s", async (_, tool, options) => {
    const both = { content: [...extra(1).content, ...search("flights").content] };
    const { system, ran } = await withTool(tool, {
      script: inTurn(both, extra(2), submit([EXACT])),
      ...options,
    });
    const asking = system.ask(INVOICES, { id: "gated" });
    expect((await system.paused("gated")).reason).toContain('extra {"n":1} needs approval');
    expect(ran).toEqual([]);
    await system.call(Approve, { id: "gated", ...SIGNED });
    await eventually(() =>
      expect(system.eventsOf("gated", "paused").at(-1).body.reason).toContain('{"n":2}'),
    );
    expect(ran).toEqual([1]);
    await system.call(Approve, { id: "gated", ...SIGNED });

    expect(await asking).toMatchObject({
      status: "complete",
      cost: { modelCalls: 3, toolCalls: 5 },
    });
    expect(ran).toEqual([1, 2]);
  });

  it("checks arguments in code, before anyone is asked", async () => {
    const { system, ran } = await withTool({}, { script: inTurn(extra("one"), submit([EXACT])) });
    expect([(await system.ask(INVOICES)).status, ran]).toEqual(["complete", []]);
  });
});

describe("a decider", () => {
  it("can leave the first step to the model, and can call a run stalled", async () => {
    const script = (request) =>
      search(["invoices", "flights", "oficina", "Sevilla"][turnOf(request)]);
    const decider = {
      select: { value: "search", probability: 0.6 },
      stalled: { value: true, probability: 0.9 },
    };
    const { system } = await withTool({}, { script, decider });
    expect((await system.ask(INVOICES)).gaps[0].reason).toContain("Stopped as a loop");
    expect(lastText(system.provider.calls[0])).toContain("No search has been made yet.");
    expect(system.provider.calls).toHaveLength(4);
  });

  async function withJev(script) {
    const jev = await startJevApi(script);
    onTestFinished(() => jev.close());
    return { jev, system: await startSystem({ script: inTurn(submit([EXACT])), env: jev.env }) };
  }

  it("can be Jev, whose calls are leased and priced", async () => {
    const { jev, system } = await withJev(({ criteria }) =>
      criteria ? { choice: Object.keys(criteria)[0], confidence: 0.95 } : { noul: 0.2 },
    );
    const result = await system.ask(INVOICES);
    expect(result).toMatchObject({
      status: "partial",
      models: ["jev-latest", "claude-sonnet-5-6"],
      cost: { modelCalls: 4 },
    });
    expect(jev.calls.map(({ type }) => type)).toEqual(["choice", "choice", "noul"]);
    const jevUsd =
      jev.calls.reduce((sum, { usage }) => sum + Math.ceil(usage.input_tokens * 0.042), 0) / 1e6;
    expect(result.cost.usd).toBeCloseTo(system.provider.billedUsd() + jevUsd, 5);

    await system.ask(INVOICES, { mode: "extractive" });
    expect(jev.calls).toHaveLength(3);
  });

  it.each([{ status: 500 }, { choice: "delete everything", noul: 7 }])(
    "gives way to the rules when Jev answers %j",
    async (reply) => {
      const { jev, system } = await withJev(() => reply);
      const { status, id } = await system.ask(INVOICES);
      expect([status, jev.calls.length]).toEqual(["complete", 3]);
      expect((await system.storedRun(id)).trail).toContainEqual(
        expect.objectContaining({ type: "advice", by: "rules" }),
      );
    },
  );

  it("asks Jev to score a call that reaches outside", async () => {
    const jev = await startJevApi(
      ({ type }) =>
        ({ choice: { choice: "search", confidence: 1 }, score: { score: 1.8, confidence: 0.7 } })[
          type
        ],
    );
    onTestFinished(() => jev.close());
    const system = await startSystem({
      script: inTurn(extra(1)),
      env: jev.env,
      roles: without("researcher"),
    });
    const tool = {
      name: "extra",
      description: "A tool.",
      input: z.object({ n: z.int() }),
      effects: READS,
    };
    await system.hostWith("researcher", { extraTools: [tool] });
    const asking = system.ask(INVOICES, { id: "scored", limits: { reviewSeconds: 0 } });
    expect((await system.paused("scored")).reason).toContain("jev-latest thinks it risky");
    expect((await asking).status).toBe("partial");
  });
});
