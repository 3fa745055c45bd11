import { describe, expect, it } from "vitest";
import { CancelRun, GetBudget, GetRun, GetStats, ListRuns, Overrule, Submit } from "#contracts";
import {
  EXACT,
  finding,
  INVOICES,
  isJudge,
  questionOf,
  say,
  submit,
  textOf,
  use,
  verdicts,
} from "./fakes/scripts.ts";
import { eventually, startSystem } from "./support/system.ts";

const FLIGHTS = "Who approves flights over 1,200 euros?";
const PARKING = "¿Cuántas plazas tiene el aparcamiento?";
const ALL = `${INVOICES} ${FLIGHTS} ${PARKING}`;
const ANSWERS = {
  [INVOICES]: EXACT,
  [FLIGHTS]: finding("Flights over 1,200 euros need the approval of a director."),
  [PARKING]: finding("El aparcamiento tiene 42 plazas."),
};
const FAILS = { status: 400 };

const isPlanner = (request) => request.tools?.[0]?.name === "submit_plan";
const plan = (steps, more = false) =>
  use("submit_plan", {
    steps: steps.map((s) => (s.question ? s : { question: s, reason: "Asked." })),
    more,
  });
const stepsSeen = (request) => textOf(request.messages[0]).match(/<step /g)?.length ?? 0;

/** `plans` holds the planner's reply by the number of steps that it is shown. */
const scriptWith =
  (plans, replies = {}) =>
  (request) => {
    if (isJudge(request)) return verdicts(request);
    if (isPlanner(request)) return plans[stepsSeen(request)] ?? plan([]);
    const question = questionOf(request);
    if (replies[question]) return replies[question](request);
    return ANSWERS[question]
      ? submit([ANSWERS[question]])
      : submit([], question === ALL ? "answered" : "not_answered");
  };

describe("a plan", () => {
  it("is asked for again with more room, if thinking used it all", async () => {
    const script = scriptWith([plan([INVOICES, FLIGHTS])]);
    const system = await startSystem({
      script: (request) =>
        isPlanner(request) && request.max_tokens < 4_000
          ? { content: [{ type: "text", text: "First," }], stopReason: "max_tokens" }
          : script(request),
    });
    expect((await system.ask(ALL, { strategy: "plan" })).plan).toHaveLength(2);
  });

  it("is chosen for three questions, and runs on one slot under one bill", async () => {
    const system = await startSystem({
      script: scriptWith([plan([INVOICES, FLIGHTS, PARKING])]),
      env: { COTEJO_SLOTS: "1" },
    });
    const result = await system.ask(ALL);

    expect(result).toMatchObject({ status: "complete", strategy: "plan" });
    expect(result.findings.map(({ claim }) => claim)).toEqual(
      Object.values(ANSWERS).map(({ claim }) => claim),
    );
    expect(result.plan.map(({ status }) => status)).toEqual(["complete", "complete", "complete"]);
    expect(result.prompts).toContain("plan@2");
    // One to plan, one for each step and one to join them.
    expect(result.cost.modelCalls).toBe(5);
    expect(result.cost.usd).toBeCloseTo(system.provider.billedUsd(), 4);
    expect((await system.call(ListRuns)).runs.map(({ id }) => id)).toEqual([result.id]);
    expect((await system.call(GetStats)).rows).toMatchObject([
      { runs: 1, spentUsd: result.cost.usd },
    ]);
    expect(new Set(system.events.map(({ id }) => id))).toEqual(new Set([result.id]));
  });

  it("is partial when one step of three fails, names it and keeps the others (case 17)", async () => {
    const system = await startSystem({
      script: scriptWith([plan([INVOICES, FLIGHTS, PARKING])], { [FLIGHTS]: () => FAILS }),
    });
    const result = await system.ask(ALL, { strategy: "plan" });

    expect(result.status).toBe("partial");
    expect(result.findings.map(({ claim }) => claim)).toEqual([
      EXACT.claim,
      ANSWERS[PARKING].claim,
    ]);
    expect(result.gaps[0].reason).toContain(`"${FLIGHTS}" ended failed`);
  });

  it("is revised with a reason, and is whole once a failed step is replaced", async () => {
    const vague = "What about zeppelins?";
    const revision = { question: FLIGHTS, reason: "The handbook calls them flights.", after: 2 };
    let planned = 0;
    const script = scriptWith({ 0: plan([INVOICES, vague]), 2: plan([revision]) });
    const system = await startSystem({
      // The first plan fails its schema, and is sent back.
      script: (request) =>
        isPlanner(request) && planned++ === 0
          ? use("submit_plan", { steps: "two" })
          : script(request),
    });
    const result = await system.ask(ALL, { strategy: "plan" });

    expect(textOf(system.provider.calls[1].request.messages[0])).toContain("could not be used");
    expect(result.status).toBe("complete");
    expect(result.plan[2]).toMatchObject({ reason: revision.reason, after: result.plan[1].id });
  });

  it("holds steps that each bill their whole lease to the one budget", async () => {
    const questions = [1, 2, 3, 4].map((n) => `How long are invoices of type ${n} kept?`);
    let searches = 0;
    const system = await startSystem({
      script: (request) =>
        isPlanner(request)
          ? plan(questions)
          : { ...use("search", { query: `invoices ${searches++}` }), fillOutput: true },
      provider: { bytesPerToken: 1 },
    });
    const result = await system.ask(ALL, { strategy: "plan", budgetUsd: 0.25 });

    expect(result.status).toBe("budget_exhausted");
    expect(system.provider.billedUsd()).toBeLessThanOrEqual(0.25);
    expect(result.cost.usd).toBeCloseTo(system.provider.billedUsd(), 4);
    expect(searches).toBeGreaterThan(0);
  });

  it("does not say that there is no answer when its steps were cut short", async () => {
    const system = await startSystem({
      script: (request) =>
        isPlanner(request) ? plan([INVOICES, FLIGHTS]) : use("search", { query: "parking" }),
    });
    const result = await system.ask(INVOICES, { strategy: "plan", limits: { cycles: 1 } });
    expect(result).toMatchObject({
      status: "partial",
      answer: "The run ended before it had a checked answer.",
    });
  });

  it("stops its steps when it is cancelled, and keeps what they found and cost", async () => {
    const system = await startSystem({
      script: scriptWith([plan([INVOICES, FLIGHTS])], {
        [FLIGHTS]: () => ({ ...say("…"), delayMs: 60_000 }),
      }),
    });
    const { id } = await system.call(Submit, { question: ALL });
    await eventually(async () => {
      expect((await system.call(GetRun, { id })).plan.map(({ status }) => status)).toEqual([
        "complete",
        "running",
      ]);
      expect(system.provider.calls).toHaveLength(3);
    });
    const result = await system.call(CancelRun, { id });

    expect(result).toMatchObject({
      status: "cancelled",
      findings: [{ claim: EXACT.claim }],
      cost: { modelCalls: 3 },
    });
    expect(result.plan.map(({ status }) => status)).toEqual(["complete", "cancelled"]);
    expect(await system.call(GetBudget)).toMatchObject({ heldUsd: 0, spentUsd: result.cost.usd });
    const ruling = {
      claim: EXACT.claim,
      verdict: "contradicted",
      by: "an operator",
      reason: "No.",
    };
    await expect(system.call(Overrule, { ...ruling, id: result.plan[0].id })).rejects.toThrow(
      `in run ${id}`,
    );
  });
});

it("a tree goes on from its best lines only, and backtracks from a dead end", async () => {
  const [nothing, deadEnd] = ["What about zeppelins?", "What about airships?"];
  const from = (after, question) => plan([{ question, reason: "Promising.", after }]);
  const system = await startSystem({
    script: scriptWith({
      0: plan([INVOICES, FLIGHTS, nothing]),
      3: from(1, deadEnd),
      4: from(2, PARKING),
    }),
  });
  const result = await system.ask(ALL, { strategy: "tree" });

  const open = system.provider.calls
    .filter(({ request }) => isPlanner(request))
    .map(({ request }) =>
      Array.from(
        textOf(request.messages[0]).matchAll(/number="(\d)"[^>]*open="true"/g),
        (m) => m[1],
      ),
    );
  expect(open).toEqual([[], ["1", "2"], ["2"], ["5"]]);
  expect(result).toMatchObject({ status: "complete", strategy: "tree", gaps: [] });
  expect(result.findings).toHaveLength(3);
});

it("a follow-up keeps the documents of the run that it goes on from, which must have finished", async () => {
  const system = await startSystem();
  const { sets: documentSets } = await system.add({
    "old.md": "Receipts are kept for two years.\n",
  });
  const first = await system.ask("How long are receipts kept?", { documentSets });
  const next = await system.ask(FLIGHTS, { follows: first.id });

  expect(next).toMatchObject({
    status: "insufficient_evidence",
    retrieval: { documentsInScope: 1 },
  });
  await expect(system.ask(FLIGHTS, { follows: "nobody" })).rejects.toThrow(
    "no question with the id nobody",
  );
});
