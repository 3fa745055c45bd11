import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { DecideAnswer, GetRun, ListAnswers, Overrule, WithdrawAnswer } from "#contracts";
import { finding, findingIn, isJudge, questionOf, submit, use, verdicts } from "./fakes/scripts.ts";
import { cotejo } from "./support/command.ts";
import { scratch, startSystem } from "./support/system.ts";

const AT_REST = "Backups are encrypted at rest.";
const KEYS = "Keys are rotated every 90 days.";
const POLICY = `# Backups\n\n${AT_REST}\n\n# Keys\n\n${KEYS}\n`;
const ASKED = "Are backups encrypted at rest?";
const REWORDED = "Do you encrypt backups at rest?";
const ANA = { by: "ana", version: 0 };

function script(request) {
  if (isJudge(request)) return verdicts(request);
  if (request.tools?.[0]?.name === "submit_plan") {
    const steps = [ASKED, "Who has the keys?"].map((question) => ({ question, reason: "Asked." }));
    return use("submit_plan", { steps, more: false });
  }
  const found = /backups/i.test(questionOf(request)) && findingIn(request, AT_REST);
  if (!found) return submit([], "not_answered");
  const claim = questionOf(request).startsWith("Say") ? "At rest, backups are encrypted." : AT_REST;
  return submit([finding(claim, AT_REST, found.evidence[0].passage)]);
}

const start = () => startSystem({ script, documents: { "policy.md": POLICY } });

it("gives an approved answer to the same question, until its source changes", async () => {
  const system = await start();
  const { id } = await system.ask(ASKED);
  const decision = { ...ANA, id, answer: "Y", quotes: [{ quote: KEYS }] };
  await expect(
    system.call(DecideAnswer, { ...decision, quotes: [{ quote: "Keys are never rotated." }] }),
  ).rejects.toThrow("was not found");
  const decided = await system.call(DecideAnswer, decision);
  expect(decided).toMatchObject({
    version: 1,
    short: { value: "yes", review: false },
    findings: [{ claim: AT_REST }, { claim: KEYS, reviewed: { by: "ana" } }],
  });
  expect(await system.call(DecideAnswer, decision)).toEqual(decided);
  await expect(system.call(DecideAnswer, { ...ANA, id, by: "bo" })).rejects.toThrow(
    /version 1, not 0.*ana /,
  );
  const ruling = { ...ANA, id, finding: "f1", verdict: "unsupported", reason: "No." };
  await expect(system.call(Overrule, ruling)).rejects.toThrow("version 1, not 0");

  const calls = system.provider.calls.length;
  await system.add({ "policy.md": `# Scope\n\nThis binds everyone.\n\n${POLICY}` });
  for (const mode of ["agent", "extractive"]) {
    const given = await system.ask(REWORDED, { mode });
    expect(given.approval).toEqual({ ...decided.approval, from: { id, question: ASKED } });
    expect(given.findings[0].evidence[0].start).toBe(POLICY.indexOf(AT_REST) + 31);
  }
  expect(system.provider.calls).toHaveLength(calls);

  const { sets } = await system.add({ "other.md": "Backups are on tape." });
  const misses = [
    await system.ask("Are backups encrypted in transit?"),
    await system.ask(ASKED, { documentSets: sets }),
    await system.ask(ASKED, { memory: false }),
    await system.ask(ASKED, { tenant: "other" }),
    await system.add({ "policy.md": POLICY.replace("90", "30") }).then(() => system.ask(ASKED)),
  ];
  expect(misses.filter(({ approval }) => approval)).toEqual([]);
});

it("keeps an overruled claim out of copies and of later answers, however it is worded", async () => {
  const system = await start();
  const [first, copy] = [await system.ask(ASKED), await system.ask(ASKED)];
  expect(copy.reused.from).toBe(first.id);
  const ruling = { by: "ana", finding: "f1", reason: "Not yet true." };
  await system.call(Overrule, { ...ruling, id: first.id, verdict: "contradicted" });
  const later = [
    (await system.call(GetRun, { id: copy.id })).result,
    await system.ask(ASKED),
    await system.ask("Say how backups are protected."),
  ];
  for (const result of later)
    expect(result).toMatchObject({
      findings: [],
      rejected: [{ verdict: "contradicted", reviewed: { by: "ana" } }],
    });
  await system.call(Overrule, { ...ruling, id: first.id, verdict: "supported" });
  expect((await system.ask("Say it of backups.")).findings).toHaveLength(1);

  const { id, plan } = await system.ask("What is protected, and by whom?", { strategy: "plan" });
  await system.call(Overrule, { ...ruling, id, verdict: "unsupported" });
  const { result: step } = await system.call(GetRun, { id: plan[0].id });
  expect(step).toMatchObject({ findings: [], rejected: [{ reviewed: { by: "ana" } }] });
});

it("writes reviewed answers into the questionnaire, and imports it next time", async () => {
  const system = await start();
  const folder = scratch({ "q.csv": `Question,Answer,Comment\n${ASKED},,\nAre you insured?,,\n` });
  const run = async (...args) => expect(await cotejo(args, system.env)).toMatchObject({ code: 0 });
  const [input, draft, clean] = ["q", "draft", "clean"].map((name) => join(folder, `${name}.csv`));
  const fill = () => run("fill", input, "--id", "q3", "-o", draft, "--clean", clean);
  await fill();
  await system.call(DecideAnswer, { ...ANA, id: "q3-00001", answer: "yes" });
  await run("review", "edit", "q3-00002", "--by", "bo", "--answer", "No", "--comment", "From May.");
  await fill();
  expect(readFileSync(draft, "utf8")).toMatch(
    /insured\?,No,"\[Answered by bo .*not checked.* From May/,
  );
  expect(readFileSync(draft, "utf8")).not.toContain("REVIEW");
  expect(readFileSync(clean, "utf8")).toContain("insured?,No,From May.");

  for (const id of ["q3-00001", "q3-00002"]) await system.call(WithdrawAnswer, { id });
  expect((await system.call(ListAnswers)).answers).toEqual([]);
  expect((await system.ask("Are you insured?")).approval).toBeUndefined();

  writeFileSync(draft, `${readFileSync(draft, "utf8")}"If yes, by whom?",Acme,\n`);
  await run("review", "import", draft, "--by", "cy");
  expect((await system.call(ListAnswers)).answers).toHaveLength(2);
  expect(await system.ask("Is your company insured?")).toMatchObject({
    short: { value: "no" },
    confidence: { level: "none" },
    approval: { by: "cy", kind: "own", file: "draft.csv", comment: "From May." },
  });
  expect((await system.ask(REWORDED)).findings[0].evidence[0].quote).toBe(AT_REST);
});
