import { annotate, counter, markFailed, traced } from "#telemetry";
import { isExpected, problemResponse } from "./problems.ts";
import type { Gateway, HttpContext } from "./rest.ts";

const countRequest = counter("cotejo_http_requests_total", "Requests to the gateway's API", [
  "route",
  "status",
]);

/** Traces and counts a route's requests. `route` is its pattern, which holds no user's text. */
export const observed =
  (route: string, { log }: Gateway, handler: (c: HttpContext) => Promise<Response>) =>
  (c: HttpContext): Promise<Response> =>
    traced(
      { service: "gateway", name: route, kind: "server", parent: c.req.header("traceparent") },
      async () => {
        const response = await handler(c).catch((error: unknown) => {
          if (!isExpected(error)) log.error({ route, err: error }, "a request failed");
          return problemResponse(error);
        });
        annotate({
          "http.request.method": c.req.method,
          "http.route": route.replace(/^\w+ /, ""),
          "url.scheme": "http",
          "http.response.status_code": response.status,
        });
        // A 4xx is the client's fault, and leaves a server's span unmarked.
        if (response.status >= 500) markFailed(String(response.status));
        countRequest({ route, status: response.status });
        return response;
      },
    );
