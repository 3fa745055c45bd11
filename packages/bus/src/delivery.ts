import type { JsMsg } from "@nats-io/jetstream";
import type { Logger } from "pino";
import { Dead, LIMITS, Name, tokensOf, type BodyOf, type QueueContract } from "#contracts";
import {
  backoffMs,
  clip,
  CotejoError,
  digest,
  isOutage,
  messageOf,
  retryOnOutage,
  parseInput,
  parseJson,
} from "#runtime";
import { counter, histogram, traced, withTrace } from "#telemetry";
import type { Bus } from "./bus.ts";
import type { JobOwnership, Delivery } from "./job-ownership.ts";
import { headerOf, typeOf } from "./envelope.ts";
import { withHeartbeats, type Deadlines } from "./heartbeats.ts";
import { Superseded, type Handler } from "./job.ts";

/** Deliveries after which a handler's error makes a dead letter. */
const MAX_FAILURES = 5;
/** Deliveries after which a message is taken to be what kills its workers. */
const MAX_DELIVERIES = 50;
const DEAD_LETTER_BYTES = 600_000;
/** Where dead letters go when their subject names no valid tenant. */
const NO_TENANT = "_invalid";

const countJob = counter("cotejo_jobs_total", "Deliveries of jobs, by how they ended.", [
  "queue",
  "outcome",
]);
const timeJob = histogram("cotejo_job_seconds", "Time spent on one delivery of a job.", ["queue"]);

const OUTCOMES = ["done", "retried", "handed_on", "dead", "erased"] as const;
type Outcome = (typeof OUTCOMES)[number];

/** Prometheus sees no increase in a series that first appears at one. */
export function startCounting(queue: QueueContract): void {
  for (const outcome of OUTCOMES) countJob({ queue: typeOf(queue), outcome }, 0);
}

interface Context extends Deadlines {
  readonly bus: Bus;
  readonly log: Logger;
  readonly ownership: JobOwnership;
  readonly draining: AbortSignal;
  readonly slotsAreFull: () => boolean;
}

interface Received extends Delivery {
  readonly message: JsMsg;
  /** As the subject has them. In `run`, those that are not valid have been replaced. */
  readonly tokens: ReturnType<typeof tokensOf>;
}

/** Handles one delivery, and then acknowledges it, retries it later or makes it a dead letter. */
export async function deliver<C extends QueueContract>(
  context: Context,
  queue: C,
  message: JsMsg,
  handler: Handler<C>,
): Promise<void> {
  const startedAt = performance.now();
  const { stream, streamSequence, timestampNanos, deliveryCount } = message.info;
  const messageKey = digest([stream, streamSequence, timestampNanos]).slice(0, 20);
  const tokens = tokensOf(queue, message.subject);
  const run = {
    tenant: Name.safeParse(tokens.tenant).data ?? NO_TENANT,
    runId: Name.safeParse(tokens.runId).data ?? messageKey,
  };
  const delivery = { message, messageKey, count: deliveryCount, tokens, run };
  const work = () => settle(context, queue, delivery, handler);
  const outcome = (await context.ownership.unlessTaken(delivery, work)) ?? "handed_on";
  countJob({ queue: typeOf(queue), outcome });
  timeJob({ queue: typeOf(queue) }, (performance.now() - startedAt) / 1_000);
}

async function settle<C extends QueueContract>(
  context: Context,
  queue: C,
  delivery: Received,
  handler: Handler<C>,
): Promise<Outcome> {
  const { message, messageKey, count: deliveryCount, tokens, run } = delivery;
  const log = context.log.child({ ...run, queue: queue.path });

  const parent = headerOf(message, "traceparent");

  const { erasures } = context.bus;

  /** A tenant that is being erased must leave nothing behind, not even a dead letter. */
  function discard(): Outcome {
    message.term();
    return "erased";
  }

  async function bury(cause: string): Promise<Outcome> {
    if (erasures.has(run.tenant)) return discard();
    const reason = clip(cause, LIMITS.reasonChars);
    log.warn({ reason }, "dead letter");
    if (queue.path !== Dead.path) {
      const base64 = Buffer.from(message.data.subarray(0, DEAD_LETTER_BYTES)).toString("base64");
      const truncated = message.data.length > DEAD_LETTER_BYTES;
      const letter = {
        subject: message.subject,
        reason,
        base64,
        truncated,
        requestId: idIn(message),
      };
      await withTrace(parent, () => context.bus.enqueue(Dead, run, letter, messageKey));
    }
    // nats-server 2.9 ignores a termination that gives a reason.
    message.term();
    return "dead";
  }

  let json: string;
  let body: BodyOf<C>;
  try {
    parseInput(Name, tokens.tenant, "tenant name");
    const unpacked = await context.bus.unpack(queue, run.tenant, message.string());
    if (unpacked === undefined) {
      log.warn("dropped a job whose body is gone, for the sweeper to requeue its run");
      message.term();
      return "handed_on";
    }
    json = unpacked;
    body = parseJson(queue.body, json, "message") as BodyOf<C>;
  } catch (error) {
    // Left unanswered, it is delivered again.
    if (isOutage(error)) throw error;
    return bury(messageOf(error));
  }
  // Dead letters have nowhere further to go, so they are retried until they are stored.
  const lastResort = queue.path === Dead.path;
  if (deliveryCount > MAX_DELIVERIES && !lastResort) {
    return bury(`Delivered ${MAX_DELIVERIES} times, and no worker finished it.`);
  }

  const attributes = {
    "messaging.system": "nats",
    "messaging.operation.name": "process",
    "messaging.operation.type": "process",
    "cotejo.tenant": run.tenant,
    "cotejo.run": tokens.runId,
    "cotejo.delivery": deliveryCount,
  };
  const span = { service: context.bus.role, name: typeOf(queue), parent, attributes };
  const work = () =>
    withHeartbeats(context, delivery, (watch, abort) => {
      const job = {
        ...run,
        ...watch,
        messageKey,
        json,
        log,
        draining: context.draining,
        slotsAreFull: context.slotsAreFull,
      };
      // An outage says nothing about the message, so it must not use up its deliveries.
      const attempt = () => {
        watch.signal.throwIfAborted();
        return handler(body, job);
      };
      const persist = () => retryOnOutage(attempt, { signal: context.draining });
      return erasures.run(run.tenant, queue.path, persist, abort);
    });
  try {
    await traced({ ...span, kind: "consumer" }, work);
    message.ack();
    return "done";
  } catch (error) {
    if (erasures.has(run.tenant)) return discard();
    if (error instanceof Superseded) {
      log.debug("superseded");
      return "handed_on";
    }
    if (context.draining.aborted) {
      context.ownership.giveUp(delivery);
      message.nak();
      return "handed_on";
    }
    const refused = error instanceof CotejoError && error.code === "invalid";
    const spent = deliveryCount >= MAX_FAILURES && !isOutage(error);
    if ((refused || spent) && !lastResort) return bury(messageOf(error));
    log.warn({ err: error, deliveryCount }, "a job failed, and will be tried again");
    message.nak(backoffMs(deliveryCount - 1, context.tuning.ackWaitMs / 20, 30_000));
    return "retried";
  }
}

function idIn(message: JsMsg): string | undefined {
  try {
    return Name.safeParse(message.json<{ id?: unknown }>().id).data;
  } catch {
    return undefined;
  }
}
