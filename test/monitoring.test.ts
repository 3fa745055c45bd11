import { headers } from "@nats-io/transport-node";
import { expect, it, onTestFinished, vi } from "vitest";
import { Passed, Submit, SubmitCheck } from "#contracts";
import { startTracing, traced, withTrace } from "#telemetry";
import { choosePort } from "../cli/src/stack/ports.ts";
import { startCollector } from "./fakes/collector.ts";
import { inTurn, INVOICES, questionOf, REWORDED, submit } from "./fakes/scripts.ts";
import { launch } from "./support/command.ts";
import { eventually, silent, startSystem, times } from "./support/system.ts";

const traceId = (n) => String(n + 1).padStart(32, "a");
const CALLER = "b".repeat(16);
const traceparent = (n) => `00-${traceId(n)}-${CALLER}-01`;

function publish({ bare }, request, parent) {
  const fields = headers();
  if (parent) fields.set("Traceparent", parent);
  bare.publish("cotejo.v1.default.request.research", JSON.stringify(request), { headers: fields });
}

async function monitor() {
  const port = await choosePort("127.0.0.1");
  const get = (path) => fetch(`http://127.0.0.1:${port}${path}`);
  return {
    env: { COTEJO_MONITOR_PORT: String(port) },
    get,
    metrics: async () => {
      const lines = (await (await get("/metrics")).text()).split("\n");
      const samples = lines.flatMap((line) => [/^(cotejo_.*) (\S+)$/.exec(line)].filter(Boolean));
      return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
    },
  };
}

it("reports its health, and measures queues, spend, verdicts and breakers", async () => {
  const answer = inTurn(submit([REWORDED]));
  const system = await startSystem({
    killable: true,
    roles: ["library", "memory"],
    script: (request) => (questionOf(request) === "Down?" ? { status: 529 } : answer(request)),
    policy: { breaker: { failures: 1, openSeconds: 600 } },
  });
  const { env, get, metrics } = await monitor();
  await system.spawn("gatekeeper", env);
  expect(await (await get("/readyz")).json()).toEqual({
    ready: true,
    roles: ["gatekeeper"],
    checks: { started: true, accepting: true, nats: true, mongodb: true, queues: true },
  });

  // No researcher has ever run, and 8 of the 40 questions wait in MongoDB.
  const ids = await times(40, async (n) => {
    const request = { id: `r${n}`, question: INVOICES, mode: "extractive", memory: false };
    await withTrace(traceparent(n), () => system.call(Submit, request));
    return request.id;
  });
  const claims = [{ id: "1", claim: "It has 5 parts.", evidence: [{ text: "It has 4 parts." }] }];
  await system.call(SubmitCheck, { id: "check", claims, mode: "extractive" });
  await eventually(async () =>
    expect(await metrics()).toMatchObject({
      'cotejo_queue_depth{role="researcher"}': 40,
      'cotejo_queue_depth{role="critic"}': 1,
      'cotejo_runs{stage="queued"}': 8,
    }),
  );

  await Promise.all([system.host("researcher"), system.host("critic")]);
  const finished = (id) => eventually(() => system.eventsOf(id, "finished")[0].headers);
  // Even with tracing off, and after a wait in MongoDB, each run's events carry its caller's trace.
  for (const [n, id] of ids.entries())
    expect((await finished(id)).get("traceparent")).toBe(traceparent(n));
  expect((await finished("check")).has("traceparent")).toBe(false);

  const { cost } = await system.ask(INVOICES, { memory: false });
  await eventually(async () => {
    const now = await metrics();
    expect(now).toMatchObject({
      'cotejo_queue_depth{role="researcher"}': 0,
      'cotejo_runs_finished_total{kind="question",status="complete"}': 41,
      'cotejo_verdicts_total{kind="question",verdict="supported"}': 41,
      'cotejo_verdicts_total{kind="check",verdict="contradicted"}': 1,
      cotejo_day_spent_usd: cost.usd,
      cotejo_day_held_usd: 0,
    });
    const spend = Object.entries(now).filter(([name]) => name.startsWith("cotejo_spend_usd_total"));
    expect(spend.reduce((sum, [, usd]) => sum + usd, 0)).toBeCloseTo(cost.usd, 6);
  });
  expect(cost.usd).toBeGreaterThan(0);

  // One tenant's failures open its own breaker, and a second tenant's open the shared one.
  const breaker = async (gauge) =>
    Object.entries(await metrics()).find(([name]) => name.startsWith(`${gauge}{breaker="model`))[1];
  await system.call(Submit, { question: "Down?" });
  await eventually(async () => expect(await breaker("cotejo_breaker_tenants")).toBe(1));
  expect(await breaker("cotejo_breaker_state")).toBe(0);
  await system.add({ "a.md": "Down it goes." }, "initech");
  await system.call(Submit, { question: "Down?" }, "initech");
  await eventually(async () => expect(await breaker("cotejo_breaker_state")).toBe(2));
  expect(Object.keys(await metrics()).join()).not.toMatch(/initech|invoices|Down/i);

  // While a server is away, it is alive and not ready.
  for (const [check, server] of Object.entries({ nats: system.nats, mongodb: system.mongod })) {
    server.signal("SIGSTOP");
    const [readiness, health] = await Promise.all([get("/readyz"), get("/healthz")]).finally(() =>
      server.signal("SIGCONT"),
    );
    expect([readiness.status, health.status]).toEqual([503, 200]);
    expect((await readiness.json()).checks[check]).toBe(false);
    await eventually(async () => expect((await get("/readyz")).status).toBe(200));
  }
});

it("exports one trace for a run, across all services and under the caller's span", async () => {
  const system = await startSystem({ roles: [], script: inTurn(submit([REWORDED])) });
  const collector = await startCollector();
  const services = launch(["up", "--json"], {
    ...system.env,
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_RESOURCE_ATTRIBUTES: "deployment.environment.name=test",
  });
  system.children.push(services);
  const http = new URL((await services.ready()).http);
  await system.add({ "retention.md": "Invoices are kept for seven years." });

  const request = { question: INVOICES, memory: false };
  publish(system, { ...request, id: "bare" }, "00-not-a-trace-01");
  publish(system, { ...request, id: "unsampled" }, traceparent(1).replace(/01$/, "00"));
  await fetch(`${http.origin}/v1/runs`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${http.password}`,
      "content-type": "application/json",
      traceparent: traceparent(0),
    },
    body: JSON.stringify({ question: INVOICES, id: "continued" }),
  });
  for (const id of ["bare", "unsampled", "continued"])
    await eventually(() => expect(system.eventsOf(id, "finished")[0].body.status).toBe("complete"));
  await eventually(async () =>
    expect(await system.bus.backlog(Passed)).toEqual({ waiting: 0, active: 0 }),
  );
  await services.stop();

  const tracesOf = (id) => [
    ...new Set(collector.spans.filter((span) => span["cotejo.run"] === id).map((s) => s.traceId)),
  ];
  expect(tracesOf("continued")).toEqual([traceId(0)]);
  expect(tracesOf("bare")).toHaveLength(1);
  expect(tracesOf("unsampled")).toEqual([]);

  const spans = collector.spans.filter((span) => span.traceId === traceId(0));
  expect(new Set(spans.map((span) => span["service.name"]))).toEqual(
    new Set(
      ["gateway", "gatekeeper", "researcher", "critic", "library", "memory"].map(
        (role) => `cotejo-${role}`,
      ),
    ),
  );
  const known = new Set(spans.map(({ spanId }) => spanId));
  expect(spans.map((span) => span.parentSpanId).filter((id) => !known.has(id))).toEqual([CALLER]);
  expect(spans.filter(({ name }) => name.startsWith("model ")).length).toBeGreaterThan(1);
  expect(spans.find(({ name }) => name.startsWith("model "))).toMatchObject({
    "gen_ai.provider.name": "anthropic",
    "gen_ai.request.model": "claude-sonnet-5-6",
  });
  expect(spans[0]["deployment.environment.name"]).toBe("test");
  expect(JSON.stringify(collector.spans)).not.toMatch(/invoices/i);
});

it("exports protobuf by default, with the configured headers, and nothing when disabled", async () => {
  const collector = await startCollector();
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url);
  vi.stubEnv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=research");
  for (const disabled of ["true", "false"]) {
    vi.stubEnv("OTEL_SDK_DISABLED", disabled);
    const stop = await startTracing(silent);
    const span = { service: "critic", name: "work", kind: "server", parent: traceparent(0) };
    await traced(span, async () => {});
    await stop();
  }
  expect(collector.requests).toMatchObject([
    {
      path: "/v1/traces",
      headers: { "content-type": "application/x-protobuf", "x-team": "research" },
    },
  ]);
  expect(collector.requests[0].body.toString("hex")).toContain(traceId(0));
});
