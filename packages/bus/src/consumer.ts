import { once, setMaxListeners } from "node:events";
import type { JsMsg } from "@nats-io/jetstream";
import type { Logger } from "pino";
import type { QueueContract } from "#contracts";
import { messageOf, retryOnOutage, sleep, type Stop } from "#runtime";
import type { Bus } from "./bus.ts";
import { busFailure } from "./failures.ts";
import { JobOwnership } from "./job-ownership.ts";
import { deliver, startCounting } from "./delivery.ts";
import type { Handler, Tuning } from "./job.ts";
import { pullJobs, type Pull } from "./pulls.ts";
import { answerCensus } from "./job-census.ts";
import { ensureConsumer, isOfQueue } from "./streams.ts";

export interface Worker {
  readonly bus: Bus;
  readonly log: Logger;
  readonly tuning: Tuning;
  /** No job is taken before this, since a role that fails halfway through its start drains none. */
  readonly started?: Promise<void>;
}

/**
 * Works a queue. It pulls only as many messages as it has free slots, since a message that waits
 * in a client's buffer outlives its acknowledgement time and runs twice.
 */
export async function consume<C extends QueueContract>(
  { bus, log, tuning, started }: Worker,
  queue: C,
  handler: Handler<C>,
): Promise<Stop> {
  startCounting(queue);
  const { duty } = bus;
  const stopping = new AbortController();
  /** For the jobs taken since the replica last came on duty. */
  let draining = newDraining();
  const outOfTime = new Set<() => void>();
  const giveUpIn = (ms: number) => setTimeout(() => outOfTime.forEach((giveUp) => giveUp()), ms);
  /** The subject of each job. */
  const inHand = new Map<Promise<void>, string>();
  let wake = () => {};
  let pull: Pull | undefined;

  const open = async (recheck: boolean) =>
    ensureConsumer(await bus.manager({ recheck }), queue, tuning.ackWaitMs).catch(
      (error: unknown) => Promise.reject(busFailure(error, "JetStream")),
    );
  // Replicas that start together race to create the consumer, and the loser tries again.
  let consumer = await retryOnOutage(() => open(false), { forMs: 3_000 });
  const ownership = new JobOwnership(bus, tuning.ackWaitMs);
  const stopAnswering = answerCensus(bus, queue, () => [...inHand.values()]);
  const slotsAreFull = () => inHand.size >= tuning.slots;
  const context = {
    bus,
    log,
    tuning,
    ownership,
    slotsAreFull,
    outOfTime,
  };

  function take(message: JsMsg) {
    if (!isOfQueue(message.subject, queue)) {
      // Its own queue has had it, or else the sweeper will requeue its run.
      log.warn({ queue: queue.path, subject: message.subject }, "dropped another queue's job");
      return message.term();
    }
    if (!duty.isOn) return message.nak();
    const handling = deliver({ ...context, draining: draining.signal }, queue, message, handler)
      .catch((error: unknown) => log.warn({ reason: messageOf(error) }, "left a job on the bus"))
      .finally(() => {
        inHand.delete(handling);
        wake();
      });
    inHand.set(handling, message.subject);
  }

  const pulling = (async () => {
    await Promise.race([started, once(stopping.signal, "abort")]);
    while (!stopping.signal.aborted) {
      const free = tuning.slots - inHand.size;
      if (free <= 0 || !duty.isOn) {
        await new Promise<void>((resolve) => (wake = resolve));
        continue;
      }
      try {
        pull = await pullJobs(consumer, free);
        if (stopping.signal.aborted) pull.jobs.stop();
        for await (const message of pull.jobs) take(message);
      } catch (error) {
        log.debug({ queue: queue.path, reason: messageOf(error) }, "a pull failed");
        await sleep(250, stopping.signal).catch(() => {});
        // The server may have come back without its streams.
        if (!stopping.signal.aborted) consumer = await open(true).catch(() => consumer);
      }
    }
  })();

  let handOver: NodeJS.Timeout | undefined;
  const stopWatching = duty.onChange(() => {
    clearTimeout(handOver);
    if (duty.isOn) {
      if (!stopping.signal.aborted) draining = newDraining();
      return wake();
    }
    draining.abort();
    pull?.end();
    handOver = giveUpIn(duty.handOverMs);
  });

  return async () => {
    stopping.abort();
    draining.abort();
    pull?.jobs.stop();
    wake();
    const timer = giveUpIn(tuning.drainMs);
    await pulling;
    await Promise.all(inHand.keys());
    stopWatching();
    for (const one of [timer, handOver]) clearTimeout(one);
    ownership.stop();
    stopAnswering();
  };
}

function newDraining(): AbortController {
  const draining = new AbortController();
  setMaxListeners(0, draining.signal);
  return draining;
}
