import { describe, expect, it } from "vitest";
import {
  Approve,
  GetReview,
  GetRun,
  GetStats,
  ListReviews,
  Overrule,
  Reject,
  SearchMemory,
  Submit,
} from "#contracts";
import {
  EXACT,
  finding,
  inTurn,
  INVOICES,
  isJudge,
  questionOf,
  REWORDED,
  submit,
  turnOf,
  use,
  verdicts,
} from "./fakes/scripts.ts";
import { cotejo } from "./support/command.ts";
import { eventually, HANDBOOK, startSystem } from "./support/system.ts";

const SIGNED = { by: "an operator", reason: "I have read it." };
const THREE_CYCLES = inTurn(
  submit([EXACT], "continuing"),
  use("search", { query: "flights" }),
  submit([]),
);
const cycles = (count) => ({ defaults: { run: { cycles: count } } });

describe("a run that goes over its cycle limit", () => {
  it("waits for a person, who can see it and resume it from its checkpoint with more budget", async () => {
    const system = await startSystem({ script: THREE_CYCLES, policy: cycles(2) });
    const command = async (...args) => cotejo(args, system.env);
    await system.call(Submit, { id: "long", question: INVOICES, budgetUsd: 0.1 });
    expect((await system.paused("long")).cause).toBe("cycles");

    expect((await command("review", "list", "--json")).json).toMatchObject([
      { id: "long", status: "paused" },
    ]);
    expect((await system.call(ListReviews, {}, "other")).runs).toEqual([]);
    expect((await command("review", "show", "long")).stdout).toMatch(
      /limit of 2 cycles.*supported: Invoices.*granted.*refused.*paused/s,
    );
    const approved = await command(
      "review",
      "approve",
      "long",
      "--json",
      "--by",
      "Ops",
      "--reason",
      "Go on",
      "--add-budget",
      "1",
    );
    expect(approved.json).toMatchObject([
      { status: "complete", findings: [{ claim: EXACT.claim }] },
    ]);
    expect(system.provider.calls.map(({ request }) => turnOf(request))).toEqual([0, 1, 2]);
    expect((await system.storedRun("long")).limits.amounts.microUsd).toBe(1_100_000);

    const trace = (await command("runs", "trace", "long", "--json")).json;
    expect(new Set(trace.map(({ type }) => type))).toEqual(
      new Set(
        "accepted granted settled refused verdict advice paused approved finished".split(" "),
      ),
    );
    expect(trace.find(({ type }) => type === "approved")).toMatchObject({
      by: "Ops",
      reason: "Go on",
    });
    expect(await command("review", "approve", "long")).toMatchObject({
      code: 2,
      stderr: "cotejo: Run long is not waiting for review.\n",
    });
  });

  it("finishes as partial at its deadline, and `ask` says what to do meanwhile", async () => {
    const system = await startSystem({ script: THREE_CYCLES });
    const { json, stderr } = await cotejo(
      ["ask", "--json", "--id", "x", "--max", "cycles=2", "--max", "seconds=5", INVOICES],
      system.env,
    );
    expect(stderr).toContain("cotejo review approve x");
    expect(json).toMatchObject([{ status: "partial", findings: [{ claim: EXACT.claim }] }]);
    expect(json[0].gaps[0].reason).toContain("Nobody reviewed it in time.");
    await expect(system.call(Approve, { id: "x", ...SIGNED })).rejects.toMatchObject({
      code: "conflict",
    });
  });

  it("has a higher limit once its tenant's runs have shown that they need one", async () => {
    const script = (request) =>
      questionOf(request) === INVOICES ? submit([EXACT]) : THREE_CYCLES(request);
    const system = await startSystem({ script, policy: cycles(1) });
    const harder = () =>
      system.ask("For how long are invoices kept?", { limits: { reviewSeconds: 0 } });
    await Promise.all(Array.from({ length: 48 }, () => system.ask(INVOICES)));
    expect((await harder()).status).toBe("partial");
    await system.ask(INVOICES);
    await eventually(async () => expect((await harder()).status).toBe("complete"));
  });
});

it("does not let a decision on one pause fall on the next", async () => {
  const sums = [1, 2, 3].map((n) => use("calculate", { expression: `${n} + 100` }));
  const system = await startSystem({
    script: inTurn(...sums, submit([EXACT])),
    policy: { tools: { calculate: { approval: true } } },
  });
  const review = (...args) => cotejo(["review", ...args, "--tenant", "legal"], system.env);
  const waiting = async () => (await system.call(GetReview, { id: "r" }, "legal")).review;
  await system.add(HANDBOOK, "legal");
  await system.call(Submit, { id: "r", question: INVOICES }, "legal");
  const first = await eventually(waiting);

  const approved = await review("approve", "r", "--pause", String(first.pause));
  const second = await waiting();
  expect(second.pause).toBeGreaterThan(first.pause);
  expect(approved.stderr).toMatch(/Approved: .*1 \+ 100.*paused: .*2 \+ 100/s);
  expect(approved.stderr).toContain(
    `\`cotejo review approve r --pause ${second.pause} --tenant legal\``,
  );

  expect(await review("approve", "r", "--pause", String(first.pause))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/nothing was decided.*2 \+ 100/),
  });
  await expect(
    system.call(Reject, { id: "r", pause: first.pause, ...SIGNED }, "legal"),
  ).rejects.toMatchObject({ code: "conflict" });
  expect(await waiting()).toEqual(second);

  // A caller that names no pause decides the current one.
  await system.call(Approve, { id: "r", ...SIGNED }, "legal");
  await eventually(async () => expect((await waiting()).reason).toContain("3 + 100"));
});

describe("a person", () => {
  it("overrules a passed finding, which leaves the answer and memory, with name and reason on record", async () => {
    const system = await startSystem();
    const recalled = async () => (await system.call(SearchMemory, { query: "invoices" })).memories;
    await system.ask(INVOICES, { id: "r" });
    await eventually(async () => expect(await recalled()).toHaveLength(1));
    const args = [
      "review",
      "overrule",
      "r",
      "SEVEN",
      "--verdict",
      "contradicted",
      "--by",
      "Audit",
      "--reason",
      "Out of date",
    ];
    const [result] = (await cotejo([...args, "--json"], system.env)).json;

    expect(result).toMatchObject({
      status: "insufficient_evidence",
      findings: [],
      rejected: [
        {
          verdict: "contradicted",
          reason: "Out of date",
          reviewed: { by: "Audit", criticVerdict: "supported" },
        },
      ],
    });
    expect(result.answer).not.toContain("seven");
    expect((await system.call(GetRun, { id: "r" })).result).toEqual(result);
    expect(system.eventsOf("r", "amended").at(-1).body).toEqual(result);
    expect(system.eventsOf("r", "finished")).toHaveLength(1);
    expect((await cotejo(["runs", "trace", "r"], system.env)).stdout).toContain(
      "supported to contradicted, by Audit",
    );
    await eventually(async () => expect(await recalled()).toEqual([]));
    await system.ask(INVOICES);
    expect(await recalled()).toEqual([]);
  });

  it("can pass a claim that the judge rejected, but never one whose quote is not real", async () => {
    const invented = finding("Invoices are kept for ever.");
    const script = (request) =>
      isJudge(request) ? verdicts(request, () => "partial") : submit([REWORDED, invented]);
    const system = await startSystem({ script });
    await system.ask(INVOICES, { id: "r" });
    const pass = ({ claim }) =>
      system.call(Overrule, { id: "r", claim, verdict: "supported", ...SIGNED });
    await expect(pass(invented)).rejects.toThrow("nobody can pass it");
    const result = await pass(REWORDED);
    expect(result).toMatchObject({
      status: "partial",
      answer: `${REWORDED.claim} [1]`,
      rejected: [{ claim: invented.claim }],
    });
    expect(await pass(REWORDED)).toEqual(result);
  });
});

it("lists dead letters, and replays one whose run failed as a new run", async () => {
  const system = await startSystem({ roles: ["gatekeeper", "library", "critic", "memory"] });
  const letters = async () => (await cotejo(["dead-letters", "list", "--json"], system.env)).json;
  await system.call(Submit, { id: "doomed", question: INVOICES });
  system.bare.publish("cotejo.v1.default.internal.work.doomed.proposed", "{}");
  await eventually(() => expect(system.eventsOf("doomed", "finished")).toHaveLength(1));
  system.bare.publish("cotejo.v1.default.request.research", "not JSON");
  await eventually(async () => expect(await letters()).toHaveLength(2));
  const [job, request] = await letters();
  await system.host("researcher");

  const replay = ({ id }) => cotejo(["dead-letters", "replay", "--json", id], system.env);
  const [first, again] = [await replay(job), await replay(job)];
  expect(first.json).toMatchObject([{ id: `replay-${job.id}`, status: "complete" }]);
  expect(again.json).toEqual(first.json);
  expect(await replay(request)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("malformed JSON"),
  });
  expect(await letters()).toMatchObject([{ replayedAs: `replay-${job.id}` }, { body: "not JSON" }]);
});

it("shows in stats which kind of run is the expensive one", async () => {
  const script = (request) => {
    const question = isJudge(request) ? "" : questionOf(request);
    if (question.includes("broken")) return { status: 400 };
    if (question.includes("plazas")) {
      const wrong = finding("El aparcamiento tiene 99 plazas.", "El aparcamiento tiene 42 plazas.");
      return {
        ...inTurn(submit([wrong]), submit([finding("El aparcamiento tiene 42 plazas.")]))(request),
        fillOutput: true,
      };
    }
    return submit([EXACT]);
  };
  const documents = {
    "retention.md": HANDBOOK["retention.md"],
    "oficina.txt": `${"Relleno sin más.\n\n".repeat(700)}${HANDBOOK["oficina.md"]}`,
  };
  const system = await startSystem({ script, documents });
  const easy = await Promise.all([1, 2].map(() => system.ask(INVOICES, { label: "easy" })));
  const hard = await system.ask("¿Cuántas plazas tiene el aparcamiento?", { label: "hard" });
  await system.ask("What is broken?");
  await system.ask(INVOICES, { tenant: "other" });
  for (const [{ id }, verdict] of [
    [easy[0], "supported"],
    [easy[1], "partial"],
  ]) {
    await system.call(Overrule, { id, claim: EXACT.claim, verdict, ...SIGNED });
  }

  const rowsBy = async (by) => (await system.call(GetStats, { by })).rows;
  const [all] = await rowsBy(undefined);
  expect(all).toMatchObject({
    runs: 4,
    completed: 2,
    availability: 0.75,
    criticAcceptance: 2 / 3,
    humanAcceptance: 0.5,
  });
  expect(all.usdPerCompleted).toBeCloseTo(system.provider.billedUsd() / 2, 5);
  expect(all.latencyMs.p99).toBeGreaterThanOrEqual(all.latencyMs.p50);
  const dearest = {
    label: "hard",
    language: "es",
    sourceType: "txt",
    sourceSize: "10k to 100k characters",
  };
  for (const [by, group] of Object.entries(dearest)) {
    expect((await rowsBy(by))[0]).toMatchObject({
      group,
      runs: 1,
      criticAcceptance: 0,
      usdPerCompleted: hard.cost.usd,
    });
  }
  expect((await cotejo(["stats", "--by", "tenant"], system.env)).stdout).toMatch(
    /^tenant +runs.*\ndefault +4 +75\.0%.*\nother +1 /,
  );
});
