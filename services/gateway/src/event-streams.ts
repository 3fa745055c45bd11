import type { ServerResponse } from "node:http";
import { isExpected, problemOf } from "./problems.ts";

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
 * in its own buffer. The head goes out at once, since a resumed stream may have nothing to say yet.
 * A failure is the last event, and only a bug is also thrown.
 */
export async function serveEvents(
  response: ServerResponse,
  source: EventSource,
  over: AbortController,
  reauthenticate: () => Promise<unknown>,
): Promise<void> {
  let behindSince: number | undefined;

  function write(text: string) {
    if (over.signal.aborted || response.writableEnded) return;
    const [unsent, now] = [response.writableLength, Date.now()];
    behindSince = unsent > BEHIND_BYTES ? (behindSince ?? now) : undefined;
    if (unsent > MAX_UNSENT_BYTES || now - (behindSince ?? now) > BEHIND_MS) {
      response.destroy();
      return over.abort();
    }
    response.write(text);
  }

  response.writeHead(200, { "content-type": "text/event-stream", "x-accel-buffering": "no" });
  response.write(`retry: ${RETRY_MS}\n\n`);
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
    fail(error);
    if (!isExpected(error)) throw error;
  } finally {
    clearInterval(heartbeat);
    response.end();
  }
}
