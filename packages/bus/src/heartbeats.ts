import { setMaxListeners } from "node:events";
import type { JsMsg } from "@nats-io/jetstream";
import type { Delivery } from "./job-ownership.ts";
import { Superseded, type Job, type Tuning } from "./job.ts";

export interface Deadlines {
  readonly tuning: Tuning;
  /** What to call when the time to drain is over. */
  readonly outOfTime: Set<() => void>;
}

/** Keeps the message ours while the work makes progress, and gives up on work that hangs. */
export async function withHeartbeats(
  { tuning, outOfTime }: Deadlines,
  delivery: Delivery & { readonly message: JsMsg },
  work: (
    watch: Pick<Job, "signal" | "progressed" | "withdraw">,
    abort: () => void,
  ) => Promise<void>,
): Promise<void> {
  const watch = new AbortController();
  const { signal } = watch;
  setMaxListeners(0, signal);
  const withdraw = (reason: Error) => watch.abort(reason);
  let abandon: (reason: unknown) => void;
  function end(reason: Error) {
    withdraw(reason);
    abandon(signal.reason);
  }
  const giveUp = () => end(new Error("The job made no progress in time."));
  delivery.letGo = () => end(new Superseded());
  const stall = setTimeout(giveUp, tuning.stallMs);
  const heartbeat = setInterval(() => delivery.message.working(), tuning.ackWaitMs / 4);
  outOfTime.add(giveUp);
  try {
    await new Promise((resolve, reject) => {
      abandon = reject;
      work({ signal, withdraw, progressed: () => void stall.refresh() }, giveUp).then(
        resolve,
        reject,
      );
    });
  } finally {
    clearTimeout(stall);
    clearInterval(heartbeat);
    outOfTime.delete(giveUp);
  }
}
