import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { newCheck } from "../kinds/check.ts";
import { newResearch } from "../kinds/research.ts";
import { Policy, PolicyFile } from "../policy/policy.ts";
import { announcementOf } from "./announce.ts";
import { decide, decideAll } from "./decide.ts";

const policy = new Policy(PolicyFile.parse({ guards: { revisions: 5 } }));
const given = { tenant: "t", id: "r", limits: policy.run("t") };
const question = (limits) =>
  newResearch(
    { ...given, limits: { ...given.limits, ...limits }, request: { question: "Why?" } },
    0,
  );
const findingOf = (claim, verdict = "supported", source = "a.md") => ({
  claim,
  verdict,
  reason: "",
  checks: [],
  evidence: [{ source, snapshot: "s", start: 0, end: 1, quote: claim }],
});

const take = ({ job }) => [
  { type: "offer" },
  { type: "takeQuestion", job: job + 1, messageKey: "m", defaultMode: "agent", history: [] },
];
const judge = ({ round }, findings, more) => ({
  type: "judged",
  guards: policy.guards,
  verdicts: { round, findings, answered: true, gaps: [], prompts: [], ...more },
});
const roundOn = (run, ...verdicts) => decideAll(run, [...take(run), judge(run, ...verdicts)], 1);
const overrule = (finding, verdict) => ({
  type: "overrule",
  ruling: { id: "r", finding, verdict, by: "a reviewer", reason: "Read." },
});
const named = ({ effects }) =>
  effects.map(
    ({ type, event, queue, command }) =>
      (event ?? queue)?.path.split(".").at(-1) ?? command?.type ?? type,
  );

function frozen(value) {
  if (typeof value === "object" && value) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

it("says what to do at each stage of a question, and nothing for a message that comes twice", () => {
  const admitted = decide(undefined, { type: "admit", run: question() }, 0);
  expect(named(admitted)).toEqual(["accepted", "offerNext"]);
  const offered = decide(admitted.run, { type: "offer" }, 0);
  expect(named(offered)).toEqual(["admitted"]);
  const { run } = decide(offered.run, take(admitted.run)[1], 0);
  const verdicts = judge(run, [findingOf("A.")]);
  const finishing = decide(run, verdicts, 1);
  expect(named(finishing)).toEqual(["passed", "closed", "finished", "flush", "announced"]);

  expect(decide(finishing.run, verdicts, 2)).toEqual({ run: finishing.run, effects: [] });
  expect(decide(finishing.run, { type: "announceAgain" }, 2).effects).toEqual(finishing.effects);
  expect(decide(finishing.run, finishing.effects.at(-1).command, 2).run.stage).toBe("finished");
});

it("still sends `finished` for a result that a person amends before it was announced", () => {
  const { run } = roundOn(question(), [findingOf("A.")]);
  const early = decide(run, overrule("f1", "contradicted"), 2);
  expect(named(early)).toEqual(expect.arrayContaining(["finished", "amended"]));
  // The first announcement was of a result that no longer stands.
  const late = { type: "announced", what: announcementOf(run) };
  expect(decide(early.run, late, 3).run.stage).toBe("finishing");
  expect(named(decideAll(run, [late, overrule("f1", "contradicted")], 2))).not.toContain(
    "finished",
  );
});

it("leaves a run as it is for a command of another kind, and takes its id for a conflict", () => {
  const check = newCheck(given, { claims: [{ id: "c", claim: "A.", evidence: [] }] }, 0);
  expect(decide(check, judge(check, []), 1)).toEqual({ run: check, effects: [] });
  expect(decide(check, { type: "admit", run: question() }, 1).reply).toBe("conflict");
});

it("keeps a rejected claim's id when it passes on another source", () => {
  const first = roundOn(question(), [findingOf("A."), findingOf("B.", "unsupported")]).run;
  const { result } = roundOn(first, [findingOf("C."), findingOf("B.", "supported", "b.md")]).run;
  expect(result.findings.map(({ id, claim }) => `${id} ${claim}`)).toEqual([
    "f1 A.",
    "f3 C.",
    "f2 B.",
  ]);
});

it("gives findings ids that are distinct and lasting, keeps no more than the limit, and alters nothing that it is given", () => {
  const finding = fc
    .tuple(
      fc.constantFrom("A.", "B.", "C.", "D."),
      fc.constantFrom("supported", "unsupported"),
      fc.constantFrom("a.md", "b.md"),
    )
    .map((parts) => findingOf(...parts));
  const rounds = fc.array(fc.array(finding, { maxLength: 6 }), { minLength: 1, maxLength: 4 });
  const property = fc.property(
    rounds,
    fc.integer({ min: 1, max: 8 }),
    fc.nat(),
    (proposals, most, pick) => {
      const claimOf = new Map();
      function look({ checked, result }) {
        const [passed, rejected] = [
          result?.findings ?? checked.passed,
          (result ?? checked).rejected,
        ];
        const all = [...passed, ...rejected];
        expect(Math.max(passed.length, rejected.length)).toBeLessThanOrEqual(most);
        expect(new Set(all.map(({ id }) => id)).size).toBe(all.length);
        for (const { id, claim } of all)
          expect(claimOf.get(id) ?? claimOf.set(id, claim).get(id)).toBe(claim);
        return all;
      }
      let run = question({ findings: most });
      for (const findings of proposals) look((run = roundOn(frozen(run), frozen(findings)).run));
      run = decide(frozen(run), { type: "cancel" }, 2).run;
      const all = look(run);
      const target = all[pick % all.length];
      if (!target) return;
      const verdict = target.verdict === "supported" ? "partial" : "supported";
      const { result } = decide(frozen(run), overrule(target.id, verdict), 3).run;
      const after = [...result.findings, ...result.rejected];
      expect(after.filter(({ reviewed }) => reviewed)).toMatchObject([{ id: target.id, verdict }]);
      expect(new Set(after.map(({ id }) => id))).toEqual(new Set(all.map(({ id }) => id)));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1_000 });
});

describe("a run of 20 seconds", () => {
  const asked = question({ seconds: 20 });
  const { run } = decideAll(asked, take(asked), 0);
  const terms = { amounts: {}, grant: {}, forCritic: {}, shared: [], circuits: [], reserved: true };
  function leaseFor(role, now, state = run) {
    const holder = { role, round: 0, fence: 1 };
    const request = { leaseId: "l", holder, call: { kind: "model", purpose: "judge" } };
    return decide(state, { type: "lease", request, terms }, now).reply;
  }
  const sweep = (now, state = run) => decide(state, { type: "endIfOverdue" }, now).run;

  it("keeps its last five for the critic, and lets no call outlast them", () => {
    expect(leaseFor("researcher", 1_000).timeoutMs).toBe(14_000);
    expect(leaseFor("researcher", 15_000).cause).toBe("deadline");
    expect(leaseFor("critic", 1_000).timeoutMs).toBe(19_000);
    expect(leaseFor("critic", 20_000).cause).toBe("deadline");
  });

  it("ends without a worker that hangs", () => {
    expect(sweep(22_000).result).toBeUndefined();
    expect(sweep(24_000).result.gaps[0].reason).toContain("limit of 20 seconds");
  });

  it("still has its findings checked, once, if its limit passed while nothing ran", () => {
    const woken = sweep(3_600_000);
    expect(leaseFor("critic", 3_610_000, woken).timeoutMs).toBe(50_000);
    expect(sweep(7_200_000, woken).result).toBeDefined();
  });
});
