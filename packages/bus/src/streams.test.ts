import { AckPolicy, jetstreamManager } from "@nats-io/jetstream";
import { expect, it, onTestFinished } from "vitest";
import { Admitted, Closed } from "#contracts";
import { startServer } from "../../../test/support/servers.ts";
import { eventually, silent } from "../../../test/support/system.ts";
import { Bus } from "./bus.ts";
import { connectNats } from "./connect.ts";
import { consume } from "./consumer.ts";
import { ensureConsumer, ensureStreams } from "./streams.ts";

const WORK = "COTEJO_WORK";

async function start() {
  const server = await startServer("nats-server");
  const [bus, nats] = [
    await Bus.connect(server.url, silent),
    await connectNats(server.url, "test"),
  ];
  onTestFinished(() => Promise.all([bus.close(), nats.close()]).then(() => server.stop()));
  const send = (runId, queue = Admitted) =>
    bus.enqueue(queue, { tenant: "t", runId }, { job: 1 }, "key");
  return { bus, manager: await jetstreamManager(nats), send };
}

it("makes one replica on a lone server, unless told to make more, and then says why it cannot", async () => {
  const { manager } = await start();
  await expect(ensureStreams(manager, false, 3)).rejects.toThrow(
    /cannot have 3 replicas .* COTEJO_STREAM_REPLICAS/,
  );
  await ensureStreams(manager, false);
  // Now that the streams exist, the setting has no say.
  await ensureStreams(manager, false, 3);
  expect((await manager.streams.info(WORK)).config).toMatchObject({
    num_replicas: 1,
    discard: "new",
  });
});

it("drops a message that its consumer is done with, although the queue is busy", async () => {
  const { bus, manager, send } = await start();
  // This stream keeps what is acknowledged, as a work queue can after a failover.
  await manager.streams.add({ name: WORK, subjects: ["cotejo.v1.*.internal.work.>"] });
  for (const runId of ["stranded", "active", "waiting"]) await send(runId);
  await send("other", Closed);
  const consumer = await ensureConsumer(manager, Admitted, 60_000);
  await (await consumer.next()).ackAck();
  await consumer.next();

  await eventually(async () => {
    const live = [...(await bus.queuedSubjects([Admitted])).keys()];
    expect(live.map((subject) => subject.split(".")[5]).sort()).toEqual(["active", "waiting"]);
  }, 5_000);
  expect((await manager.streams.info(WORK)).state.messages).toBe(3);
});

it("never hands a worker the job of another queue", async () => {
  const { bus, manager, send } = await start();
  await send("live");
  await send("over", Closed);
  // With no filter, it delivers what a consumer can after a failover.
  await manager.consumers.add(WORK, { durable_name: "closed", ack_policy: AckPolicy.Explicit });
  const closed = [];
  const tuning = { slots: 1, ackWaitMs: 30_000, stallMs: 60_000, drainMs: 0 };
  const stop = await consume({ bus, log: silent, tuning }, Closed, async (_, { runId }) => {
    closed.push(runId);
  });
  await eventually(() => expect(closed).toContain("over")).finally(stop);
  expect(closed).toEqual(["over"]);
});
