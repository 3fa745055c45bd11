import type { CallToolResult, Tool as Listed } from "@modelcontextprotocol/client";
import { Name } from "#contracts";
import { digest } from "#runtime";

/** The name that the model, the policy and a reviewer know a tool by. No built-in one has `__`. */
export function toolName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  if (Name.safeParse(name).success && !/__|_$/.test(server)) return name;
  // Two tools must never share a name, or one would get the other's approval.
  return `${name.replace(/[^\w-]/g, "_").slice(0, 55)}_${digest([server, tool]).slice(0, 8)}`;
}

/** The Messages API rejects these at the top of a schema. The server checks the arguments anyway. */
export function schemaOf({ inputSchema }: Listed): Record<string, unknown> {
  const { $schema: _dialect, oneOf: _one, anyOf: _any, allOf: _all, ...schema } = inputSchema;
  return schema;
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
