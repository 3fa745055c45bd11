import type { BodyOf, QueueContract } from "#contracts";
import type { Stop } from "#runtime";
import type { Bus } from "./bus.ts";
import { consume, type Worker } from "./consumer.ts";
import type { Job } from "./job.ts";

/** What a role needs of the bus, with nothing of NATS in it, so that a simulation can stand in. */
export interface BusPort extends Pick<
  Bus,
  "emit" | "listen" | "flush" | "call" | "serve" | "enqueue" | "queuedSubjects"
> {
  /** Each job reaches a handler at least once. One that cannot be handled becomes a dead letter. */
  consume<C extends QueueContract>(
    queue: C,
    handler: (
      body: BodyOf<C>,
      job: Pick<Job, "tenant" | "runId" | "messageKey" | "json">,
    ) => Promise<void>,
  ): Promise<Stop>;
}

export function natsPort(worker: Worker): BusPort {
  const { bus } = worker;
  return {
    emit: bus.emit.bind(bus),
    listen: bus.listen.bind(bus),
    flush: bus.flush.bind(bus),
    call: bus.call.bind(bus),
    serve: bus.serve.bind(bus),
    enqueue: bus.enqueue.bind(bus),
    queuedSubjects: bus.queuedSubjects.bind(bus),
    consume: (queue, handler) => consume(worker, queue, handler),
  };
}
