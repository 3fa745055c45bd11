import { expect, it } from "vitest";
import { AddMemory, DecideAnswer, GetBudget, ListDeadLetters, SearchMemory } from "#contracts";
import { sha256 } from "#runtime";
import { ROUTES } from "../services/gateway/src/routes.ts";
import { gatewayFor, readUntil } from "./support/gateway.ts";
import { eventually, startSystem } from "./support/system.ts";

const PAY = "The bonus pool is zebra thousand euros.";
const LEAVE = "Staff have thirty days of leave.";
const [BONUS, DAYS] = ["How large is the bonus pool?", "How many days of leave do staff have?"];

it("holds a token to its collections and its own runs, on every route", async () => {
  const system = await startSystem({ documents: {} });
  const { call } = system;
  const gateway = await gatewayFor(system);
  const [all, hr, own] = await Promise.all([
    gateway.signIn("operator", { user: "eva" }),
    gateway.signIn("operator", { user: "eva", collections: ["hr"] }),
    gateway.signIn("operator", { user: "luis", ownRuns: true }),
  ]);
  const { set } = (await all("POST /v1/files?name=pay.md&collection=finance", PAY)).body;
  expect((await hr("POST /v1/files?name=leave.md", LEAVE)).body.files).toMatchObject([
    { change: "added" },
  ]);
  const streams = await Promise.all([hr, own].map((caller) => caller.events("/v1/events")));
  await Promise.all(streams.map((stream) => stream.next()));
  async function asked(caller, id, request) {
    expect((await caller("POST /v1/runs", { id, ...request })).status).toBe(202);
    return system.client().result(id);
  }

  const secret = await system.ask(BONUS, { id: "secret" });
  await asked(all, "hers", { question: BONUS });
  await call(DecideAnswer, { id: "secret", by: "cfo", version: 0 });
  await call(DecideAnswer, { id: "hers", by: "cfo", version: 0, own: true, answer: "zebra" });
  await call(AddMemory, { content: "The bonus is called zebra." });
  const { memories } = await eventually(async () => {
    const found = await call(SearchMemory, { query: "bonus pool", types: ["fact"] });
    expect(found.memories).toHaveLength(1);
    return found;
  });
  const [quote] = secret.findings[0].evidence;
  const { snapshot } = quote;

  const answers = [
    await asked(hr, "mine", { question: BONUS }),
    await asked(hr, "leave", { question: DAYS }),
  ];
  expect(answers.map(({ status }) => status)).toEqual(["insufficient_evidence", "complete"]);
  await asked(own, "his", { question: DAYS });
  const heard = await Promise.all(
    ["leave", "his"].map((id, n) =>
      readUntil(streams[n], ({ type, data }) => type === "finished" && data.id === id),
    ),
  );
  expect(heard.map((events) => [...new Set(events.map(({ data }) => data.id))])).toEqual([
    ["mine", "leave"],
    ["his"],
  ]);
  const listed = async (caller) => (await caller("GET /v1/runs")).body.runs.map(({ id }) => id);
  expect([await listed(hr), await listed(own)]).toEqual([["leave", "mine"], ["his"]]);
  const fed = async (caller) => (await caller("GET /v1/feed")).body.runs.map(({ id }) => id);
  expect([await fed(hr), await fed(own)]).toEqual([["mine", "leave"], ["his"]]);
  expect((await own("GET /v1/stats")).body.rows).toMatchObject([{ runs: 1 }]);
  expect((await own("GET /v1/answers")).body.answers).toEqual([]);
  expect((await own("GET /v1/documents")).body.files).toHaveLength(2);

  // Every route there is or will be, aimed at what the token may not have.
  const served = [];
  const aimed = { id: "secret", of: "secret", collection: "finance" };
  const fields = {
    query: "bonus pool",
    since: "mine",
    reason: "x",
    version: 1,
    finding: "f1",
    verdict: "partial",
  };
  for (const { method, path } of ROUTES.filter(
    (route) => !("events" in route) || route.path.includes("{"),
  )) {
    const url = path.replace(/\{(\w+)\}/g, (_, name) =>
      path.includes("memories") ? memories[0].id : aimed[name],
    );
    const [query, body] = ["GET", "DELETE"].includes(method)
      ? [`?${new URLSearchParams(fields)}`]
      : ["", fields];
    const reply = await hr(`${method} ${url}${query}`, body);
    expect(JSON.stringify([method, path, reply.body])).not.toMatch(/zebra|pay\.md/);
    if (url !== path && ![400, 403, 404].includes(reply.status)) served.push(`${method} ${path}`);
  }
  expect(served).toEqual([]);
  const claims = [{ id: "c", claim: PAY, evidence: [{ source: "pay.md", set }] }];
  for (const [caller, line, body] of [
    [hr, "GET /v1/documents/text?source=pay.md"],
    [hr, `GET /v1/documents/text?snapshot=${snapshot}`],
    [hr, `GET /v1/documents/text?source=pay.md&set=${set}`],
    [hr, `GET /v1/documents/original?snapshot=${snapshot}`],
    [hr, "POST /v1/documents/boxes", quote],
    [hr, "DELETE /v1/documents?source=pay.md"],
    [hr, "POST /v1/files?name=new.md&replaces=pay.md", "x"],
    [hr, "POST /v1/documents", { files: [{ name: "copy.md", sha256: sha256(PAY) }] }],
    [hr, "POST /v1/search", { query: "bonus", documentSets: [set] }],
    [hr, "POST /v1/runs", { question: BONUS, documentSets: [set] }],
    [hr, "POST /v1/reports", { question: BONUS, documentSets: [set] }],
    [hr, "POST /v1/batches", { rows: [{ question: BONUS, documentSets: [set] }] }],
    [hr, "POST /v1/checks", { claims }],
    [hr, "POST /v1/runs", { question: "And then?", follows: "hers" }],
    [hr, "POST /v1/runs/mine/rerun", { documentSets: [set] }],
    [own, "POST /v1/runs", { question: "And then?", follows: "leave" }],
    [own, "POST /v1/runs/leave/rerun", {}],
    [own, "GET /v1/runs/leave"],
  ])
    expect([line, (await caller(line, body)).status]).toEqual([line, 404]);
  expect((await hr("POST /v1/files?name=x.md&collection=finance", "x")).status).toBe(400);
  expect((await hr("PUT /v1/budget", { limitUsd: 1 })).status).toBe(403);

  const byName = await hr("POST /v1/check-texts", {
    texts: [{ id: "t", text: PAY, source: [{ source: "pay.md" }] }],
  });
  expect(byName.body.claims).toMatchObject([{ verdict: "source_unavailable" }]);
  const params = { name: "search", arguments: { query: "bonus pool days of leave" } };
  const mcp = await fetch(`${gateway.url}/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${hr.token}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
  expect((await mcp.text()).match(/\w+\.md/g)).toEqual(["leave.md", "leave.md"]);

  // A collection's change makes no other request of a resend, and a follow-up and a rerun see it.
  await hr("POST /v1/files?name=desks.md", "Desks are shared.");
  await asked(hr, "leave", { question: DAYS });
  const next = await asked(hr, "next", { question: "Are desks shared?", follows: "leave" });
  expect(next.answer).toContain("Desks are shared.");
  expect((await hr("POST /v1/runs/leave/rerun", {})).status).toBe(202);

  const limited = (contract) =>
    system.bus.call(contract, "default", {}, undefined, { user: "eva", ownRuns: true });
  await limited(GetBudget);
  await expect(limited(ListDeadLetters)).rejects.toThrow("cannot use admin.dead.list");
});
