// Writes dist/client.d.ts: the client's API, with its messages spelled out so that it imports nothing.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { REPLIES, REQUESTS, UNEXPORTED } from "../packages/client/src/messages.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const VALUES = `
/** A failure with a message for people. Only \`unavailable\` is worth another try. */
export declare class CotejoError extends Error {
  private constructor();
  readonly code: ErrorCode;
  /** Set when a request was refused for want of room. It was not stored, and may be sent again. */
  readonly limit?: "queue" | "rate";
  readonly retryAfterSeconds?: number;
}

export declare function connect(options: ConnectOptions): Promise<Cotejo>;
`;

function typeOf(schema: Schema | boolean, indent: string): string {
  if (typeof schema === "boolean") return schema ? "unknown" : "never";
  if (schema.$ref) return schema.$ref;
  const literals = schema.enum ?? ("const" in schema ? [schema.const] : undefined);
  if (literals) return literals.map((literal) => JSON.stringify(literal)).join(" | ");
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map((choice) => typeOf(choice, indent)).join(" | ");
  if (schema.type === "array" && !Array.isArray(schema.items)) {
    return `Array<${typeOf(schema.items ?? true, indent)}>`;
  }
  if (Array.isArray(schema.type))
    return schema.type.map((type) => typeOf({ ...schema, type }, indent)).join(" | ");
  if (schema.type === "object") return objectOf(schema, indent);
  if (schema.type === "integer") return "number";
  if (schema.type === "array" || schema.allOf) throw new Error("Teach typeOf this kind of schema.");
  return String(schema.type ?? "unknown");
}

function objectOf({ properties = {}, required = [], additionalProperties }: Schema, outer: string) {
  const indent = `${outer}  `;
  const lines = Object.entries(properties).flatMap(([name, field]) => {
    const type = typeOf(field, indent);
    const description = typeof field === "object" && field.description?.replaceAll("*/", "*\\/");
    return [
      ...(description ? [`/** ${description} */`] : []),
      required.includes(name) ? `${name}: ${type};` : `${name}?: ${type} | undefined;`,
    ];
  });
  if (additionalProperties) lines.push(`[key: string]: ${typeOf(additionalProperties, indent)};`);
  return `{\n${lines.map((line) => `${indent}${line}\n`).join("")}${outer}}`;
}

function declare(messages: Record<string, z.ZodType>, io: "input" | "output"): string[] {
  const named = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(messages)) named.add(schema, { id });
  return Object.entries(z.toJSONSchema(named, { io, uri: (id) => id }).schemas).map(
    ([name, schema]) =>
      `${UNEXPORTED.has(name) ? "" : "export "}type ${name} = ${typeOf(schema, "")};\n`,
  );
}

const api = readFileSync(new URL("../packages/client/src/api.ts", import.meta.url), "utf8");
const parts = [
  api.slice(api.indexOf("\nexport ") + 1),
  VALUES.trimStart(),
  ...declare(REQUESTS, "input"),
  ...declare(REPLIES, "output"),
  // Without this, a declaration file exports every name in it.
  "export {};\n",
];
mkdirSync(new URL("../dist", import.meta.url), { recursive: true });
writeFileSync(new URL("../dist/client.d.ts", import.meta.url), parts.join("\n"));
