import type { Worker } from "#bus";
import type { Stop } from "#runtime";
import type { Store } from "#store";
import type { GatewayOptions } from "./server.ts";
import { Tokens } from "./tokens.ts";

export { TokenRole } from "./access.ts";
export { readGatewaySettings } from "./settings.ts";
export { Tokens, type TokenRecord } from "./tokens.ts";

export const loadMcpOverStdio = async () => (await import("./mcp/stdio.ts")).serveMcpOverStdio;

export async function startGateway(
  worker: Worker,
  store: Store,
  options: GatewayOptions,
): Promise<Stop[]> {
  // Most commands serve no HTTP, and should not pay to load it.
  const [{ listen }, tokens] = await Promise.all([import("./server.ts"), Tokens.open(store)]);
  return [await listen(worker, tokens, options)];
}
