import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished } from "vitest";
import { AddMemory, GetRun } from "#contracts";
import { EXACT, inTurn, INVOICES, questionOf, submit } from "./fakes/scripts.ts";
import { gatewayFor } from "./support/gateway.ts";
import { eventually, scratch, startSystem } from "./support/system.ts";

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

const cancelled = (system, id) =>
  eventually(async () => expect((await system.call(GetRun, { id })).status).toBe("cancelled"));

async function useEveryTool(system, client) {
  const call = (name, input, options) => client.callTool({ name, arguments: input }, options);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["research", "check", "search", "recall"]);

  const progress = [];
  const answer = await call(
    "research",
    { question: INVOICES },
    { onprogress: (p) => progress.push(p) },
  );
  expect(answer.structuredContent).toMatchObject({ status: "complete" });
  expect(answer.content[0].text).toMatch(/seven years\. \[1\]\n\n\[1\] retention\.md: "Invoices/);
  expect(progress[0]).toMatchObject({ progress: 1, message: expect.stringContaining("accepted") });

  const evidence = [{ text: "The fee is 20 euros." }];
  const claims = [{ claim: "The fee is 20 euros.", evidence }, { claim: "It is free." }];
  expect((await call("check", { claims })).structuredContent.claims).toMatchObject([
    { id: "1", verdict: "supported" },
    { id: "2", verdict: "uncited" },
  ]);
  const { hits } = (await call("search", { query: "invoices" })).structuredContent;
  expect(hits[0].text).toContain(EXACT.claim);
  expect((await call("recall", { query: "locker" })).structuredContent.memories).toMatchObject([
    { user: "ana" },
  ]);
  expect(await call("research", { question: " " })).toMatchObject({ isError: true });

  const leaving = new AbortController();
  const id = await startSlow(client, leaving.signal);
  leaving.abort();
  await cancelled(system, id);
}

async function systemWithLockers() {
  const system = await startSystem({ script });
  for (const user of ["ana", "ben"]) {
    await system.call(AddMemory, { content: `The locker of ${user} is blue.`, user });
  }
  return system;
}

describe("MCP, with the official client", () => {
  it("is served over HTTP in both eras of the protocol, and cancelled through any replica", async () => {
    const system = await systemWithLockers();
    const [gateway, replica] = await Promise.all([gatewayFor(system), gatewayFor(system)]);
    const { token } = await gateway.signIn("asker", { user: "ana" });
    const balanced = (url, init) =>
      fetch(
        String(init.body).includes("notifications/cancelled") ? `${replica.url}/mcp` : url,
        init,
      );
    for (const mode of ["legacy", { pin: "2026-07-28" }]) {
      await useEveryTool(system, await connect(overHttp(gateway.url, token, balanced), mode));
    }

    const reader = await connect(overHttp(gateway.url, (await gateway.signIn("reader")).token));
    expect((await reader.listTools()).tools.map(({ name }) => name)).toEqual(["search", "recall"]);
    await expect(connect(overHttp(gateway.url, "wrong"))).rejects.toThrow(/401|unauthorized/i);
  });

  it("is served over standard input, for some documents, and cancels what its client leaves", async () => {
    const system = await systemWithLockers();
    const docs = scratch({ "retention.md": `# Retention\n\n${EXACT.claim}\n` });
    const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
    const args = [cli, "mcp", "--docs", docs, "--user", "ana"];
    const client = await connect(
      new StdioClientTransport({
        command: process.execPath,
        args,
        env: system.env,
        stderr: "ignore",
      }),
    );
    const outside = await client.callTool({ name: "search", arguments: { query: "flights" } });
    expect(outside.structuredContent).toMatchObject({ documents: 1, hits: [] });
    await useEveryTool(system, client);

    const id = await startSlow(client);
    await client.close();
    await cancelled(system, id);
  });
});
