import {
  AckPolicy,
  DiscardPolicy,
  JetStreamApiCodes,
  JetStreamApiError,
  RetentionPolicy,
  StorageType,
  type ConsumerInfo,
  type JetStreamManager,
  type StreamConfig,
} from "@nats-io/jetstream";
import { millis, nanos } from "@nats-io/transport-node";
import { Batch, Check, patternOf, Research, type QueueContract } from "#contracts";
import { messageOf } from "#runtime";

/** The fewest that outlast the loss of a server. */
const CLUSTER_REPLICAS = 3;
/** JetStream's codes: the server is in no cluster, or the cluster has too few servers with room. */
const NOT_CLUSTERED = 10_074;
const TOO_FEW_SERVERS = [10_005, 10_023];
/** The rest wait for the next sweep. */
const STRANDED_AT_ONCE = 100;

/** For each stream, a subject that no consumer takes. */
export const PROBES = {
  COTEJO_REQUESTS: { path: "internal.probe.{id}" },
  COTEJO_WORK: { path: "internal.work.{id}.probe" },
};

const REQUESTS = {
  name: "COTEJO_REQUESTS",
  subjects: [Research, Check, Batch, PROBES.COTEJO_REQUESTS].map((queue) => patternOf(queue)),
  // The least allowed. Clients choose these message ids, and a resend must get its answer.
  duplicate_window: nanos(100),
  // Not `max_bytes`, which reserves its storage and so fails on a small server.
  max_msgs: 250_000,
};

const WORK = {
  name: "COTEJO_WORK",
  subjects: [patternOf({ path: "internal.work.>" })],
  duplicate_window: nanos(120_000),
};

export const PART = { path: "internal.part" };
export const PARTS_STREAM = "COTEJO_PARTS";

const PARTS = {
  name: PARTS_STREAM,
  subjects: [patternOf(PART)],
  retention: RetentionPolicy.Limits,
  // A job that waits longer is dropped, and the sweeper requeues its run.
  max_age: nanos(6 * 3_600_000),
};

/** A consumer is named after the last token of its subjects. */
const consumerOf = (subject: string) => subject.slice(subject.lastIndexOf(".") + 1);

const streamOf = ({ path }: QueueContract) => (path.startsWith("request.") ? REQUESTS : WORK).name;

const isMissing = (error: unknown) =>
  error instanceof JetStreamApiError &&
  (error.code === JetStreamApiCodes.StreamNotFound ||
    error.code === JetStreamApiCodes.ConsumerNotFound);

export const orMissing = <T>(lookup: Promise<T>) =>
  lookup.catch((error: unknown) => (isMissing(error) ? undefined : Promise.reject(error)));

/** An existing stream only gains what it must have, so that an operator's replicas and limits stand. */
export async function ensureStreams(
  manager: JetStreamManager,
  permissionsOn: boolean,
  replicas?: number,
) {
  for (const stream of [REQUESTS, WORK]) {
    // JetStream would acknowledge a request to any subject that its sender names, even its own API.
    const mute = permissionsOn && stream === REQUESTS ? { no_ack: true } : undefined;
    const existing = (await orMissing(manager.streams.info(stream.name)))?.config;
    if (!existing) {
      await createStream(manager, { ...stream, ...mute }, replicas);
    } else if (
      (mute && !existing.no_ack) ||
      stream.subjects.some((subject) => !existing.subjects.includes(subject))
    ) {
      const subjects = [...new Set([...existing.subjects, ...stream.subjects])];
      await manager.streams.update(stream.name, { subjects, ...mute });
    }
  }
}

/** Made at its first use, since most installations never send a large body. */
export async function ensureParts(manager: JetStreamManager, replicas: number | undefined) {
  if (!(await orMissing(manager.streams.info(PARTS.name))))
    await createStream(manager, PARTS, replicas);
}

async function createStream(
  manager: JetStreamManager,
  stream: Partial<StreamConfig> & { name: string },
  replicas: number | undefined,
): Promise<void> {
  const wanted = replicas ?? CLUSTER_REPLICAS;
  try {
    await manager.streams.add({
      retention: RetentionPolicy.Workqueue,
      ...stream,
      storage: StorageType.File,
      // At a limit, the default would silently drop the oldest message.
      discard: DiscardPolicy.New,
      num_replicas: wanted,
    });
  } catch (error) {
    const code = error instanceof JetStreamApiError ? error.code : 0;
    if (code === NOT_CLUSTERED && !replicas) return createStream(manager, stream, 1);
    if (wanted === 1 || ![NOT_CLUSTERED, ...TOO_FEW_SERVERS].includes(code)) throw error;
    // Never fewer in silence: a server that is only late would leave the stream unreplicated.
    throw new Error(
      `${stream.name} cannot have ${wanted} replicas (${messageOf(error)}). ` +
        "Start more servers, or lower COTEJO_STREAM_REPLICAS.",
      { cause: error },
    );
  }
}

/** The durable consumer that all replicas of a role share. */
export async function ensureConsumer(
  manager: JetStreamManager,
  queue: QueueContract,
  ackWaitMs: number,
) {
  const stream = streamOf(queue);
  const name = consumerOf(queue.path);
  const tuning = { ack_wait: nanos(ackWaitMs), max_ack_pending: 100_000 };
  let info = await orMissing(manager.consumers.info(stream, name));
  // Servers disagree on whether adding a consumer again updates it.
  if (!info) {
    info = await manager.consumers.add(stream, {
      ...tuning,
      durable_name: name,
      filter_subject: patternOf(queue),
      ack_policy: AckPolicy.Explicit,
    });
  } else if (info.config.ack_wait !== tuning.ack_wait) {
    info = await manager.consumers.update(stream, name, tuning);
  }
  return manager.jetstream().consumers.getConsumerFromInfo(info);
}

export async function backlogOf(manager: JetStreamManager, queue: QueueContract) {
  const stream = streamOf(queue);
  const consumer = await orMissing(manager.consumers.info(stream, consumerOf(queue.path)));
  if (consumer) return { waiting: consumer.num_pending, active: consumer.num_ack_pending };
  // No replica of the role has ever started, which is when an autoscaler most needs the count.
  const { state } = await manager.streams.info(stream, { subjects_filter: patternOf(queue) });
  return { waiting: Object.values(state.subjects ?? {}).reduce((a, b) => a + b, 0), active: 0 };
}

/** After a failover, a consumer's place can point at another queue's message, and it delivers that. */
export const isOfQueue = (subject: string, { path }: QueueContract) =>
  consumerOf(subject) === consumerOf(path);

export interface Whereabouts {
  readonly queue: string;
  /** How many workers have a free slot. While one has, no job should be waiting. */
  readonly askingWorkers: number;
  readonly ackWaitMs: number;
}

/** The subjects of the jobs that, by the server's account, are with a worker or will reach one. */
export async function liveSubjects(manager: JetStreamManager, queues: readonly QueueContract[]) {
  const { state } = await manager.streams.info(WORK.name, { subjects_filter: ">" });
  const stored = Object.entries(state.subjects ?? {});
  const live = queues.map(async (queue): Promise<[string, Whereabouts][]> => {
    const own = stored.filter(([subject]) => isOfQueue(subject, queue));
    if (own.length === 0) return [];
    const consumer = await orMissing(manager.consumers.info(WORK.name, consumerOf(queue.path)));
    const stranded = consumer ? await dropStranded(manager, queue, consumer, state.first_seq) : [];
    if (consumer && consumer.num_pending + consumer.num_ack_pending === 0) return [];
    const whereabouts = {
      queue: queue.path,
      askingWorkers: consumer?.num_waiting ?? 0,
      ackWaitMs: millis(consumer?.config.ack_wait ?? 0),
    };
    return own
      .filter(([subject, count]) => count > stranded.filter((one) => one === subject).length)
      .map(([subject]) => [subject, whereabouts]);
  });
  return new Map((await Promise.all(live)).flat());
}

/**
 * A killed server or a failover can keep a message that its consumer believes it is done with. It
 * would never be delivered, and would pass for its run's job. Returns the subjects of such messages.
 */
async function dropStranded(
  { streams }: JetStreamManager,
  queue: QueueContract,
  { ack_floor, delivered, num_ack_pending }: ConsumerInfo,
  firstSeq: number,
): Promise<string[]> {
  const doneTo = (num_ack_pending === 0 ? delivered : ack_floor).stream_seq;
  const subjects: string[] = [];
  for (let seq = firstSeq; seq <= doneTo && subjects.length < STRANDED_AT_ONCE;) {
    const next = { seq, next_by_subj: patternOf(queue) };
    const message = await streams.getMessage(WORK.name, next);
    if (!message || message.seq > doneTo) break;
    // Another replica may have been quicker.
    await streams.deleteMessage(WORK.name, message.seq, false).catch(() => {});
    subjects.push(message.subject);
    seq = message.seq + 1;
  }
  return subjects;
}
