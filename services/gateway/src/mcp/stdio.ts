import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { aborted, within } from "#runtime";
import { mcpServerOf, type Host } from "./tools.ts";

/** A client kills a server that is slow to leave. */
const LEAVING_MS = 1_500;

export type StdioHost = Pick<Host, "version" | "user" | "open">;

/** Serves until the client closes standard input, or `signal` aborts. Runs in hand are cancelled. */
export async function serveMcpOverStdio(host: StdioHost, signal: AbortSignal): Promise<void> {
  const cancellations: Promise<unknown>[] = [];
  const whole: Host = {
    ...host,
    mayAsk: true,
    cancelsRuns: () => true,
    onCancelling: (cancelling) => cancellations.push(cancelling.catch(() => {})),
  };
  const transport = new StdioServerTransport();
  const served = serveStdio(() => mcpServerOf(whole), { transport });
  const closed = new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
  await Promise.race([closed, aborted(signal)]);
  await served.close();
  await within(LEAVING_MS, Promise.all(cancellations)).catch(() => {});
}
