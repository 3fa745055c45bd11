import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { Effects, Name, TOOL_OUTPUT_CHARS } from "#contracts";
import { decodeText, invalid, messageOf, parseJson } from "#runtime";

const Strings = z.record(z.string(), z.string());

const Declaration = z.strictObject({
  // A reach of "run" would let the call pass the gatekeeper by.
  effects: z
    .strictObject({ ...Effects.shape, reach: Effects.shape.reach.exclude(["run"]) })
    .optional(),
  /** Whether what the tool returns may be cited. */
  source: z.boolean().default(false),
});

/** Strict, since a misspelt `tenants` would open a server to everyone. */
const Server = z
  .strictObject({
    type: z.enum(["stdio", "http", "streamable-http"]).optional(),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).default([]),
    env: Strings.default({}),
    cwd: z.string().optional(),
    url: z.string().min(1).optional(),
    headers: Strings.default({}),
    disabled: z.boolean().default(false),
    tenants: z.array(Name).optional(),
    timeoutSeconds: z.number().positive().max(120).default(30),
    maxOutputChars: z.int().min(100).max(TOOL_OUTPUT_CHARS).default(20_000),
    tools: z.record(z.string(), Declaration).default({}),
    onlyDeclared: z.boolean().default(false),
    // Other clients write these. They grant nothing here.
    description: z.unknown().optional(),
    autoApprove: z.unknown().optional(),
    alwaysAllow: z.unknown().optional(),
  })
  .refine(({ command, url }) => !command !== !url, "needs either a command or a url");

export type ServerConfig = z.infer<typeof Server> & { readonly name: string };

const McpFile = z.object({ mcpServers: z.record(z.string().min(1).max(64), Server) });

/** The servers in the file that is `named`, or else in the `usual` one if there is one. */
export function readServers(named: string | undefined, usual: string): ServerConfig[] {
  const path = named ?? usual;
  if (!named && !existsSync(usual)) return [];
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw invalid(`Cannot read the MCP file: ${messageOf(error)}`);
  }
  return Object.entries(parseJson(McpFile, decodeText(bytes), `MCP file ${path}`).mcpServers)
    .map(([name, server]) => ({ ...server, name }))
    .filter(({ disabled }) => !disabled);
}

/** Fills in `${NAME}` and `${NAME:-default}`, the only way by which a secret reaches a server. */
export const expand = (text: string, variables: NodeJS.ProcessEnv) =>
  text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback?: string) => {
    const value = variables[name] ?? fallback;
    if (value === undefined) throw invalid(`the variable ${name} is not set`);
    return value;
  });
