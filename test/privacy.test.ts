import { expect, it } from "vitest";
import {
  AddDocuments,
  AddMemory,
  AddWatch,
  Approve,
  DecideAnswer,
  EraseUser,
  ForgetMemory,
  GetBudget,
  GetTrace,
  ListDeadLetters,
  ListRuns,
  Overrule,
  ReadFeed,
  RemoveDocument,
  SearchDocuments,
  Submit,
  UploadChunk,
} from "#contracts";
import { verifyBundle } from "#exports";
import { digest } from "#runtime";
import { headed } from "#search";
import { contentOf } from "../cli/src/commands/export.ts";
import {
  EXACT,
  finding,
  findingIn,
  INVOICES,
  isJudge,
  questionOf,
  submit,
  toldIn,
  turnOf,
  use,
  verdicts,
} from "./fakes/scripts.ts";
import { gatewayFor, readUntil } from "./support/gateway.ts";
import { dump } from "./support/replica.ts";
import { eventually, startSystem } from "./support/system.ts";

const NOTE = "Invoices are kept for the zebra audit.";

/** Each place where a marker is still stored. */
async function traces(system, marker) {
  const all = await dump(system);
  const found = Array.from(all.matchAll(new RegExp(marker, "g")));
  return found.map(({ index }) => all.slice(index - 200, index + 60));
}

/** A model that repeats the note wherever it can, if it has been told it. */
function repeatsNote(request) {
  if (isJudge(request))
    return verdicts(request, (claim) => (/zebra/.test(claim) ? "unsupported" : "supported"));
  if (!toldIn(request).includes("zebra")) return submit([EXACT]);
  return (
    [use("search", { query: "zebra audit" }), use("calculate", { expression: "zebra + 1" })][
      turnOf(request)
    ] ??
    submit([EXACT, finding(NOTE, "Invoices are kept")], "answered", ["Nothing on the zebra audit."])
  );
}

it("shows what a private memory shaped only to its owner, and sends none that was forgotten", async () => {
  const policy = { tools: { calculate: { approval: true } } };
  const system = await startSystem({ script: repeatsNote, policy });
  const { call } = system;
  const gateway = await gatewayFor(system);
  const [ana, luis] = await Promise.all(
    ["ana", "luis"].map((user) => gateway.signIn("reviewer", { user })),
  );
  const approved = async (id) => {
    await call(Approve, { id, by: "luis", reason: "Go on." });
    return system.client().result(id);
  };
  async function paused(id, user) {
    const note = await call(AddMemory, { content: NOTE, user });
    await call(Submit, { id, user, question: INVOICES, strategy: "loop" });
    await system.paused(id);
    return note;
  }

  const all = await luis.events("/v1/events");
  await all.next();
  await paused("own", "ana");
  await approved("own");
  const seenBy = async (reader) =>
    Promise.all([
      ...["", "/trace", "/result"].map(async (path) =>
        JSON.stringify((await reader(`GET /v1/runs/own${path}`)).body),
      ),
      reader.events("/v1/runs/own/events").then(readUntil).then(JSON.stringify),
    ]);
  for (const seen of await seenBy(ana)) expect(seen).toMatch(/zebra/);
  const others = [
    await seenBy(luis),
    await readUntil(all, ({ type }) => type === "finished"),
    system.eventsOf("own", "progress").map(({ body }) => body),
    await call(GetTrace, { id: "own" }),
  ];
  expect(JSON.stringify(others)).not.toMatch(/zebra/);
  const { result } = (await luis("GET /v1/runs/own")).body;
  expect(result).toMatchObject({ privateTo: "ana", findings: [{ claim: EXACT.claim }] });
  const ruling = { finding: result.rejected[0].id, verdict: "supported", reason: "Show me." };
  expect((await luis("POST /v1/runs/own/overrule", ruling)).status).toBe(400);

  const { id } = await paused("forgotten", "eva");
  await paused("erased", "ana");
  await call(ForgetMemory, { id, user: "eva" });
  await call(EraseUser, { user: "ana" });
  const sent = system.provider.calls.length;
  expect((await approved("forgotten")).status).toBe("complete");
  await call(EraseUser, { user: "eva" });
  expect(await traces(system, "zebra")).toEqual([]);
  expect((await approved("erased")).status).toBe("complete");
  expect(JSON.stringify(system.provider.calls.slice(sent))).not.toMatch(/zebra/);
});

it("erases a user's runs and purges a document, from every collection and stream", async () => {
  const WORDS = "The okapi merger closes in June.";
  const script = (request) => {
    if (isJudge(request)) return verdicts(request);
    if (questionOf(request).includes("hanging")) return new Promise(() => {});
    return submit([findingIn(request, WORDS) ?? EXACT]);
  };
  const system = await startSystem({ script });
  const { call, db } = system;
  const client = system.client();
  const operator = await (await gatewayFor(system)).signIn("operator");
  const ledger = async () => {
    const { spentUsd, heldUsd } = await call(GetBudget);
    return [Math.round((spentUsd + heldUsd) * 1e6), heldUsd > 0];
  };
  async function hanging(id, question, user) {
    const calls = system.provider.calls.length;
    await call(Submit, { id, user, question: `${question} hanging` });
    await eventually(() => expect(system.provider.calls.length).toBeGreaterThan(calls));
  }

  const user = "ana";
  const question = "How long are zebra invoices kept?";
  const file = { name: "sent.md", origin: "sent.md", bytes: Buffer.from("A zebra has stripes.") };
  const { sets } = await client.addDocuments([file], { unlisted: true, user });
  const claims = [{ id: "c", claim: "A zebra has stripes.", evidence: [{ source: "sent.md" }] }];
  await client.check({ user, claims, documentSets: sets });
  await client.submitBatch({ id: "b", user, rows: [{ question }] });
  await client.result("b");
  await system.ask(`Remember that I like zebras. ${question}`, { id: "asked", user });
  await call(DecideAnswer, { id: "b-00001", by: "luis", version: 0 });
  await call(AddWatch, { id: "asked" });
  await system.ask(INVOICES, { id: "after", user: "anabel", follows: "asked" });
  system.bare.publish(
    "cotejo.v1.default.request.research",
    '{"id": "bad", "user": "ana", "zebra": 1}',
  );
  await hanging("flying", question, user);
  await eventually(async () => expect((await call(ListDeadLetters)).letters).toHaveLength(1));
  const [committed] = await ledger();
  const fed = async () => (await call(ReadFeed)).runs.map(({ id }) => id);
  const refusal = async () => (await operator("GET /v1/runs/bad")).body.refused;
  expect([await fed(), await refusal()]).toEqual([
    expect.arrayContaining(["asked", "after"]),
    expect.stringContaining("question"),
  ]);

  expect((await operator("DELETE /v1/users/ana?withRuns=true")).body).toMatchObject({
    runs: 5,
    files: 1,
  });
  expect(await traces(system, '[Zz]ebra|"ana"')).toEqual([]);
  expect(await ledger()).toEqual([committed, false]);
  expect((await call(ListRuns)).runs.map(({ id }) => id)).toEqual(["after"]);
  expect([await fed(), await refusal()]).toEqual([["after"], undefined]);

  await system.add({ "deal.md": "The okapi merger is a rumour." });
  await call(UploadChunk, { upload: "u", index: 0, base64: btoa(WORDS) });
  const { set } = await call(AddDocuments, {
    files: [{ name: "deal.md", upload: "u", chunks: 1 }],
  });
  await system.add({ "copy.md": WORDS });
  const WHEN = "When does the merger close?";
  const { findings } = await system.ask(WHEN, { id: "quoting", documentSets: [set] });
  const overruled = { finding: findings[0].id, verdict: "supported", by: "luis", reason: "Right." };
  await call(Overrule, { id: "quoting", ...overruled });
  await call(DecideAnswer, { id: "quoting", by: "luis", version: 1 });
  const outline = { title: "T", sections: [{ heading: "H", questions: [WHEN] }] };
  await client.report({ id: "report", outline, mode: "extractive" });
  await client.check({
    id: "check",
    claims: [{ id: "c", claim: WORDS, evidence: [{ source: "deal.md" }] }],
  });
  await hanging("reading", WHEN);
  const [hit] = (await call(SearchDocuments, { query: "okapi", limit: 1 })).hits;
  await db
    .collection("library_vectors")
    .insertOne({ _id: `default:model:${digest(headed(hit))}`, format: 1 });

  expect(await client.purgeDocument({ source: "deal.md" })).toMatchObject({
    versions: 2,
    keptFor: ["copy.md"],
  });
  expect(await traces(system, "rumour")).toEqual([]);
  await call(RemoveDocument, { source: "copy.md" });
  expect((await operator("POST /v1/documents/purge", { source: "copy.md" })).body).toMatchObject({
    runs: 4,
    memories: 1,
    keptFor: [],
  });
  expect(await traces(system, "okapi|in June")).toEqual([]);
  expect(await db.collection("library_vectors").countDocuments()).toBe(0);
  await expect(client.showDocument({ snapshot: hit.snapshot })).rejects.toMatchObject({
    code: "not_found",
  });

  const results = await Promise.all(["quoting", "report", "check"].map((id) => client.result(id)));
  for (const result of results)
    expect(result.findings[0]).toMatchObject({
      claim: "Its source was purged.",
      evidence: [{ purged: true }],
    });
  for (const format of ["markdown", "html", "csv"])
    expect(await contentOf(client, results, { format })).toContain("Its source was purged.");
  expect(verifyBundle(JSON.parse(await contentOf(client, results, { format: "bundle" }))).ok).toBe(
    true,
  );
  expect((await client.result("reading")).status).toBe("cancelled");

  const again = await call(AddDocuments, { files: [{ name: "deal.md", text: WORDS }] });
  expect((await system.ask(WHEN, { documentSets: [again.set] })).answer).toContain(WORDS);
});
