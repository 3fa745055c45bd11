// A server whose store was deleted, or whose disk once failed it, goes on answering. Its streams
// then refuse messages, or take them and never give them back.
import { JetStreamApiError, type JetStreamManager, type StreamInfo } from "@nats-io/jetstream";
import type { Logger } from "pino";
import { patternOf, subjectOf } from "#contracts";
import { inTime, messageOf, newId, outage, repeat, sleep, stopAll, type Stop } from "#runtime";
import type { Bus } from "./bus.ts";
import { busFailure } from "./failures.ts";
import { EVERYONE } from "./envelope.ts";
import { orMissing, PROBES } from "./streams.ts";

type Stream = keyof typeof PROBES;
const STREAMS = Object.keys(PROBES) as Stream[];

/** The pauses before each try to read a probe back. */
const READ_AFTER_MS = [0, 20, 100, 400];
const CHECK_MS = 2_000;
const FAILED_CHECKS = 3;
/** Past this share of a limit that an operator has set, a stream is taken to be full. */
const FULL = 0.9;

/** None, if the server says that it cannot give the message. Its silence is thrown. */
const readable = <Message>(reading: Promise<Message>) =>
  reading.catch((error: unknown) =>
    error instanceof JetStreamApiError ? null : Promise.reject(error),
  );

/** False if there is no such message, or it cannot be read. */
async function take({ streams }: JetStreamManager, stream: Stream, subject: string) {
  const message = await readable(streams.getMessage(stream, { last_by_subj: subject }));
  if (message) await readable(streams.deleteMessage(stream, message.seq, false));
  return message !== null;
}

async function keepsMessages(bus: Bus, stream: Stream): Promise<boolean> {
  const manager = await bus.manager();
  const subject = subjectOf(PROBES[stream], EVERYONE, newId());
  await bus.sendToStream(subject);
  for (const ms of READ_AFTER_MS) {
    await sleep(ms);
    if (await take(manager, stream, subject)) return true;
  }
  return false;
}

/** Throws unless each stream stores a message and gives it back. */
export async function checkStreams(bus: Bus): Promise<void> {
  const checks = STREAMS.map(async (stream) => {
    const works = await keepsMessages(bus, stream).catch((error: unknown) =>
      Promise.reject(busFailure(error, "JetStream")),
    );
    if (!works)
      throw outage(`${stream} keeps no messages. See to the NATS server's disk and limits.`);
  });
  await Promise.all(checks);
}

/** Whether making the stream anew can help, and loses no request that could still be accepted. */
async function mayReplace(manager: JetStreamManager, { config, state }: StreamInfo) {
  const isFull = (used: number, limit: number) => limit > 0 && used >= FULL * limit;
  if (isFull(state.messages, config.max_msgs) || isFull(state.bytes, config.max_bytes))
    return false;
  // The other servers have its messages, and one of them can take over.
  if (config.num_replicas > 1) return false;
  // The sweeper makes every run's job again from MongoDB.
  if (config.name === "COTEJO_WORK") return true;
  const consumers = await manager.consumers.list(config.name).next();
  if (consumers.every((one) => one.num_pending + one.num_ack_pending === 0)) return true;
  return !(await readable(manager.streams.getMessage(config.name, { seq: state.first_seq })));
}

/** Checks the streams now and then, and replaces one that the server can no longer use. */
export function keepStreams(bus: Bus, log: Logger): Stop {
  function keep(stream: Stream): Stop {
    let failed = { created: "", checks: 0 };
    let probesBefore: string[] | undefined;

    async function check() {
      // A command that ends at once has no use for a check.
      if (!probesBefore) {
        probesBefore = [];
        return;
      }
      const manager = await bus.manager();
      const filter = { subjects_filter: patternOf(PROBES[stream]) };
      const describe = () => orMissing(manager.streams.info(stream, filter));
      const before = await describe();
      if (!before) {
        await bus.manager({ recheck: true });
        return;
      }
      const probes = Object.keys(before.state.subjects ?? {});
      // Left by a process that ended in the middle of its check.
      const left = probes.filter((subject) => probesBefore?.includes(subject));
      probesBefore = probes;
      await Promise.all(left.map((subject) => take(manager, stream, subject)));

      const { created } = before;
      const earlier = failed.created === created ? failed.checks : 0;
      failed = { created, checks: (await keepsMessages(bus, stream)) ? 0 : earlier + 1 };
      if (failed.checks < FAILED_CHECKS) return;
      const info = await describe();
      // Another replica may have been quicker.
      if (info?.created !== created) return;
      if (!(await mayReplace(manager, info))) throw outage("It keeps no messages.");
      log.error({ stream }, "a stream keeps no messages, and is made anew");
      await manager.streams.delete(stream);
      await manager.streams.add(info.config);
    }

    return repeat(CHECK_MS, check, (error) =>
      log.warn({ stream, reason: messageOf(error) }, "a stream failed its check"),
    );
  }

  const stops = STREAMS.map(keep);
  return async () => {
    await inTime(500, stopAll(stops));
  };
}
