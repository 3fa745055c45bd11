import { Readable } from "node:stream";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { Context } from "hono";
import type { Logger } from "pino";
import type { Bus } from "#bus";
import { Client } from "#client";
import { limitsOf } from "#contracts";
import { outage } from "#runtime";
import { accessOf } from "./access.ts";
import { readFileBody, readJsonText } from "./bodies.ts";
import type { Auth } from "./auth.ts";
import { serveEvents } from "./event-streams.ts";
import { inputOf } from "./input.ts";
import { nextPage } from "./paging.ts";
import { Refusal } from "./problems.ts";
import { takesJson, type Download, type Route } from "./route.ts";

/** Long enough for another replica to take over. A longer outage is the caller's to wait out. */
const PATIENCE_MS = 3_000;
const NO_FILE = Buffer.alloc(0);

export type HttpContext = Context<{ Bindings: HttpBindings }>;

export interface Gateway {
  readonly bus: Bus;
  readonly log: Logger;
  readonly auth: Auth;
  readonly version: string;
  /** Aborts when the gateway stops. Streams end then, and other requests finish. */
  readonly stopping: AbortSignal;
}

/** Answers one request for a route. */
export async function answer(route: Route, c: HttpContext, gateway: Gateway) {
  const { bus, log, auth, stopping } = gateway;
  const { incoming, outgoing } = c.env;
  const over = new AbortController();
  const { signal } = over;
  const end = () => over.abort(outage("The gateway or its caller has gone."));
  outgoing.once("close", end);

  const { authorization } = incoming.headers;
  const bearer = await auth.admit(authorization, route.role);
  if (limitsOf(bearer) && !route.honoursLimits)
    throw new Refusal("forbidden", "This needs a token that has no limits.");
  const url = new URL(c.req.url);
  const received = {
    params: c.req.param(),
    query: url.searchParams,
    json: takesJson(route) ? await readJsonText(c.env) : "",
    idempotencyKey: c.req.header("idempotency-key"),
  };
  const input = inputOf(route, received, bearer);
  const client = new Client(bus, bearer.tenant, signal, PATIENCE_MS, accessOf(bearer));
  const lastEventId = c.req.header("last-event-id") || undefined;
  const visit = { bus, client, bearer, signal, lastEventId, file: NO_FILE };

  if ("events" in route) {
    const source = await route.stream(input, visit);
    if (!source) return c.body(null, 204);
    if (c.req.method === "HEAD") return c.body(null, 200, { "content-type": "text/event-stream" });
    const leave = auth.streams.enter(bearer.id);
    if (stopping.aborted) end();
    stopping.addEventListener("abort", end);
    await serveEvents(outgoing, source, over, () => auth.authenticate(authorization)).catch(
      (error: unknown) => log.error({ route: route.path, err: error }, "a stream failed"),
    );
    stopping.removeEventListener("abort", end);
    leave();
    return RESPONSE_ALREADY_SENT;
  }

  if ("download" in route) return attachmentOf(await route.download(input, visit));

  if (route.maxFileBytes !== undefined) {
    const leave = auth.uploads.enter(bearer.id);
    try {
      const file = await readFileBody(c.env, route.maxFileBytes);
      return Response.json(await route.answer(input, { ...visit, file }));
    } finally {
      leave();
    }
  }

  const reply = await route.answer(input, visit);
  if (route.startsRun) {
    const headers = { location: `/v1/runs/${String(input.id)}` };
    return Response.json(reply, { status: 202, headers });
  }
  const next = nextPage(route, url, input, reply);
  return Response.json(reply, { headers: next ? { link: `<${next}>; rel="next"` } : {} });
}

/** A stored page or SVG may hold scripts, so a browser is told only to save it, and to run nothing. */
function attachmentOf({ name, bytes, chunks }: Download): Response {
  const fileName = encodeURIComponent(name.slice(name.lastIndexOf("/") + 1)).replace(
    /['()*]/g,
    (sign) => `%${sign.charCodeAt(0).toString(16)}`,
  );
  const headers = {
    "content-type": "application/octet-stream",
    "content-length": String(bytes),
    "content-disposition": `attachment; filename*=UTF-8''${fileName}`,
    "content-security-policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
  };
  return new Response(Readable.toWeb(Readable.from(chunks, { objectMode: false })), { headers });
}
