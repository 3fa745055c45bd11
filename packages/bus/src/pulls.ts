import type { Consumer, ConsumerMessages } from "@nats-io/jetstream";
import type { Subscription } from "@nats-io/transport-node";

/** Short, since the server hands jobs to a frozen worker for as long as its pull lasts. */
const PULL_MS = 5_000;
const GRACE_MS = 100;

export interface Pull {
  readonly jobs: ConsumerMessages;
  /** Asks for no more. Those on their way still come. */
  end(): void;
}

/**
 * Asks for up to so many jobs. Before 2.9.16, a server that has a job for a pull that has just
 * expired drops the pull without saying so, and the client would leave the queue standing for five
 * seconds more. So an overdue pull is ended from this side.
 */
export async function pullJobs(consumer: Consumer, most: number): Promise<Pull> {
  const pull = await consumer.fetch({ max_messages: most, expires: PULL_MS });
  // The pull's own `stop` would lose jobs that are on their way. Only its subscription can drain.
  const { sub } = pull as unknown as { readonly sub: Subscription };
  const end = () => void sub.drain().catch(() => {});
  const overdue = setTimeout(end, PULL_MS + GRACE_MS);
  void sub.closed.then(() => clearTimeout(overdue));
  return { jobs: pull, end };
}
