import { once, setMaxListeners } from "node:events";
import { createServer } from "node:http";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import type { Worker } from "#bus";
import { invalid, messageOf, outage, systemCodeOf, within, type Stop } from "#runtime";
import { watchGauges } from "#telemetry";
import { serveConsole } from "./console-files.ts";
import { Door } from "./door.ts";
import { observed } from "./observed.ts";
import { openApiOf } from "./openapi.ts";
import { isExpected, problemResponse, Refusal } from "./problems.ts";
import { answer, type Gateway } from "./rest.ts";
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
  const refuseAllBut = (methods: string[]) => () => {
    const allow = methods.join(", ");
    throw new Refusal("method_not_allowed", `This path takes only ${allow}.`, { allow });
  };

  app.get("/healthz", async (c) => {
    await within(HEALTH_MS, Promise.all([gateway.bus.flush(), tokens.ping()])).catch(() => {
      throw outage("NATS or MongoDB does not answer.");
    });
    return c.json({ status: "ok" });
  });
  let openApi: object | undefined;
  app.get("/openapi.json", (c) => c.json((openApi ??= openApiOf(ROUTES, gateway.version))));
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

  app.notFound(() =>
    problemResponse(new Refusal("not_found", "There is no such route. /openapi.json lists them.")),
  );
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
  const door = new Door(tokens, options);
  const gateway = { bus: bus.as("gateway", log), log, door, version, stopping: stopping.signal };
  const app = await appOf(gateway, tokens);

  // Other services may share this process, and must keep Node's own Request and Response.
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    for (const [name, value] of EVERY_RESPONSE) response.setHeader(name, value);
    response.once("close", () => stopping.signal.aborted && server.closeIdleConnections());
    void listener(request, response);
  });
  await once(server.listen({ host, port, backlog: 4_096 }), "listening").catch((error: unknown) => {
    const message = `The gateway cannot listen on ${host}:${port}: ${messageOf(error)}`;
    throw systemCodeOf(error) === "EADDRINUSE" ? outage(message) : invalid(message);
  });
  server.on("error", (error) => log.warn({ reason: messageOf(error) }, "could not accept"));

  const stopWatching = watchGauges(
    { cotejo_http_streams: { help: "Open event streams and MCP calls" } },
    async () => ({ cotejo_http_streams: [{ value: door.streams.total }] }),
  );

  return async () => {
    stopping.abort();
    await stopWatching();
    await within(DRAIN_MS, once(server.close(), "close")).catch(() => server.closeAllConnections());
  };
}
