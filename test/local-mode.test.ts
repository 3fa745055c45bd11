import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { CancelRun, completeOn, endTurnOn, Overrule, Submit, TakeTurn } from "#contracts";
import { sleep } from "#runtime";
import { finding, INVOICES, isJudge, questionOf, use, verdicts } from "./fakes/scripts.ts";
import { tinyLanguageModel } from "./fakes/tiny-language-model.ts";
import { startHub } from "./fakes/tiny-models.ts";
import { cotejo } from "./support/command.ts";
import { eventually, scratch, startSystem } from "./support/system.ts";

const KEPT = finding("Invoices are kept for seven years.");
const answering = (value, statement) =>
  use("submit_findings", { findings: [KEPT], state: "answered", short: { value, statement } });

it("runs a model from the hub under leases, at no price, and lets no unchecked value through", async () => {
  const hub = await startHub({ "test/tiny": tinyLanguageModel() });
  const env = {
    HF_ENDPOINT: hub.url,
    COTEJO_ANSWER_MODEL: "test/tiny",
    COTEJO_ANSWER_THREADS: "1",
  };
  const system = await startSystem({ env: { ...env, XDG_CACHE_HOME: scratch() } });
  await system.spawn("answerer");

  const { json, stderr } = await cotejo(["ask", "--mode", "local", "--json", INVOICES], system.env);
  expect(stderr).toContain("The model is tiny. Its first use downloads test/tiny");
  const [result] = json;
  expect(result).toMatchObject({
    mode: "extractive",
    runMode: "local",
    models: ["tiny"],
    prompts: ["local@2"],
    status: "insufficient_evidence",
    findings: [],
    cost: { usd: 0 },
    short: { type: "number", value: null, review: true },
  });
  expect(result.short.nearest[0].quote).toBe(KEPT.claim);
  const { trail } = await system.storedRun(result.id);
  const calls = trail.filter(({ type, call }) => type === "granted" && call === "tiny");
  expect(calls).toHaveLength(result.cost.modelCalls);
  expect(calls.length).toBeGreaterThan(1);

  const limited = await system.ask(INVOICES, {
    mode: "local",
    memory: false,
    limits: { modelCalls: 1 },
  });
  expect(limited).toMatchObject({ status: "budget_exhausted", cost: { modelCalls: 1 } });
  expect(limited.short).toBeUndefined();
});

it("names a model file that is missing or damaged, and answers in no other mode", async () => {
  const system = await startSystem();
  const folder = scratch({ "bad.gguf": "not a model" });
  const ask = (file) =>
    cotejo(["ask", "--mode", "local", "--json", INVOICES], {
      ...system.env,
      COTEJO_ANSWER_MODEL: join(folder, file),
    });
  const missing = await ask("none.gguf");
  expect(missing).toMatchObject({ code: 2, stdout: "" });
  expect(missing.stderr).toMatch(/none\.gguf, and there is no such file/);
  const damaged = await ask("bad.gguf");
  expect(damaged.json).toMatchObject([{ status: "failed", runMode: "local", findings: [] }]);
  expect(damaged.stderr).toMatch(/bad\.gguf cannot be loaded, and may be damaged/);
});

it("does not count the wait for the model against a run, and frees the model on a cancellation", async () => {
  const system = await startSystem();
  const seen = { asks: 0, prompts: 0, ended: 0, hangs: false };
  const usage = { input: 1, output: 0, cacheRead: 0, cacheWrite: 0 };
  const stops = [
    system.bus.serve(TakeTurn, async () =>
      seen.asks++ < 12
        ? sleep(100).then(() => ({ waiting: "Busy." }))
        : { replica: "r", turn: "t", model: "silent" },
    ),
    system.bus.serve(completeOn("r"), async () => {
      seen.prompts++;
      return seen.hangs
        ? sleep(50).then(() => ({}))
        : { completion: { probabilities: [1], text: "", usage } };
    }),
    system.bus.serve(endTurnOn("r"), () => ({ ended: seen.ended++ })),
  ];
  onTestFinished(() => Promise.all(stops.map((stop) => stop())));

  const waited = await system.ask(INVOICES, { mode: "local" });
  expect(waited).toMatchObject({ status: "insufficient_evidence", short: { value: null } });
  const { deadline, acceptedAt, limits } = await system.storedRun(waited.id);
  expect(deadline - acceptedAt).toBeGreaterThan(limits.seconds * 1_000 - 60_000 + 1_100);
  expect(waited.short.reason).toContain("Not stated in the 3 documents");

  Object.assign(seen, { prompts: 0, ended: 0, hangs: true });
  const { id } = await system.call(Submit, { question: INVOICES, mode: "local" });
  await eventually(() => expect(seen.prompts).toBeGreaterThan(0));
  expect(await system.call(CancelRun, { id })).toMatchObject({ status: "cancelled" });
  await eventually(() => expect(seen.ended).toBe(1));
});

it("checks agent mode's short answer, keeps it through reuse, and withdraws it with its finding", async () => {
  const replies = {
    [INVOICES]: answering("seven years", "Invoices are kept for seven years."),
    "Are invoices kept for at least ten years?": answering(
      "yes",
      "Invoices are kept for at least ten years.",
    ),
    "Are invoices encrypted?": answering("yes", "Invoices are encrypted."),
  };
  const script = (request) =>
    isJudge(request)
      ? verdicts(request, (claim) => (claim.includes("encrypted") ? "unsupported" : "supported"))
      : replies[questionOf(request)];
  const system = await startSystem({ script });
  const [value, threshold, beside] = await Promise.all(
    Object.keys(replies).map((q) => system.ask(q)),
  );
  const short = { type: "number", value: "seven years", findings: ["f1"], review: false };
  expect(value).toMatchObject({ status: "complete", short });
  expect(threshold.short).toMatchObject({ type: "yesno", value: "no" });
  expect(beside).toMatchObject({
    status: "partial",
    short: { value: null, suggestion: "yes", review: true },
  });
  expect(await system.ask(INVOICES)).toMatchObject({ reused: { from: value.id }, short });

  const ruling = { id: value.id, finding: "f1", verdict: "unsupported", by: "ana", reason: "Old." };
  expect(await system.call(Overrule, ruling)).toMatchObject({
    status: "insufficient_evidence",
    short: { value: null, findings: [], suggestion: "seven years", review: true },
  });
  await expect(system.call(Submit, { question: INVOICES, answerType: "choice" })).rejects.toThrow(
    "needs its choices",
  );
});
