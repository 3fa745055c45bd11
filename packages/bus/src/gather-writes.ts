import type { NatsConnection } from "@nats-io/transport-node";

interface Internals {
  readonly protocol: { flushPending(): void };
}

/**
 * The client writes to its socket after each callback that publishes, and every write wakes the
 * server and then a subscriber. This makes it one write for each turn of the event loop, in the same
 * order. The client has no option for that, which is one reason why its version is pinned.
 */
export function gatherWrites(nats: NatsConnection): void {
  const { protocol } = nats as unknown as Internals;
  const write = protocol.flushPending.bind(protocol);
  let due = false;
  protocol.flushPending = () => {
    if (due) return;
    due = true;
    setImmediate(() => {
      due = false;
      write();
    });
  };
}
