import { once, setMaxListeners } from "node:events";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import type { Worker } from "#bus";
import { batched, invalid, messageOf, outage, systemCodeOf, within, type Stop } from "#runtime";
import { watchGauges } from "#telemetry";
import { serveConsole } from "./console-files.ts";
import { Auth } from "./auth.ts";
import { observed } from "./observed.ts";
import { openApiOf } from "./openapi.ts";
import { isExpected, malformed, problemResponse, Refusal, refuseConnection } from "./problems.ts";
import { answer, type Gateway, type HttpContext } from "./rest.ts";
import { ROUTES } from "./routes.ts";
import type { GatewaySettings } from "./settings.ts";
import type { Tokens } from "./tokens.ts";

const HEALTH_MS = 2_000;
/** Longer than load balancers keep an idle connection, so that they close it first. */
const KEEP_ALIVE_MS = 65_000;
const DRAIN_MS = 10_000;

const EVERY_RESPONSE = new Map([
  [
    "content-security-policy",
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
      "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  ],
  ["x-content-type-options", "nosniff"],
  ["referrer-policy", "no-referrer"],
  ["cache-control", "no-store"],
]);

export interface GatewayOptions extends GatewaySettings {
  readonly host: string;
  readonly port: number;
  readonly version: string;
}

async function appOf(gateway: Gateway, tokens: Tokens) {
  const app = new Hono<{ Bindings: HttpBindings }>();
  const admit = (c: HttpContext) => gateway.auth.admit(c.req.header("authorization"), "reader");
  const refuseAllBut = (methods: string[]) => async (c: HttpContext) => {
    await admit(c);
    const allow = methods.join(", ");
    throw new Refusal("method_not_allowed", `This path takes only ${allow}.`, { allow });
  };

  // Anyone may ask, so those who ask together share one probe.
  const probe = batched<void, void>(async (askers) => {
    await within(HEALTH_MS, Promise.all([gateway.bus.flush(), tokens.ping()]));
    return askers;
  });
  app.get("/healthz", async (c) => {
    await probe().catch(() => {
      throw outage("NATS or MongoDB does not answer.");
    });
    return c.json({ status: "ok" });
  });
  let openApi: string | undefined;
  app.get("/openapi.json", (c) => {
    openApi ??= JSON.stringify(openApiOf(ROUTES, gateway.version));
    return c.body(openApi, 200, { "content-type": "application/json" });
  });
  await serveConsole(app);

  const patternOf = (path: string) => path.replace(/\{(\w+)\}/g, ":$1");
  for (const route of ROUTES) {
    app.on(
      route.method,
      patternOf(route.path),
      observed(`${route.method} ${route.path}`, gateway, (c) => answer(route, c, gateway)),
    );
  }
  for (const path of new Set(ROUTES.map((route) => route.path))) {
    const methods = ROUTES.filter((route) => route.path === path).map(({ method }) => method);
    app.all(patternOf(path), refuseAllBut(methods));
  }
  const mcp = observed("POST /mcp", gateway, async (c) =>
    (await import("./mcp/http.ts")).answerMcp(c, gateway),
  );
  app.post("/mcp", mcp).all(refuseAllBut(["POST"]));

  app.all("*", async (c) => {
    if (c.req.path.startsWith("/v1/")) await admit(c);
    throw new Refusal("not_found", "There is no such route. /openapi.json lists them.");
  });
  app.onError((error) => {
    if (!isExpected(error)) gateway.log.error({ err: error }, "a request failed");
    return problemResponse(error);
  });
  return app;
}

export async function listen(
  { bus, log }: Worker,
  tokens: Tokens,
  options: GatewayOptions,
): Promise<Stop> {
  const { host, port, version } = options;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const auth = new Auth(tokens, options);
  const gateway = { bus: bus.as("gateway", log), log, auth, version, stopping: stopping.signal };
  const app = await appOf(gateway, tokens);

  const listener = getRequestListener(app.fetch, {
    // Other services may share this process, and must keep Node's own Request and Response.
    overrideGlobalObjects: false,
    errorHandler: (error) => problemResponse(malformed(error)),
  });
  const latest = new WeakMap<Duplex, ServerResponse>();
  const serve: RequestListener = (request, response) => {
    latest.set(request.socket, response);
    for (const [name, value] of EVERY_RESPONSE) response.setHeader(name, value);
    response.once("close", () => stopping.signal.aborted && server.closeIdleConnections());
    void listener(request, response);
  };
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, requireHostHeader: false }, serve)
    // Or else Node would invite a body before its token and its length are accepted.
    .on("checkContinue", serve)
    .on("clientError", (error, socket) => {
      const response = latest.get(socket);
      const isAnswering = response?.headersSent && !response.writableFinished;
      const isMalformed = String(systemCodeOf(error)).startsWith("HPE_");
      if (isMalformed && socket.writable && !isAnswering) refuseConnection(error, socket);
      else socket.destroy();
    });
  await once(server.listen({ host, port, backlog: 4_096 }), "listening").catch((error: unknown) => {
    const message = `The gateway cannot listen on ${host}:${port}: ${messageOf(error)}`;
    throw systemCodeOf(error) === "EADDRINUSE" ? outage(message) : invalid(message);
  });
  server.on("error", (error) => log.warn({ reason: messageOf(error) }, "could not accept"));

  const stopWatching = watchGauges(
    { cotejo_http_streams: { help: "Open event streams and MCP calls" } },
    async () => ({ cotejo_http_streams: [{ value: auth.streams.total }] }),
  );

  return async () => {
    stopping.abort();
    await stopWatching();
    await within(DRAIN_MS, once(server.close(), "close")).catch(() => server.closeAllConnections());
  };
}
