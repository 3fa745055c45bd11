import { jetstreamManager, type JetStreamManager } from "@nats-io/jetstream";
import type { NatsConnection } from "@nats-io/transport-node";
import { outage, within } from "#runtime";

export async function closeFlushed(nats: NatsConnection): Promise<void> {
  await within(1_000, nats.flush()).catch(() => {});
  await nats.close();
}

/**
 * JetStream, over a connection of its own that is made at its first use. A server reads each
 * connection in order, so a stream that hangs on its disk would hold up every reply behind it.
 */
export class QueuesLink {
  readonly #connect: () => Promise<NatsConnection>;
  readonly #prepare: (manager: JetStreamManager) => Promise<void>;
  #nats: Promise<NatsConnection> | undefined;
  #manager: Promise<JetStreamManager> | undefined;
  #isClosed = false;
  /** By `performance.now`. */
  reconnectedAt = -Infinity;

  constructor(
    connect: () => Promise<NatsConnection>,
    prepare: (manager: JetStreamManager) => Promise<void>,
  ) {
    this.#connect = connect;
    this.#prepare = prepare;
  }

  async connection(): Promise<NatsConnection> {
    if (this.#isClosed) throw outage("The connection to NATS is closed.");
    return (this.#nats ??= this.#connect().then(
      (nats) => {
        void this.#watch(nats);
        return nats;
      },
      (error: unknown) => {
        this.#nats = undefined;
        throw error;
      },
    ));
  }

  manager(recheck: boolean): Promise<JetStreamManager> {
    if (recheck) this.#manager = undefined;
    return (this.#manager ??= (async () => {
      try {
        const manager = await jetstreamManager(await this.connection());
        await this.#prepare(manager);
        return manager;
      } catch (error) {
        this.#manager = undefined;
        throw error;
      }
    })());
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#nats?.then(closeFlushed, () => {});
  }

  async #watch(nats: NatsConnection): Promise<void> {
    for await (const { type } of nats.status())
      if (type === "reconnect") this.reconnectedAt = performance.now();
  }
}
