import { Client as McpClient, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, it, onTestFinished } from "vitest";
import { BatchClient } from "#client";
import { LIMITS, ListDeadLetters, ListRuns, Submit } from "#contracts";
import { connect } from "../packages/client/src/cotejo.ts";
import { EXACT, inTurn, INVOICES, submit, use } from "./fakes/scripts.ts";
import { cotejo } from "./support/command.ts";
import { gatewayFor } from "./support/gateway.ts";
import { eventually, startSystem, times } from "./support/system.ts";

const CLAIMS = [{ id: "1", claim: "It is red.", evidence: [{ text: "It is red." }] }];
const FULL = { limit: "queue", retryAfterSeconds: 5 };
const STEPS = ["One?", "Two?", "Three?"].map((question) => ({ question, reason: "Asked." }));

const script = (request) =>
  request.tools?.[0]?.name === "submit_plan"
    ? use("submit_plan", { steps: STEPS, more: false })
    : inTurn(submit([EXACT]))(request);

/** Each entrance, as a program with no Cotejo code would use it. */
async function entrancesOf(system, tenant = "default") {
  const gateway = await gatewayFor(system);
  const http = await gateway.signIn("asker", { tenant });
  const mcp = new McpClient({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${http.token}` } };
  await mcp.connect(
    new StreamableHTTPClientTransport(new URL("/mcp", gateway.url), { requestInit }),
  );
  onTestFinished(() => mcp.close());
  const textOf = (body) => (typeof body === "string" ? body : JSON.stringify(body));
  return {
    http,
    tool: (name, input) => mcp.callTool({ name, arguments: input }),
    call: async (path, body) =>
      (
        await system.bare.request(`cotejo.v1.${tenant}.${path}`, textOf(body), { timeout: 9e3 })
      ).json(),
    /** Gives the first event that follows. */
    publish: async (path, id, body) => {
      const heard = system.eventsOf(id).length;
      system.bare.publish(`cotejo.v1.${tenant}.${path}`, textOf(body));
      await eventually(() => expect(system.eventsOf(id).length).toBeGreaterThan(heard));
      return system.eventsOf(id)[heard];
    },
  };
}

it("refuses new requests at every entrance while the queue is full, and drops no accepted one", async () => {
  const system = await startSystem({
    script,
    roles: ["gatekeeper", "library", "memory"],
    policy: {
      defaults: { queue: { waitingRuns: 2 } },
      tenants: { slow: { queue: { requestsPerMinute: 1 } } },
      installation: { queue: { waitingRuns: 4 } },
    },
  });
  const { http, tool, call, publish } = await entrancesOf(system);
  const ask = (id, more) => ({ id, question: INVOICES, ...more });
  const planned = ask("planned", { strategy: "plan" });
  await call("api.submit", planned);
  // Copies of the request that takes the last place are all answered.
  expect(await times(5, () => call("api.submit", ask("last")))).toEqual(
    Array(5).fill({ id: "last" }),
  );

  const reason = expect.stringContaining(
    "The queue is full: tenant default may have 2 runs waiting",
  );
  const refused = { type: "refused", body: { reason, ...FULL } };
  expect(await publish("request.research", "late", ask("late"))).toMatchObject(refused);
  expect(await publish("request.check", "c", { id: "c", claims: CLAIMS })).toMatchObject(refused);
  const error = { code: "unavailable", message: reason, ...FULL };
  expect(await call("api.submit", ask("late"))).toEqual({ error });
  expect(await call("api.check", { claims: CLAIMS })).toEqual({ error });
  const overHttp = await http("POST /v1/runs", ask("late"));
  expect(overHttp).toMatchObject({ status: 429, body: { detail: reason, ...FULL } });
  expect(overHttp.headers.get("retry-after")).toBe("5");
  expect(await tool("research", { question: INVOICES })).toMatchObject({
    isError: true,
    content: [{ text: reason }],
  });
  const client = await connect({ url: system.env.NATS_URL });
  onTestFinished(() => client.close());
  await expect(client.submit(ask("late"))).rejects.toMatchObject(error);

  expect(await publish("request.research", "last", ask("last"))).toMatchObject({
    type: "accepted",
  });
  expect((await call("api.submit", ask("last", { label: "other" }))).error.code).toBe("conflict");

  const submitAs = (tenant, id) => system.call(Submit, ask(id), tenant);
  await submitAs("slow", "first");
  await expect(submitAs("slow", "second")).rejects.toMatchObject({ limit: "rate" });
  await submitAs("slow", "first");
  await submitAs("other", "fourth");
  await expect(submitAs("other", "fifth")).rejects.toThrow("the installation may have 4 runs");

  // The plan's three steps are more than the queue holds.
  await Promise.all([system.host("researcher"), system.host("critic")]);
  expect((await system.client().result("planned")).plan).toHaveLength(3);
  expect((await system.client().result("last")).status).toBe("complete");
  expect((await eventually(() => system.ask(INVOICES, { id: "late" }))).status).toBe("complete");
  expect((await system.call(ListRuns)).runs).toHaveLength(3);
  expect((await system.call(ListDeadLetters)).letters).toEqual([]);
});

it("fails a lone question of the command at once, and has a batch wait aloud", async () => {
  const queue = (requestsPerMinute) => ({ queue: { requestsPerMinute } });
  const policy = { defaults: queue(1), tenants: { batch: queue(30) } };
  const system = await startSystem({ policy });
  const notes = [];
  const { signal } = new AbortController();
  const batch = new BatchClient(system.bus, "batch", signal, (note) => notes.push(note));
  await system.ask(INVOICES);
  const [command] = await Promise.all([
    cotejo(["ask", INVOICES], system.env),
    times(31, (n) => batch.call(Submit, { id: `n${n}`, question: INVOICES })),
  ]);
  expect(command).toMatchObject({ code: 3, stderr: expect.stringContaining("1 run a minute") });
  expect(notes).toEqual([expect.stringContaining("may start 30 runs a minute")]);
  expect((await system.call(ListRuns, { limit: 50 }, "batch")).runs).toHaveLength(31);
});

it("refuses what is too long or too deep at every entrance, and takes what is at the limit", async () => {
  const system = await startSystem({ roles: ["gatekeeper"] });
  const { http, tool, call, publish } = await entrancesOf(system);
  const nested = (id, levels) =>
    `{"id":"${id}","question":"Why?","extra":${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}`;
  const long = (id, chars) => JSON.stringify({ id, question: "x".repeat(chars) });

  expect(await call("api.submit", nested("a", LIMITS.jsonDepth))).toMatchObject({ id: "a" });
  expect(await call("api.submit", long("b", LIMITS.questionChars))).toEqual({ id: "b" });
  const unknown = Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`k${n}`, 1]));
  for (const [body, cause] of [
    [nested("x", LIMITS.jsonDepth + 1), "nested more than 64 levels"],
    [nested("x", 100_000), "nested more than 64 levels"],
    [long("x", LIMITS.questionChars + 1), "longer than 4000 characters"],
    [JSON.stringify({ id: "x", question: "Why?", limits: unknown }), "Unrecognized keys"],
    [
      JSON.stringify({ id: "x", question: "Why?", limits: { toolCalls: unknown } }),
      "than 100 tools",
    ],
  ]) {
    const message = expect.stringMatching(new RegExp(`^.{0,99}${cause}.{0,400}$`));
    expect(await call("api.submit", body)).toEqual({ error: { code: "invalid", message } });
    expect((await publish("request.research", "x", body)).body).toEqual({
      id: "x",
      reason: message,
    });
    expect(await http("POST /v1/runs", body)).toMatchObject({
      status: 400,
      body: { detail: message },
    });
  }
  expect((await http("POST /mcp", nested("x", 100_000))).body.detail).toContain("nested more");

  const claims = [{ id: "1", claim: "It is red.", evidence: Array(400_000).fill(0) }];
  expect((await call("api.check", { claims })).error).toMatchObject({ code: "invalid" });
  expect((await http("POST /v1/checks", { claims })).status).toBe(400);
  expect((await tool("check", { claims })).content[0].text).toContain("100");
  const huge = [{ claim: "It is red.", evidence: [{ text: "x".repeat(900_000) }] }];
  expect((await tool("check", { claims: huge })).content[0].text).toContain("over 800000 bytes");
});

it("keeps the oldest requests when their stream fills with no gatekeeper, and refuses the newest", async () => {
  const system = await startSystem({ roles: [] });
  const manager = await system.bus.manager();
  await manager.streams.update("COTEJO_REQUESTS", { max_msgs: 2 });
  const publish = (id) =>
    manager
      .jetstream()
      .publish("cotejo.v1.default.request.research", JSON.stringify({ id, question: INVOICES }));
  await publish("first");
  await publish("second");
  await expect(publish("third")).rejects.toThrow("maximum messages exceeded");

  await system.host("gatekeeper");
  await eventually(async () => {
    const { runs } = await system.call(ListRuns);
    expect(runs.map(({ id }) => id).toSorted()).toEqual(["first", "second"]);
  });
});
