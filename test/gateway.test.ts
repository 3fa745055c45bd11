import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import * as contracts from "#contracts";
import { ROUTES } from "../services/gateway/src/routes.ts";
import { EXACT, inTurn, INVOICES, submit, use } from "./fakes/scripts.ts";
import { cotejo, launch } from "./support/command.ts";
import { callerOf, gatewayFor, readUntil } from "./support/gateway.ts";
import { eventually, startSystem } from "./support/system.ts";

const { Draft, EraseTenant, ERASURE_TIMEOUT_MS, LIMITS, Progress } = contracts;
const ROLES = ["reader", "asker", "reviewer", "operator"];
const DRAFT = { checked: false, reply: "r", block: 0, kind: "text" };
const problem = (status, detail) => ({
  status,
  body: { type: "about:blank", status, detail: expect.stringMatching(detail) },
});
const resultOf = async (caller, id) =>
  (await readUntil(await caller.events(`/v1/runs/${id}/events`))).at(-1).data;

describe("the gateway", () => {
  it("uploads, asks, checks, pages and remembers, each for its token's tenant and user", async () => {
    const system = await startSystem();
    const gateway = await gatewayFor(system);
    const [ana, ben] = await Promise.all(
      ["ana", "ben"].map((user) => gateway.signIn("asker", { user })),
    );
    const stranger = await gateway.signIn("operator", { tenant: "other" });

    const name = 'año "1"; $where.md';
    const file = Buffer.from(
      `Badges expire after 90 days.\n${`Filler.${" ".repeat(9_000)}\n`.repeat(130)}`,
    );
    const added = await ana(`POST /v1/files?name=${encodeURIComponent(name)}`, file);
    expect(added.body.files).toEqual([{ source: name, status: "read", change: "added" }]);
    const request = { question: "When do badges expire?", documentSets: [added.body.set] };
    const key = { "idempotency-key": "any text: even * or >" };
    const first = await ana("POST /v1/runs", request, key);
    const { id } = first.body;
    expect([first.status, first.headers.get("location")]).toEqual([202, `/v1/runs/${id}`]);
    expect((await ana("POST /v1/runs", request, key)).body).toEqual({ id });
    expect(await ana("POST /v1/runs", { question: INVOICES }, key)).toMatchObject(
      problem(409, /different request/),
    );
    expect((await ben("POST /v1/runs", { question: INVOICES }, key)).body.id).not.toBe(id);
    expect((await resultOf(ana, id)).findings).toMatchObject([{ evidence: [{ source: name }] }]);
    expect((await ana(`GET /v1/runs/${id}`)).body).toMatchObject({ user: "ana" });

    const evidence = [{ source: "retention.md" }];
    const checking = await ana("POST /v1/checks", {
      claims: [{ id: "a", claim: EXACT.claim, evidence }],
    });
    expect((await resultOf(ana, checking.body.id)).claims).toMatchObject([
      { id: "a", verdict: "supported" },
    ]);

    const listed = [];
    for (let path = "/v1/runs?limit=2"; path;) {
      const { body, headers } = await ana(`GET ${path}`);
      listed.push(body.runs.length);
      path = /^<(.*)>; rel="next"$/.exec(headers.get("link"))?.[1];
    }
    expect(listed).toEqual([2, 1]);
    expect((await ana("POST /v1/search", { query: "flights" })).body.hits[0].source).toBe(
      "travel.md",
    );
    expect((await ana("POST /v1/checklists?name=a.csv", "id,question\n7,Why?\n")).body).toEqual({
      questions: [{ question: "Why?", ref: "7" }],
    });

    const own = (await ana("POST /v1/memories", { content: "My locker is number 12." })).body;
    expect((await ana("GET /v1/memories/search?query=locker")).body.memories).toMatchObject([
      { id: own.id, user: "ana" },
    ]);
    expect((await ben("GET /v1/memories/search?query=locker")).body.memories).toEqual([]);
    expect((await ben(`DELETE /v1/memories/${own.id}`)).status).toBe(404);
    expect(await ben("GET /v1/memories?user=ana")).toMatchObject(problem(403, /acts as ben/));
    expect((await ben("POST /v1/runs", { question: INVOICES, user: "ana" })).status).toBe(403);
    const reviewer = await gateway.signIn("reviewer");
    const shared = (await reviewer("POST /v1/shared-memories", { content: "Lunch is at two." }))
      .body;
    expect((await ben(`GET /v1/memories/${shared.id}`)).body.scope).toBe("tenant");
    expect((await ben(`DELETE /v1/memories/${shared.id}`)).status).toBe(403);
    expect((await ana(`DELETE /v1/memories/${own.id}`)).status).toBe(200);

    expect((await ben(`POST /v1/runs/${id}/cancel`)).status).toBe(403);
    for (const path of ["", "/trace", "/events"]) {
      expect((await stranger(`GET /v1/runs/${id}${path}`)).status).toBe(404);
    }
    expect((await stranger("GET /v1/documents?tenant=default")).body.files).toEqual([]);
    expect((await stranger("GET /v1/stats?by=tenant")).status).toBe(403);
  });

  it("refuses what lacks a token or a role, is malformed or is past a limit", async () => {
    const system = await startSystem({ roles: ["gatekeeper"] });
    const [gateway, replica] = await Promise.all([
      gatewayFor(system),
      gatewayFor(system, { COTEJO_HTTP_RATE: "3", COTEJO_HTTP_STREAMS: "1" }),
    ]);
    const anyone = callerOf(gateway.url);
    const callers = await Promise.all(ROLES.map((role) => gateway.signIn(role)));
    const operator = callers.at(-1);

    const others = [
      { method: "POST", path: "/mcp" },
      { method: "GET", path: "/mcp" },
      { method: "GET", path: "/v1/nothing" },
    ];
    for (const { method, path, role } of [...ROUTES, ...others]) {
      const line = `${method} ${path.replace(/\{\w+\}/, "x")}`;
      const { status, headers } = await anyone(line);
      expect([line, status, headers.get("content-type")]).toEqual([
        line,
        401,
        "application/problem+json",
      ]);
      const below = callers[ROLES.indexOf(role) - 1];
      if (!below) continue;
      expect([line, (await below(line)).status]).toEqual([line, 403]);
    }
    expect((await anyone("GET /healthz")).body).toEqual({ status: "ok" });
    const page = await fetch(gateway.url);
    expect(page.headers.get("content-security-policy")).toContain("default-src 'none'");
    expect(await page.text()).toMatch(/<html/);

    const stored = await system.db.collection("gateway_tokens").find().toArray();
    expect(JSON.stringify(stored)).not.toContain(operator.token.split(".").at(-1));
    const expired = await gateway.signIn("reader", { expiresAt: "2020-01-01T00:00:00.000Z" });
    const wrong = [
      expired.token,
      operator.token.replace("default", "other"),
      operator.token.replace(/.{8}$/, "00000000"),
    ];
    for (const token of wrong) {
      expect((await callerOf(gateway.url, token)("GET /v1/me")).status).toBe(401);
    }
    const basic = { authorization: `Basic ${btoa(`cotejo:${operator.token}`)}` };
    expect((await anyone("GET /v1/me", undefined, basic)).body.role).toBe("operator");

    const endless = new ReadableStream({ pull: (out) => out.enqueue(Buffer.alloc(65_536, " ")) });
    for (const [line, body, status, detail] of [
      ["POST /v1/runs", "{", 400, /malformed JSON/],
      ["POST /v1/runs", "[]", 400, /JSON object/],
      ["POST /v1/runs", undefined, 400, /question/],
      ["POST /v1/runs", Buffer.from('{"question":"a\xf1o"}', "latin1"), 400, /not UTF-8/],
      ["POST /v1/runs", { question: { $ne: "" } }, 400, /question: must be text/],
      ["POST /v1/runs", { question: "Why?", id: "a.b" }, 400, /id: must be 1 to 64/],
      ["GET /v1/runs/%3E/events", undefined, 400, /id: must be 1 to 64/],
      ["GET /v1/runs/a%0D%0Ab", undefined, 400, /id: must be 1 to 64/],
      ["GET /v1/runs?limit=many", undefined, 400, /limit/],
      ["GET /v1/runs?limit=1&limit=2", undefined, 400, /more than once/],
      ["GET /v1/nothing", undefined, 404, /openapi/],
      ["DELETE /v1/runs", undefined, 405, /POST, GET/],
      ["POST /v1/runs", " ".repeat(1_000_001), 413, /1000000 bytes/],
      ["POST /v1/runs", endless, 413, /1000000 bytes/],
    ]) {
      expect(await operator(line, body)).toMatchObject(problem(status, detail));
    }
    // A refused body is not even invited, and what is not HTTP still gets a problem.
    const upload = `POST /v1/files?name=a.txt HTTP/1.1\r\nHost: x\r\nExpect: 100-continue`;
    const signed = `${upload}\r\nAuthorization: Bearer ${operator.token}`;
    for (const [head, reply] of [
      [`${signed}\r\nContent-Length: 1`, /^HTTP\/1.1 100/],
      [`${signed}\r\nContent-Length: ${LIMITS.fileBytes + 1}`, /^HTTP\/1.1 413/],
      [`${upload}\r\nContent-Length: 1`, /^HTTP\/1.1 401/],
      ["GET /v1/a b HTTP/1.1\r\nHost: x", /^HTTP\/1.1 400.*problem\+json/s],
      ["GET /v1/me HTTP/1.1", /^HTTP\/1.1 400.*problem\+json/s],
    ]) {
      const socket = connect(new URL(gateway.url).port, "127.0.0.1");
      socket.write(`${head}\r\n\r\n`);
      expect(String(await once(socket, "data"))).toMatch(reply);
      socket.destroy();
    }

    // With no researcher, this run stays quiet. Its drafts may repeat its user's memories.
    const [reader, asker] = callers;
    await asker("POST /v1/runs", { id: "quiet", question: INVOICES });
    const streams = await Promise.all(
      [reader, asker, operator].map((caller) =>
        caller.events("/v1/runs/quiet/events", { "last-event-id": "0" }),
      ),
    );
    await Promise.all(streams.map((events) => events.next()));
    const quiet = { tenant: "default", runId: "quiet" };
    system.bus.emit(Draft, quiet, { ...DRAFT, id: "quiet", text: "Your locker is number 12." });
    system.bus.emit(Progress, quiet, { id: "quiet", step: "test", message: "" });
    const heard = await Promise.all(streams.map((events) => events.next()));
    expect(heard.map(({ value }) => value.type)).toEqual(["progress", "draft", "draft"]);
    expect((await reader("GET /v1/events?drafts=true")).status).toBe(403);
    // A stream with nothing to replay opens before its first heartbeat.
    const caughtUp = await fetch(`${gateway.url}/v1/runs/quiet/events`, {
      headers: { authorization: `Bearer ${reader.token}`, "last-event-id": "1" },
    });
    expect(String(Buffer.from((await caughtUp.body.getReader().read()).value))).toBe(
      "retry: 1000\n\n",
    );

    const limited = callerOf(replica.url, operator.token);
    await limited.events("/v1/events");
    expect(await limited("GET /v1/events")).toMatchObject(problem(429, /1 streams open/));
    expect((await limited("GET /v1/me")).status).toBe(200);
    const refused = await limited("GET /v1/me");
    expect(refused).toMatchObject(problem(429, /3 requests a minute/));
    expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(0);
    const other = callerOf(replica.url, callers[0].token);
    expect((await other("GET /v1/me")).status).toBe(200);
    await gateway.tokens.revoke("default", callers[0].id);
    expect((await other("GET /v1/me")).status).toBe(401);

    const document = (await anyone("GET /openapi.json")).body;
    const operations = Object.values(document.paths).flatMap((item) => Object.values(item));
    expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(ROUTES.length);
    for (const [, path] of JSON.stringify(document).matchAll(/"\$ref":"(.*?)"/g)) {
      expect(document).toHaveProperty(path.split("/").slice(1));
    }
    const { schema } = document.paths["/v1/runs"].post.requestBody.content["application/json"];
    expect(Object.keys(schema.properties)).toEqual(
      Object.keys(contracts.Submit.body.shape).filter((field) => field !== "user"),
    );
  });

  it("resumes a run's events on another replica, and signs a review with the token's user", async () => {
    const system = await startSystem({
      script: inTurn(
        submit([EXACT], "continuing"),
        use("search", { query: "flights" }),
        submit([]),
      ),
      policy: { defaults: { run: { cycles: 2 } } },
    });
    const [first, second] = await Promise.all([gatewayFor(system), gatewayFor(system)]);
    const before = await first.signIn("reviewer", { user: "eva" });
    const after = callerOf(second.url, before.token);
    const everything = await after.events("/v1/events");
    const foreign = await (await second.signIn("reader", { tenant: "other" })).events("/v1/events");

    await before("POST /v1/runs", { id: "long", question: INVOICES });
    const interrupted = await before.events("/v1/runs/long/events");
    const seen = await readUntil(interrupted, ({ data }) => data.type === "paused");
    await first.stop();
    seen.push(...(await readUntil(interrupted)));

    const approval = { reason: "Go on." };
    expect((await after("POST /v1/reviews/long/approve", { ...approval, by: "x" })).status).toBe(
      403,
    );
    expect((await after("POST /v1/reviews/long/approve", approval)).status).toBe(200);
    const resumeAt = { "last-event-id": seen.findLast(({ id }) => id).id };
    seen.push(...(await readUntil(await after.events("/v1/runs/long/events", resumeAt))));

    const { entries } = (await after("GET /v1/runs/long/trace")).body;
    expect(entries).toContainEqual(expect.objectContaining({ type: "approved", by: "eva" }));
    expect(seen.filter(({ id }) => id)).toMatchObject([
      { id: "0", type: "accepted", data: { question: INVOICES } },
      ...entries.map((data, index) => ({ id: String(index + 1), type: "trace", data })),
      { id: "end", type: "finished", data: { status: "complete" } },
    ]);
    const from = (id) => after("GET /v1/runs/long/events", undefined, { "last-event-id": id });
    expect([(await from("end")).status, (await from("-1")).status]).toEqual([204, 400]);

    const live = await readUntil(everything, ({ type }) => type === "finished");
    expect([...new Set(live.map(({ type }) => type))]).toEqual(
      expect.arrayContaining(["ready", "accepted", "progress", "paused", "finished"]),
    );
    await second.stop();
    expect((await readUntil(foreign)).map(({ type }) => type)).toEqual(["ready"]);
  });

  it("is started by up, and honours tokens from the command until they are revoked or erased", async () => {
    const system = await startSystem({ roles: [] });
    const tokens = async (...args) =>
      (await cotejo(["tokens", ...args, "--tenant", "acme", "--json"], system.env)).json;
    const up = launch(["up", "--json"], system.env);
    onTestFinished(() => up.stop());
    const [urls, [made]] = await Promise.all([up.ready(), tokens("create", "--user", "ana")]);
    const { origin, password } = new URL(urls.http);
    expect(urls.console).toBe(`${origin}/#token=${password}`);
    const [operator, ana] = [password, made.token].map((token) => callerOf(origin, token));
    expect((await operator("GET /v1/me")).body).toMatchObject({
      tenant: "default",
      role: "operator",
    });
    expect((await ana("GET /v1/me")).body).toMatchObject({ tenant: "acme", role: "asker" });

    const { token: _, ...record } = made;
    expect(await tokens("revoke", made.id)).toEqual([record]);
    expect((await ana("GET /v1/me")).status).toBe(401);
    await system.client().call(EraseTenant, { confirm: "default" }, ERASURE_TIMEOUT_MS);
    expect((await operator("GET /v1/me")).status).toBe(401);
    expect((await up.stop()).stderr).not.toContain(password);
  });

  it("drops a reader that has stopped, while another gets every event", async () => {
    const system = await startSystem({ roles: [] });
    const gateway = await gatewayFor(system, { COTEJO_HTTP_STREAMS: "1" });
    const [slow, quick] = await Promise.all([gateway.signIn("operator"), gateway.signIn("reader")]);
    const socket = connect(new URL(gateway.url).port, "127.0.0.1").on("error", () => {});
    socket.write(
      `GET /v1/events?drafts=true HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${slow.token}\r\n\r\n`,
    );
    await once(socket, "data");
    socket.pause();
    const events = await quick.events("/v1/events");
    await events.next();

    const run = { tenant: "default", runId: "a" };
    for (let n = 0; n < 60; n++) {
      system.bus.emit(Draft, run, { ...DRAFT, id: "a", text: "x".repeat(400_000) });
      // A line break in a message must not start a field of the stream.
      const progress = { id: "a", step: "test", message: `${n}\n\nevent: finished\ndata: {}` };
      system.bus.emit(Progress, run, progress);
      expect((await events.next()).value).toEqual({ type: "progress", data: progress });
    }
    // Its token's only place is free again.
    await eventually(async () =>
      expect((await (await slow.events("/v1/events")).next()).value.type).toBe("ready"),
    );
    socket.destroy();
  });
});
