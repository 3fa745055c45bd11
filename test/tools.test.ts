import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { Approve, GetExcerpts } from "#contracts";
import { readResearcherSettings } from "#settings/researcher";
import { connect } from "../services/researcher/src/mcp/connect.ts";
import { toolName } from "../services/researcher/src/mcp/conversion.ts";
import { blocksOf } from "./fakes/messages-rules.ts";
import { EXACT, finding, INVOICES, inTurn, submit, use } from "./fakes/scripts.ts";
import { scratch, startSystem } from "./support/system.ts";

const effects = { destructive: false, reach: "external", reversible: true };
const CRM = {
  command: process.execPath,
  args: [join(import.meta.dirname, "fakes/mcp-server.js")],
  env: { CRM_TOKEN: "${TEST_CRM_TOKEN}", REGION: "${TEST_UNSET:-eu}" },
  timeoutSeconds: 1,
  maxOutputChars: 2_005,
  tenants: ["default"],
  tools: {
    ...Object.fromEntries(
      ["echo", "environment", "flood", "crash"].map((name) => [name, { effects }]),
    ),
    customer: { effects, source: true },
    hang: { effects },
    delete: { effects: { ...effects, destructive: true } },
  },
};
const RENEWAL = "Acme renews its contract every 24 months.";
const fileOf = (mcpServers) =>
  join(scratch({ "mcp.json": JSON.stringify({ mcpServers }) }), "mcp.json");

it("reaches a server that speaks only the protocol of 2026-07-28", async () => {
  const config = { ...CRM, args: [...CRM.args, "--newest-only"], env: {} };
  const { client } = await connect(config, AbortSignal.timeout(60_000));
  onTestFinished(() => client.close());
  const { content } = await client.callTool({ name: "echo", arguments: { words: "hola" } });
  expect(content).toEqual([{ type: "text", text: "hola" }]);
});

it("runs the operator's tools under the operator's rules", async () => {
  vi.stubEnv("TEST_CRM_TOKEN", "for-the-server");
  vi.stubEnv("TEST_OTHER_KEY", "not-for-the-server");
  onTestFinished(() => vi.unstubAllEnvs());
  let script;
  const absent = { command: "cotejo-no-such-program", tenants: ["other"] };
  const system = await startSystem({
    script: (request) => script(request),
    env: { COTEJO_MCP_SERVERS: fileOf({ crm: CRM, absent }) },
    policy: { breaker: { failures: 100 } },
  });
  const lastRequest = () => system.provider.calls.findLast(({ request }) => request.tools).request;
  const resultsSent = () =>
    lastRequest()
      .messages.flatMap(blocksOf)
      .filter(({ type }) => type === "tool_result");
  const ask = (request) => system.ask(INVOICES, { memory: false, strategy: "loop", ...request });
  async function calling(...calls) {
    script = inTurn({ content: calls.flatMap(({ content }) => content) }, submit([EXACT]));
    const { id, gaps } = await ask();
    return { id, gaps: gaps.map(({ reason }) => reason), results: resultsSent() };
  }

  const plain = await calling(
    use("crm__environment", {}),
    use("crm__flood", {}),
    use("crm__echo", { words: 7 }),
    use("crm__delete", {}),
    use("calculate", { expression: "7 * 12" }),
  );
  const [environment, flood, mistyped, deleted, calculated] = plain.results;
  expect(environment.content).toContain('"CRM_TOKEN":"for-the-server"');
  expect(environment.content).toContain('"REGION":"eu"');
  expect(environment.content).not.toMatch(/TEST_|ANTHROPIC|MONGODB/);
  expect(flood.content.match(/\d+/g)).toEqual(Array(200).fill("123456789"));
  expect(plain.gaps).toEqual([expect.stringContaining("crm__flood was too long")]);
  expect(mistyped).toMatchObject({ is_error: true, content: expect.stringContaining("words") });
  expect(deleted).toMatchObject({
    is_error: true,
    content: expect.stringContaining("never allowed"),
  });
  expect(calculated.content).toBe("<output>84</output>");
  const granted = (await system.storedRun(plain.id)).trail.filter(({ type }) => type === "granted");
  expect(granted.filter(({ call }) => /^(crm__|calculate)/.test(call))).toHaveLength(4);

  // Only a declared source can be cited, although both tools return the same words.
  const cite = (request) => {
    const shown = JSON.stringify(request.messages.at(-1));
    return submit([finding(RENEWAL, RENEWAL, /id=\\"(p\d+)/.exec(shown)?.[1] ?? "p1")]);
  };
  const citing = (call) => (request) => (request.messages.length === 1 ? call : cite(request));
  script = citing(use("crm__echo", { words: RENEWAL }));
  expect((await ask()).findings).toEqual([]);
  script = citing(use("crm__customer", { name: "Acme" }));
  const [evidence] = (await ask()).findings[0].evidence;
  expect(evidence).toMatchObject({
    source: expect.stringMatching(/^mcp:\/\/crm__customer\//),
    start: 12,
  });
  const storedFor = async (tenant) =>
    (await system.call(GetExcerpts, { spans: [evidence] }, tenant)).excerpts[0];
  expect((await storedFor("default")).text).toContain(RENEWAL);
  expect(await storedFor("other")).toBeNull();

  // The server's own claim that a tool only reads earns it nothing.
  script = inTurn(use("crm__undeclared", {}), submit([EXACT]));
  const asking = ask({ id: "waits" });
  expect(JSON.stringify(await system.paused("waits"))).toContain("does not declare its effects");
  await system.call(Approve, { id: "waits", by: "ana", reason: "It only reads." });
  await asking;
  expect(resultsSent()[0].content).toContain("It ran.");

  expect((await calling(use("crm__hang", {}))).gaps).toEqual([
    "The MCP server crm gave no answer in 1 s.",
  ]);
  expect((await calling(use("crm__crash", {}))).gaps).toEqual([
    "The MCP server crm stopped during a call.",
  ]);
  const pidIn = ({ content }) => /"pid":(\d+)/.exec(content)[1];
  const [restarted] = (await calling(use("crm__environment", {}))).results;
  expect(pidIn(restarted)).not.toBe(pidIn(environment));

  await system.add({ "retention.md": EXACT.claim }, "other");
  script = inTurn(submit([EXACT]));
  const other = await ask({ tenant: "other" });
  expect(other.findings).toHaveLength(1);
  expect(other.gaps).toEqual([{ reason: "The MCP server absent could not be started (ENOENT)." }]);
  expect(JSON.stringify(lastRequest().tools)).not.toContain("crm__");
});

it.each([
  [{}, "needs either a command or a url"],
  [{ command: "x", tennants: ["a"] }, "tennants"],
  [
    { command: "x", tools: { t: { effects: { ...effects, reach: "run" } } } },
    "tools.t.effects.reach",
  ],
])("names what is wrong with the server %j", (server, reason) => {
  expect(() => readResearcherSettings({ COTEJO_MCP_SERVERS: fileOf({ server }) }, "")).toThrow(
    reason,
  );
});

it("gives every tool a valid name of its own", () => {
  const pairs = [
    ["a", "b__c"],
    ["a__b", "c"],
    ["a_", "b"],
    ["a", "_b"],
    ["a", "b.c"],
    ["a", "b/c"],
    ["ñ", "x".repeat(99)],
  ];
  const names = pairs.map(([server, tool]) => toolName(server, tool));
  expect(new Set(names).size).toBe(pairs.length);
  for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
});

it("summarises with a cheap Claude only beside a Claude", () => {
  const summaryFor = (env) => readResearcherSettings(env, scratch()).models.summary;
  expect(summaryFor({})).toBe("claude-haiku-5-5");
  expect(summaryFor({ COTEJO_MODEL: "local" })).toBeUndefined();
  expect(summaryFor({ COTEJO_MODEL: "local", COTEJO_SUMMARY_MODEL: "tiny" })).toBe("tiny");
});
