import { expect, it, onTestFinished } from "vitest";
import { GetRun, ReadFeed, Submit, SubmitCheck } from "#contracts";
import { connect } from "../packages/client/src/cotejo.ts";
import { INVOICES } from "./fakes/scripts.ts";
import { gatewayFor } from "./support/gateway.ts";
import { eventually, startSystem, times } from "./support/system.ts";

const idsOf = ({ runs }) => runs.map(({ id }) => id);
const publish = ({ bare }, request) =>
  bare.publish("cotejo.v1.default.request.research", JSON.stringify(request));

it("gives each finished run once, from a cursor, on the bus, over HTTP and to the client", async () => {
  const system = await startSystem();
  const { call } = system;
  const ask = (id, user = "eva") => system.ask(INVOICES, { id, user, memory: false });
  for (const id of ["a", "b", "c"]) await ask(id);
  await system.ask(INVOICES, { id: "other", tenant: "acme" });

  const [first, ...rivals] = await times(3, () => call(ReadFeed, { limit: 2 }));
  for (const page of [first, ...rivals]) expect(idsOf(page)).toEqual(["a", "b"]);
  expect(first.runs[0].result).toEqual((await call(GetRun, { id: "a" })).result);
  await ask("late", "luis");
  // As if its write had been slow to land.
  await system.db
    .collection("gatekeeper_runs")
    .updateOne({ id: "late" }, { $set: { finishedAt: 1 }, $inc: { version: 1 } });
  const rest = await call(ReadFeed, { cursor: first.cursor });
  expect(idsOf(rest)).toEqual(["late", "c"]);
  expect(await call(ReadFeed, { cursor: rest.cursor })).toEqual({ runs: [], cursor: rest.cursor });
  await expect(call(ReadFeed, { cursor: "99" })).rejects.toThrow("past the feed's end");

  const gateway = await gatewayFor(system);
  const reader = await gateway.signIn("reader");
  const { body, headers } = await reader(`GET /v1/feed?cursor=${first.runs[0].cursor}&limit=2`);
  expect([idsOf(body), headers.get("link")]).toEqual([
    ["b", "late"],
    expect.stringContaining("cursor=3"),
  ]);
  const luis = await gateway.signIn("reader", { user: "luis", ownRuns: true });
  expect(idsOf((await luis("GET /v1/feed")).body)).toEqual(["late"]);

  const cotejo = await connect({ url: system.env.NATS_URL });
  onTestFinished(() => cotejo.close());
  const followed = [];
  for await (const { id } of cotejo.feed({ cursor: body.cursor, follow: true })) {
    if (followed.push(id) === 2) break;
    await call(Submit, { id: "live", question: INVOICES });
  }
  expect(followed).toEqual(["c", "live"]);
});

it("takes a collection, names the fields that it does not know, and keeps a refusal", async () => {
  const system = await startSystem();
  const { call } = system;
  const client = system.client();
  const add = (name, text) =>
    client.addDocuments([{ name, origin: name, bytes: Buffer.from(text) }], { collection: "old" });
  await add("old.md", "Invoices are kept for two years.");
  const sourcesOf = ({ findings }) => findings.map(({ evidence }) => evidence[0].source);

  const request = { id: "scoped", question: INVOICES, collection: "old" };
  publish(system, request);
  await eventually(() =>
    expect(sourcesOf(system.eventsOf("scoped", "finished")[0].body)).toEqual(["old.md"]),
  );
  await add("more.md", "Flights need approval.");
  expect(await call(Submit, request)).toEqual({ id: "scoped" });
  await expect(call(Submit, { ...request, documentSets: [] })).rejects.toThrow("not both");

  const gateway = await gatewayFor(system);
  const asker = await gateway.signIn("asker");
  const misspelt = { question: INVOICES, colection: "old", user: "asker" };
  const unknownFields = ["colection"];
  expect((await asker("POST /v1/runs", { ...misspelt, id: "http" })).body).toEqual({
    id: "http",
    unknownFields,
  });
  expect(await client.result("http")).toMatchObject({ unknownFields });
  expect(await system.ask(INVOICES, { user: "asker" })).not.toHaveProperty("unknownFields");
  const claims = ["1", "2"].map((id) => ({ id, claim: "It is so.", evidense: [] }));
  expect((await call(SubmitCheck, { claims })).unknownFields).toEqual(["claims[].evidense"]);

  publish(system, { id: "nowhere", question: INVOICES, collection: "olt" });
  await eventually(() => expect(system.eventsOf("nowhere", "refused")).toHaveLength(1));
  const refused = expect.stringContaining("no collection named olt");
  await expect(call(GetRun, { id: "nowhere" })).rejects.toMatchObject({
    code: "not_found",
    refused,
  });
  expect((await asker("GET /v1/runs/nowhere")).body).toMatchObject({ status: 404, refused });
  // A request that could not be read has no user and no collection, so no limited token may see why.
  for (const limits of [{ ownRuns: true }, { collections: ["old"] }]) {
    const limited = await gateway.signIn("reader", { user: "luis", ...limits });
    for (const path of ["", "/result"]) {
      const { status, body } = await limited(`GET /v1/runs/nowhere${path}`);
      expect([status, JSON.stringify(body)]).toEqual([404, expect.not.stringContaining("olt")]);
    }
  }
});
