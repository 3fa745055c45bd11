import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expand, type ServerConfig } from "./config.ts";

/** However short the limit on a call, a process needs a while to start. */
const LEAST_START_MS = 30_000;
/** Some older servers never answer when asked for their versions, and are then greeted the old way. */
const PROBE_MS = 10_000;

function transportFor({ command = "", args, env, cwd, url, headers }: ServerConfig) {
  const fill = (text: string) => expand(text, process.env);
  const fillAll = (record: Record<string, string>) =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [key, fill(value)]));
  if (url) {
    const requestInit = { headers: fillAll(headers) };
    return new StreamableHTTPClientTransport(new URL(fill(url)), { requestInit });
  }
  // The transport adds PATH, HOME and the like to `env`, and nothing else of Cotejo's.
  return new StdioClientTransport({
    command: fill(command),
    args: args.map(fill),
    env: fillAll(env),
    ...(cwd && { cwd: fill(cwd) }),
    // A server may print its keys or a user's text, and Cotejo's log holds neither.
    stderr: "ignore",
  });
}

/** The client offers no capabilities, so a server can ask for no model call, file or input. */
export async function connect(config: ServerConfig, signal: AbortSignal) {
  const client = new Client(
    { name: "cotejo", version: "1" },
    { versionNegotiation: { mode: "auto", probe: { timeoutMs: PROBE_MS } } },
  );
  const options = { signal, timeout: Math.max(LEAST_START_MS, config.timeoutSeconds * 1_000) };
  try {
    await client.connect(transportFor(config), options);
    return { client, tools: (await client.listTools(undefined, options)).tools };
  } catch (error) {
    await client.close();
    throw error;
  }
}

export type Connection = Awaited<ReturnType<typeof connect>>;
