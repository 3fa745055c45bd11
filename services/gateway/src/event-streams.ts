import type { ServerResponse } from "node:http";
import { problemOf } from "./problems.ts";

/** A reader that stays this far behind for this long is dropped, and may resume. */
const BEHIND_BYTES = 2 ** 20;
const BEHIND_MS = 2_000;
/** A burst can put even a quick reader behind for a moment, but no reader gets more room than this. */
const MAX_UNSENT_BYTES = 8 * 2 ** 20;
/** Keeps proxies from closing a quiet stream, and bounds how long a revoked token still reads. */
export const HEARTBEAT_MS = 10_000;
const RETRY_MS = 1_000;

export interface StreamEvent {
  readonly type: string;
  /** JSON text. */
  readonly json: string;
  readonly id?: string | undefined;
}

/** Sends events until it has no more, or its visit is over. */
export type EventSource = (send: (event: StreamEvent) => void) => Promise<void>;

// JSON can have a line break only between its tokens, where a space means the same.
const frameOf = ({ type, json, id }: StreamEvent) =>
  `${id === undefined ? "" : `id: ${id}\n`}event: ${type}\ndata: ${json.replace(/[\r\n]/g, " ")}\n\n`;

/**
 * Serves a source as server-sent events. Nothing waits for the reader: what it has not taken stays
 * in its own buffer. A failure before the first event is thrown, so that it gets a status.
 */
export async function serveEvents(
  response: ServerResponse,
  source: EventSource,
  over: AbortController,
  reauthenticate: () => Promise<unknown>,
): Promise<void> {
  let behindSince: number | undefined;

  function write(text: string) {
    if (over.signal.aborted) return;
    const [unsent, now] = [response.writableLength, Date.now()];
    behindSince = unsent > BEHIND_BYTES ? (behindSince ?? now) : undefined;
    if (unsent > MAX_UNSENT_BYTES || now - (behindSince ?? now) > BEHIND_MS) {
      response.destroy();
      return over.abort();
    }
    if (!response.headersSent) {
      response.writeHead(200, {
        "content-type": "text/event-stream",
        "cache-control": "no-store",
        "x-accel-buffering": "no",
      });
      response.write(`retry: ${RETRY_MS}\n\n`);
    }
    response.write(text);
  }

  const heartbeat = setInterval(() => {
    write(":\n\n");
    reauthenticate().catch((error: unknown) => {
      if (problemOf(error).code === "unauthorized") fail(error);
    });
  }, HEARTBEAT_MS);

  function fail(error: unknown) {
    write(frameOf({ type: "problem", json: JSON.stringify(problemOf(error)) }));
    over.abort();
  }

  try {
    await source((event) => write(frameOf(event)));
  } catch (error) {
    if (!response.headersSent) throw error;
    fail(error);
  } finally {
    clearInterval(heartbeat);
    if (response.headersSent) response.end();
  }
}
