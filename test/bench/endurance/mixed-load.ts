// What the soak does, over and over. Each action throws unless it ends as it should.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { CancelRun, RemoveDocument, SearchMemory, Submit } from "#contracts";
import * as scripts from "../../fakes/scripts.ts";
import { readUntil } from "../../support/gateway.ts";

const SITES = 40;
const SLOWLY = "Take your time.";

const factOf = (n) => `The deposit for project site${n % SITES} is ${100 + (n % SITES)} euros.`;
const questionOf = (n) => `What is the deposit for project site${n % SITES}?`;

export const AGREEMENTS = Array.from({ length: SITES }, (_, n) => {
  const text = `# Agreement ${n}\n\n${`Clause ${n} covers the client. `.repeat(20)}\n\n${factOf(n)}\n`;
  return { name: `agreement-${n}.md`, origin: `agreement-${n}.md`, bytes: Buffer.from(text) };
});

/** A researcher that searches once and rewords what it finds, and a judge that agrees. */
export function script(request, call) {
  // The fake would otherwise keep every prompt.
  call.request = undefined;
  if (scripts.isJudge(request)) return scripts.verdicts(request);
  const question = scripts.questionOf(request);
  const site = Number(/site(\d+)/.exec(question)[1]);
  const delayMs = question.includes(SLOWLY) ? 5_000 : 50;
  if (scripts.turnOf(request) === 0)
    return { ...scripts.use("search", { query: `deposit site${site}` }), delayMs };
  const found = scripts.findingIn(request, factOf(site));
  const claim = `Project site${site} takes a deposit of ${100 + site} euros.`;
  return { ...scripts.submit(found ? [{ ...found, claim }] : []), delayMs };
}

/** `as` has a tenant's name, its client on the bus, its caller over HTTP, and a bare connection. */
const ACTIONS = {
  async agentRun({ client }, n, id) {
    // A new question, so that no answer is reused. Its facts repeat, so that memory stops learning.
    const question = `${questionOf(n)} It is for case ${n}.`;
    const request = { id, question, user: `user${n % 5}`, strategy: "loop" };
    assert.equal((await client.ask(request)).status, "complete");
  },
  async streamedRun({ http }, n, id) {
    await http("POST /v1/runs", { id, question: questionOf(n), memory: false });
    const events = await readUntil(await http.events(`/v1/runs/${id}/events`));
    assert.equal(events.at(-1).data.status, "complete");
  },
  async extractiveRun({ client }, n, id) {
    const { answer } = await client.ask({ id, question: questionOf(n), mode: "extractive" });
    assert.ok(answer.includes(factOf(n)), answer);
  },
  async check({ client }, n, id) {
    const claim = `Invoice ${n} was paid in full.`;
    const claims = [
      { id: "supplied", claim, evidence: [{ text: `${claim} It was filed in March.` }] },
      { id: "stored", claim: factOf(n), evidence: [{ source: `agreement-${n % SITES}.md` }] },
    ];
    assert.equal((await client.check({ id, claims })).findings.length, 2);
  },
  async cancellation({ client }, n, id) {
    await client.call(Submit, { id, question: `${questionOf(n)} ${SLOWLY}`, memory: false });
    await sleep((n * 37) % 500);
    assert.equal((await client.call(CancelRun, { id })).status, "cancelled");
  },
  async badRequest({ tenant, bare, http }, n, id) {
    const refusal = bare.subscribe(`cotejo.v1.${tenant}.event.${id}.*`, {
      max: 1,
      timeout: 30_000,
    });
    bare.publish(`cotejo.v1.${tenant}.request.research`, JSON.stringify({ id, question: n }));
    for await (const { subject } of refusal) assert.match(subject, /refused$/);
    assert.equal((await http("POST /v1/runs", `{"question": ${n}`)).status, 400);
    assert.equal((await http(`GET /v1/runs/${id}`)).status, 404);
  },
  async droppedStream({ http }) {
    const events = await http.events("/v1/events");
    await readUntil(events, ({ type }) => type === "ready");
    await sleep(1_000);
    await events.return();
  },
  async mcpSearch({ tool }, n) {
    assert.match(await tool("search", { query: questionOf(n) }), /agreement-/);
  },
  async recall({ client }, n) {
    await client.call(SearchMemory, { query: questionOf(n) });
  },
  async document({ client }, n) {
    const name = `note-${n}.md`;
    const bytes = Buffer.from(`# Note ${n}\n\n${`Meeting ${n} was about the roof. `.repeat(50)}`);
    const { reports } = await client.addDocuments([{ name, origin: name, bytes }]);
    assert.equal(reports[0].status, "read");
    await sleep(500);
    await client.call(RemoveDocument, { source: name });
  },
};

const SHARES = { agentRun: 5, streamedRun: 3, extractiveRun: 3, check: 3 };

/** Twenty actions, of which fifteen start a run. */
export const ROUND = Object.entries(ACTIONS)
  .flatMap(([name, act]) => {
    const share = SHARES[name] ?? 1;
    return Array.from({ length: share }, (_, n) => ({ name, act, at: (n + 0.5) / share }));
  })
  .toSorted((a, b) => a.at - b.at);
