import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, it, onTestFinished } from "vitest";
import { AddMemory, GetRun, ListRuns } from "#contracts";
import { EXACT, inTurn, INVOICES, questionOf, submit } from "./fakes/scripts.ts";
import { gatewayFor } from "./support/gateway.ts";
import { eventually, HANDBOOK, scratch, startSystem } from "./support/system.ts";

const SLOW = "How long are invoices kept, in the end?";
const script = (request) =>
  questionOf(request) === SLOW
    ? { ...submit([]), delayMs: 600_000 }
    : inTurn(submit([EXACT]))(request);

async function connect(transport, mode = "legacy") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

const overHttp = (url, token, fetch) =>
  new StreamableHTTPClientTransport(new URL("/mcp", url), {
    requestInit: { headers: { authorization: `Bearer ${token}` } },
    fetch,
  });

/** Starts research that would not end, and gives its run's id once it is accepted. */
function startSlow(client, signal) {
  return new Promise((resolve) => {
    const onprogress = ({ message }) => resolve(/Run (\w+)/.exec(message)?.[1]);
    const call = { name: "research", arguments: { question: SLOW } };
    client.callTool(call, { signal, onprogress }).catch(() => {});
  });
}

const cancelled = (bus, id) =>
  eventually(async () => expect((await bus.call(GetRun, { id })).status).toBe("cancelled"));

async function useEveryTool(bus, client) {
  const call = (name, input, options) => client.callTool({ name, arguments: input }, options);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    "research",
    "research_batch",
    "report",
    "check",
    "check_text",
    "search",
    "recall",
  ]);

  const progress = [];
  const answer = await call(
    "research",
    { question: INVOICES },
    { onprogress: (p) => progress.push(p) },
  );
  expect(answer.structuredContent).toMatchObject({ status: "complete" });
  expect(answer.content[0].text).toMatch(
    /seven years\. \[1\]\n\n\[1\] retention\.md, Retention: "Invoices/,
  );
  expect(progress[0]).toMatchObject({ progress: 1, message: expect.stringContaining("accepted") });

  const evidence = [{ text: "The fee is 20 euros." }];
  const claims = [{ claim: "The fee is 20 euros.", evidence }, { claim: "It is free." }];
  expect((await call("check", { claims })).structuredContent.claims).toMatchObject([
    { id: "1", verdict: "supported" },
    { id: "2", verdict: "uncited" },
  ]);
  const draft = { text: "Sure! The fee is 30 euros.", source: "The fee is 20 euros." };
  expect((await call("check_text", draft)).structuredContent.texts).toMatchObject([
    { passed: false, claims: [{ start: 6, verdict: "contradicted" }] },
  ]);
  const { hits } = (await call("search", { query: "invoices" })).structuredContent;
  expect(hits[0].text).toContain(EXACT.claim);
  expect((await call("recall", { query: "locker" })).structuredContent.memories).toMatchObject([
    { user: "ana" },
  ]);
  const listed = await call("research_batch", { questions: [INVOICES, INVOICES] });
  expect(listed.structuredContent).toMatchObject({ rows: { ended: 2 }, results: [{}, {}] });
  expect(await call("research", { question: " " })).toMatchObject({ isError: true });

  const leaving = new AbortController();
  const id = await startSlow(client, leaving.signal);
  leaving.abort();
  await cancelled(bus, id);
}

async function withLockers(bus) {
  for (const user of ["ana", "ben"]) {
    await bus.call(AddMemory, { content: `The locker of ${user} is blue.`, user });
  }
  return bus;
}

/** In both eras of the protocol, with cancellations sent to another replica. */
async function useHttp(system) {
  const bus = await withLockers(system.client());
  const [gateway, replica] = await Promise.all([gatewayFor(system), gatewayFor(system)]);
  const { token } = await gateway.signIn("asker", { user: "ana" });
  const balanced = (url, init) =>
    fetch(String(init.body).includes("notifications/cancelled") ? `${replica.url}/mcp` : url, init);
  for (const mode of ["legacy", { pin: "2026-07-28" }]) {
    await useEveryTool(bus, await connect(overHttp(gateway.url, token, balanced), mode));
  }

  const reader = await connect(overHttp(gateway.url, (await gateway.signIn("reader")).token));
  expect((await reader.listTools()).tools.map(({ name }) => name)).toEqual(["search", "recall"]);
  await expect(connect(overHttp(gateway.url, "wrong"))).rejects.toThrow(/401|unauthorized/i);
}

/** For some documents only, and with a client that leaves a run behind. */
async function useStdio(system) {
  const docs = scratch({ "retention.md": `# Retention\n\n${EXACT.claim}\n` });
  const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
  const args = [cli, "mcp", "--docs", docs, "--user", "ana", "--tenant", "acme"];
  const { env } = system;
  const [client, bus] = await Promise.all([
    connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" })),
    withLockers(system.client("acme")),
    system.add({ "travel.md": HANDBOOK["travel.md"] }, "acme"),
  ]);
  const outside = await client.callTool({ name: "search", arguments: { query: "flights" } });
  expect(outside.structuredContent).toMatchObject({ documents: 1, hits: [] });
  await useEveryTool(bus, client);

  const id = await startSlow(client);
  await client.close();
  await cancelled(bus, id);
}

it("serves the official MCP client over HTTP and standard input, and cancels its runs", async () => {
  const system = await startSystem({ script });
  await Promise.all([useHttp(system), useStdio(system)]);
  // Whatever was left has ended, and no other run was cancelled with it.
  const { runs } = await system.call(ListRuns);
  expect(runs.filter(({ status }) => status !== "complete" && status !== "partial")).toMatchObject([
    { question: SLOW, status: "cancelled" },
    { question: SLOW, status: "cancelled" },
  ]);
});
