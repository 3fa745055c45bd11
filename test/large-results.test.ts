import { expect, it } from "vitest";
import {
  Approve,
  CancelRun,
  CHECK_LIMITS,
  citations,
  EraseTenant,
  GetResult,
  GetReview,
  GetRun,
  jsonBytes,
  LIMITS,
  Overrule,
  Submit,
} from "#contracts";
import { EXACT, finding, inTurn, INVOICES, isJudge, submit, verdicts } from "./fakes/scripts.ts";
import { cotejo } from "./support/command.ts";
import { gatewayFor } from "./support/gateway.ts";
import { asReleased } from "./support/released.ts";
import { dump } from "./support/replica.ts";
import { eventually, startSystem } from "./support/system.ts";

const SIGNED = { by: "an operator", reason: "I have read it." };
const SENTENCE = `Invoices are kept under the heading ${"保存期間 ".repeat(250)}for seven years.`;
const QUOTE = { passage: "p1", quote: SENTENCE };
const CALLS = 9;

let turns = 0;
/** Twelve findings a call, each with three long quotes. The judge passes them all. */
function prolific(request) {
  if (isJudge(request)) return verdicts(request);
  const turn = turns++;
  if (turn >= CALLS) return submit([]);
  const claimOf = (n) =>
    `Invoices are kept for seven years, says clerk ${"a".repeat(turn + 1)}${"b".repeat(n + 1)}.`;
  const findings = Array.from({ length: 12 }, (_, n) => ({
    claim: claimOf(n),
    evidence: [QUOTE, QUOTE, QUOTE],
  }));
  return submit(findings, "continuing");
}

it("carries a result that is larger than a message through a pause, to every kind of client", async () => {
  const system = await startSystem({
    script: prolific,
    // Each reply must fit in max_tokens.
    provider: { bytesPerToken: 32 },
    policy: {
      defaults: { run: { findings: 150, cycles: CALLS, usd: 50, tokens: 1e8 }, day: { usd: 50 } },
    },
    documents: { "retention.md": SENTENCE },
  });
  const id = "large";
  const all = 12 * CALLS;
  await system.call(Submit, { id, question: INVOICES, strategy: "loop" });
  await system.paused(id);
  const review = await system.call(GetReview, { id });
  expect(review.abridged).toEqual({ findings: all, rejected: 0 });
  await system.call(Approve, { id, ...SIGNED });

  const whole = await system.client().result(id);
  expect(jsonBytes(whole)).toBeGreaterThan(2 ** 20);
  expect(whole.findings.map(({ id }) => id)).toEqual(
    Array.from({ length: all }, (_, n) => `f${n + 1}`),
  );
  expect(whole).not.toHaveProperty("abridged");

  // A released client gets the first findings, an answer that cites only those, and a gap that says so.
  const sent = await eventually(() => system.eventsOf(id, "finished")[0].body);
  const seen = asReleased("event.finished", sent);
  expect(sent.abridged).toEqual({ findings: all, rejected: 0 });
  expect(sent.findings).toEqual(whole.findings.slice(0, seen.findings.length));
  expect(seen.answer.match(/\[\d+\]/g)).toHaveLength(
    seen.findings.length * citations(seen.findings).quotes.length,
  );
  expect(seen.gaps.at(-1).reason).toContain(`of the ${all} findings`);
  await eventually(async () => expect((await system.storedRun(id)).result).toEqual(sent));

  const first = await system.call(GetResult, { id });
  const reader = await (await gatewayFor(system)).signIn("reader");
  expect((await reader(`GET /v1/runs/${id}`)).body.result).toEqual(whole);
  expect((await reader(`GET /v1/runs/${id}/result`)).headers.get("link")).toContain(first.next);
  expect(await system.call(CancelRun, { id })).toEqual(whole);
  expect(await system.ask("And contracts?", { follows: id })).toMatchObject({
    status: "insufficient_evidence",
    gaps: [],
  });

  // The last finding is one that no message had room for.
  const args = ["review", "overrule", id, `f${all}`, "--verdict", "partial", "--reason", "No."];
  const [amended] = (await cotejo([...args, "--json"], system.env)).json;
  expect([amended.findings.length, amended.rejected]).toMatchObject([all - 1, [{ id: `f${all}` }]]);
  expect((await system.call(GetRun, { id })).result).toEqual(amended);
  await expect(system.call(GetResult, { id, cursor: first.next })).rejects.toThrow("was amended");
  await expect(system.call(GetResult, { id, cursor: "1.99" })).rejects.toMatchObject({
    code: "invalid",
  });
  const pages = system.db.collection("gatekeeper_result_pages");
  expect(await pages.countDocuments({ _id: /^default:large:0:/ })).toBe(0);

  await system.call(EraseTenant, { confirm: "default" }, "default");
  expect(await dump(system)).not.toContain("clerk");
  expect((await (await system.bus.manager()).streams.info("COTEJO_PARTS")).state.messages).toBe(0);
});

it("keeps every quote of a large check whole, and every verdict in the message", async () => {
  const system = await startSystem({ documents: { "retention.md": SENTENCE } });
  const claims = Array.from({ length: CHECK_LIMITS.claims }, (_, n) => ({
    id: `c${n}`,
    claim: SENTENCE,
    evidence: [{ source: "retention.md" }],
  }));
  const whole = await system.client().check({ id: "k", claims });
  expect(jsonBytes(whole)).toBeGreaterThan(LIMITS.messageBytes);
  expect(whole.claims).toMatchObject(
    claims.map(({ id }) => ({ id, claim: SENTENCE, evidence: [{ quote: SENTENCE }] })),
  );

  const sent = asReleased(
    "event.finished",
    await eventually(() => system.eventsOf("k", "finished")[0].body),
  );
  const verdictsIn = (result) => result.claims.map(({ id, verdict }) => [id, verdict]);
  expect(verdictsIn(sent)).toEqual(verdictsIn(whole));

  await system.client().purgeDocument({ source: "retention.md" });
  expect(await dump(system)).not.toContain("保存期間");
  expect(verdictsIn(await system.client().result("k"))).toEqual(verdictsIn(whole));
});

it("holds a run to the findings that its request allows, and pages a small result too", async () => {
  const other = finding("Job applications are deleted after 6 months.");
  const system = await startSystem({ script: inTurn(submit([EXACT, other]), submit([EXACT])) });
  const result = await system.ask(INVOICES, { limits: { findings: 1 }, strategy: "loop" });
  expect(result.findings).toMatchObject([{ id: "f1", claim: EXACT.claim }]);
  const { json, next } = await system.call(GetResult, { id: result.id });
  expect([JSON.parse(json), next]).toEqual([result, undefined]);

  const overrule = (named) =>
    system.call(Overrule, { id: result.id, verdict: "partial", ...SIGNED, ...named });
  await expect(overrule({})).rejects.toThrow("Name the finding");
  await expect(overrule({ finding: "f2" })).rejects.toThrow("no finding with that id");
});
