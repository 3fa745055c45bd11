import { once } from "node:events";
import { createServer } from "node:http";
import type { Logger } from "pino";
import { invalid, messageOf, type Stop } from "#runtime";
import { openMetrics } from "./metrics.ts";

export interface Readiness {
  readonly ready: boolean;
  readonly roles: readonly string[];
  readonly checks: Record<string, boolean>;
}

export interface Probes {
  /** False when only a restart can help. An outage of a server is no such case. */
  alive(): boolean;
  readiness(): Promise<Readiness>;
}

const json = (ok: boolean, value: object) => ({
  status: ok ? 200 : 503,
  type: "application/json",
  body: JSON.stringify(value),
});

/** Serves `/healthz`, `/readyz` and `/metrics`, to anyone who can reach the port. */
export async function startMonitor(
  { host, port }: { host: string; port: number },
  probes: Probes,
  log: Logger,
): Promise<Stop> {
  const warn = (error: unknown) => log.warn({ reason: messageOf(error) }, "a scrape failed");
  const metrics = await openMetrics(warn);

  async function answer(path: string | undefined) {
    switch (path) {
      case "/healthz":
        return json(probes.alive(), { alive: probes.alive() });
      case "/readyz": {
        const readiness = await probes.readiness();
        return json(readiness.ready, readiness);
      }
      case "/metrics":
        return { status: 200, type: metrics.contentType, body: await metrics.scrape() };
      default:
        return { status: 404, type: "text/plain", body: "Try /healthz, /readyz or /metrics.\n" };
    }
  }

  const server = createServer((request, response) => {
    answer(request.url?.split("?")[0]).then(
      ({ status, type, body }) => response.writeHead(status, { "content-type": type }).end(body),
      (error: unknown) => {
        warn(error);
        response.writeHead(500).end();
      },
    );
  });
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw invalid(`Cannot serve health and metrics on ${host}:${port}: ${messageOf(error)}`);
  });
  return async () => {
    server.close().closeAllConnections();
    await once(server, "close");
  };
}
