import type { ServerContext } from "@modelcontextprotocol/server";
import type { RunEvent } from "#client";

/** Well under the minute after which clients give up on a silent call. */
const REPEAT_MS = 15_000;

function progressOf(event: RunEvent): string | undefined {
  switch (event.type) {
    case "accepted":
      return `Run ${event.data.id} is accepted.`;
    case "progress":
      return `${event.data.step}: ${event.data.message}`;
    case "alert":
      return event.data.reason;
    case "paused":
      return `Waiting for a reviewer until ${event.data.until}. ${event.data.reason}`;
    default:
      return undefined;
  }
}

/** Tells a client of its run's steps, if it asked to be told. */
export function progressFor(request: ServerContext["mcpReq"]) {
  const progressToken = request._meta?.progressToken;
  let progress = 0;
  let message: string | undefined;

  function notify() {
    if (progressToken === undefined || message === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    // A client that has left aborts the request, which is handled there.
    request.notify({ method: "notifications/progress", params }).catch(() => {});
  }

  const repeating = setInterval(notify, REPEAT_MS);
  return {
    report(event: RunEvent) {
      const step = progressOf(event);
      if (step === undefined) return;
      message = step;
      notify();
      repeating.refresh();
    },
    stop: () => clearInterval(repeating),
  };
}
