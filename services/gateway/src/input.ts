import { z } from "zod";
import { digest, invalid, newId, parseInput, parseJson } from "#runtime";
import type { Bearer } from "./access.ts";
import { Refusal } from "./problems.ts";
import { takesJson, type Fields, type Route } from "./route.ts";

export const IdempotencyKey = z.string().min(1).max(255);
const JsonObject = z.record(z.string(), z.unknown(), "must be a JSON object");

export interface Received {
  readonly params: Record<string, string>;
  readonly query: URLSearchParams;
  readonly json: string;
  readonly idempotencyKey: string | undefined;
}

/** What a request says in its path, query or body, with what its token says, checked as one. */
export function inputOf(route: Route, received: Received, bearer: Bearer): Fields {
  const { params, query, json, idempotencyKey } = received;
  const fields: Fields = {
    ...(takesJson(route) ? parseJson(JsonObject, json || "{}", "request") : fieldsOf(route, query)),
    ...params,
  };
  if (route.userField) {
    if ((fields[route.userField] ?? bearer.user) !== bearer.user) {
      throw new Refusal("forbidden", `This token acts as ${bearer.user}, and as nobody else.`);
    }
    fields[route.userField] = bearer.user;
  }
  // With an id of its own, the gateway can send the call again through an outage.
  if (route.creates) fields.id ??= idFor(idempotencyKey, bearer);
  const input = parseInput(route.input, fields, "request", json.length) as Fields;
  // The gatekeeper names a request's unknown fields, so it must be sent them.
  return route.namesUnknownFields ? fields : input;
}

/** Two users who pick the same key get different ids. */
const idFor = (key: string | undefined, { user }: Bearer) =>
  key === undefined ? newId() : digest([user, parseInput(IdempotencyKey, key, "Idempotency-Key")]);

/** A value that is not of its field's type stays text, for the contract to refuse by name. */
function fieldsOf({ schema }: Route, query: URLSearchParams): Fields {
  const fields: Fields = {};
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const values = query.getAll(name);
    const [text] = values;
    const type = typeof field === "object" ? field.type : undefined;
    if (text === undefined) continue;
    if (type === "array") fields[name] = values;
    else if (values.length > 1) throw invalid(`Invalid request: ${name} is given more than once.`);
    else if (type === "boolean" && /^(true|false)$/.test(text)) fields[name] = text === "true";
    else if ((type === "integer" || type === "number") && text.trim()) fields[name] = Number(text);
    else fields[name] = text;
  }
  return fields;
}
