import { z } from "zod";
import * as contracts from "#contracts";
import { IdempotencyKey } from "./input.ts";
import { pagingOf } from "./paging.ts";
import { Problem, PROBLEM_TYPE } from "./problems.ts";
import { takesJson, type Route } from "./route.ts";

const { Result, Finding, CheckedClaim, Evidence, RunSummary, TraceEntry, FileReport } = contracts;
/** What several replies share, so that a generated client has one type for each. */
const SHARED = { Result, Finding, CheckedClaim, Evidence, RunSummary, TraceEntry, FileReport };

const HOW_TO =
  "Every route needs a token. The URL that `cotejo up` prints has one as its password. " +
  "Add a file with POST /v1/files, and ask with POST /v1/runs, which replies with the run's id. " +
  "Then follow GET /v1/runs/{id}/events, or poll GET /v1/runs/{id} until it has a `result`. " +
  "MCP is served at /mcp, with the same token. /healthz and /openapi.json need none.";

const BYTES = { "application/octet-stream": { schema: { type: "string", format: "binary" } } };

const capitalized = (name: string) => name.charAt(0).toUpperCase() + name.slice(1);
const uriOf = (name: string) => `#/components/schemas/${name}`;
const header = (description: string) => ({ description, schema: { type: "string" } });

/** A schema as part of the document, and not as a document of its own. */
function embedded(whole: z.core.JSONSchema.JSONSchema) {
  const { $id: _id, $schema: _schema, ...schema } = whole;
  return schema;
}

/** The OpenAPI 3.1 document, whose schemas are the contracts'. */
export function openApiOf(routes: readonly Route[], version: string) {
  const named = z.registry<{ id: string }>();
  function refer(schema: z.ZodType, name: string) {
    if (!named.has(schema)) named.add(schema, { id: name });
    return { $ref: uriOf(named.get(schema)?.id ?? name) };
  }
  for (const [name, schema] of Object.entries(SHARED)) refer(schema, name);

  function responsesOf(route: Route) {
    const name = capitalized(route.name);
    if ("events" in route) {
      const events = Object.entries(route.events).map(([type, data]) => [
        type,
        refer(data, `${name}${capitalized(type)}`),
      ]);
      const content = { schema: { type: "string" }, "x-events": Object.fromEntries(events) };
      const description = "Server-sent events. `x-events` gives the data of each type.";
      return {
        200: { description, content: { "text/event-stream": content } },
        ...(route.path.includes("{id}") && { 204: { description: "No event is left." } }),
      };
    }
    if ("download" in route) return { 200: { description: "The file's bytes.", content: BYTES } };
    const content = { "application/json": { schema: refer(route.reply, `${name}Reply`) } };
    if (route.startsRun) {
      const headers = { Location: header("The run's path") };
      return { 202: { description: "The request is journaled.", headers, content } };
    }
    const paged = pagingOf(route) && { headers: { Link: header('The next page, as rel="next"') } };
    return { 200: { description: "The reply.", ...paged, content } };
  }

  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    (paths[route.path] ??= {})[route.method.toLowerCase()] = {
      operationId: route.name,
      summary: route.summary,
      description: `The least role is \`${route.role}\`.${route.honoursLimits ? "" : " The token must have no limits."}`,
      tags: [route.path.split("/")[2]],
      ...requestOf(route),
      responses: { ...responsesOf(route), default: { $ref: "#/components/responses/Problem" } },
    };
  }
  const problem = { [PROBLEM_TYPE]: { schema: refer(Problem, "Problem") } };
  // The input view admits unknown fields, so that a later version may add some.
  const { schemas } = z.toJSONSchema(named, { io: "input", uri: uriOf });
  return {
    openapi: "3.1.0",
    info: { title: "Cotejo", version, description: HOW_TO },
    servers: [{ url: "/" }],
    security: [{ token: [] }, { password: [] }],
    paths,
    components: {
      securitySchemes: {
        token: { type: "http", scheme: "bearer" },
        password: { type: "http", scheme: "basic", description: "The token, with any user name." },
      },
      responses: { Problem: { description: "A problem, as in RFC 9457.", content: problem } },
      schemas: Object.fromEntries(
        Object.entries(schemas).map(([name, schema]) => [name, embedded(schema)]),
      ),
    },
  };
}

function requestOf(route: Route) {
  const { properties = {}, required = [], ...rest } = embedded(route.schema);
  const fields = Object.entries(properties).filter(([name]) => name !== route.userField);
  const placeOf = (name: string) =>
    route.path.includes(`{${name}}`) ? "path" : takesJson(route) ? "body" : "query";

  const parameters: object[] = fields
    .filter(([name]) => placeOf(name) !== "body")
    .map(([name, schema]) => ({
      name,
      in: placeOf(name),
      required: placeOf(name) === "path" || required.includes(name),
      schema,
    }));
  if (route.creates) {
    const schema = embedded(z.toJSONSchema(IdempotencyKey));
    parameters.push({ name: "Idempotency-Key", in: "header", schema });
  }
  if ("events" in route && route.path.includes("{id}")) {
    parameters.push({ name: "Last-Event-ID", in: "header", schema: { type: "string" } });
  }

  if (route.maxFileBytes !== undefined)
    return { parameters, requestBody: { required: true, content: BYTES } };
  const inBody = Object.fromEntries(fields.filter(([name]) => placeOf(name) === "body"));
  if (Object.keys(inBody).length === 0) return { parameters };
  const schema = {
    ...rest,
    properties: inBody,
    required: required.filter((name) => name in inBody),
  };
  return {
    parameters,
    requestBody: { required: true, content: { "application/json": { schema } } },
  };
}
