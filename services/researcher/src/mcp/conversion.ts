import type { CallToolResult, Tool as Listed } from "@modelcontextprotocol/client";
import { z } from "zod";
import { Name } from "#contracts";
import { digest } from "#runtime";

/** The name that the model, the policy and a reviewer know a tool by. No built-in one has `__`. */
export function toolName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  if (Name.safeParse(name).success && !/__|_$/.test(server)) return name;
  // Two tools must never share a name, or one would get the other's approval.
  return `${name.replace(/[^\w-]/g, "_").slice(0, 55)}_${digest([server, tool]).slice(0, 8)}`;
}

const PARAMETER_NAME = /^[\w.-]{1,64}$/;
const Branches = z
  .array(z.object({ properties: z.record(z.string(), z.unknown()).optional() }))
  .catch([]);

/** Older drafts of JSON Schema give these keywords values that draft 2020-12 forbids. */
const isOutdated = (keyword: string, value: unknown) =>
  keyword === "items"
    ? Array.isArray(value)
    : /^(?:required|exclusiveM(?:in|ax)imum)$/.test(keyword) && typeof value === "boolean";

/**
 * The schema in a form that the Messages API takes, if it has one: a single schema that it rejects
 * fails every request. Constraints can be dropped, since the server checks the arguments anyway.
 */
export function schemaOf({ inputSchema }: Listed): Record<string, unknown> | undefined {
  // Alternatives are rejected at the top, so their parameters are offered side by side.
  const { $schema: _dialect, oneOf, anyOf, allOf, ...schema } = inputSchema;
  const parts = [...[oneOf, anyOf, allOf].flatMap((some) => Branches.parse(some)), schema];
  const parameters = parts.flatMap(({ properties }) => Object.entries(properties ?? {}));
  if (!parameters.every(([name]) => PARAMETER_NAME.test(name))) return undefined;
  const json = JSON.stringify(
    { ...schema, properties: Object.fromEntries(parameters) },
    (key, value: unknown) => {
      if (isOutdated(key, value)) return undefined;
      return typeof value === "string" ? value.toWellFormed() : value;
    },
  );
  return JSON.parse(json) as Record<string, unknown>;
}

/** A result as text, cut between words so that no figure loses its last digits. */
export function textOf({ content, structuredContent }: CallToolResult, maxChars: number) {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource" && "text" in part.resource) return part.resource.text;
    return part.type === "resource_link" ? part.uri : `[${part.type} left out]`;
  });
  const whole = (
    parts.join("\n\n").trim() ||
    JSON.stringify(structuredContent) ||
    ""
  ).toWellFormed();
  if (whole.length <= maxChars) return { text: whole, cut: false };
  const gap = Math.max(whole.lastIndexOf(" ", maxChars), whole.lastIndexOf("\n", maxChars));
  return { text: whole.slice(0, gap > maxChars / 2 ? gap : maxChars).toWellFormed(), cut: true };
}
