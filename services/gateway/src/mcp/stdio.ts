import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { aborted, invalid, within } from "#runtime";
import { mcpServerOf, type Host } from "./tools.ts";

/** A client kills a server that is slow to leave. */
const LEAVING_MS = 1_500;
const MESSAGE_MIB = 10;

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
  const transport = new StdioServerTransport(undefined, undefined, {
    maxBufferSize: MESSAGE_MIB * 2 ** 20,
  });
  const served = serveStdio(() => mcpServerOf(whole), { transport });
  // The transport closes at a message that is too big, and would not say why.
  let overflowed = false;
  const { onerror } = transport;
  transport.onerror = (error) => {
    overflowed ||= error.message.includes("exceeded maximum size");
    onerror?.(error);
  };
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
  if (overflowed) throw invalid(`A message was over the limit of ${MESSAGE_MIB} MiB.`);
}
