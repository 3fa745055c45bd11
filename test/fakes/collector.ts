import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const valuesOf = (attributes = []) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Stands in for an OpenTelemetry collector. It decodes spans sent as JSON, and keeps the rest. */
export async function startCollector() {
  const [requests, spans] = [[], []];
  async function receive(request, response) {
    const body = await buffer(request);
    requests.push({ path: request.url, headers: request.headers, body });
    const isJson = request.headers["content-type"] === "application/json";
    for (const { resource, scopeSpans } of isJson ? JSON.parse(body).resourceSpans : []) {
      for (const span of scopeSpans.flatMap((scope) => scope.spans))
        spans.push({ ...span, ...valuesOf(resource.attributes), ...valuesOf(span.attributes) });
    }
    response.end();
  }
  const server = createServer((request, response) => void receive(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, spans };
}
