import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { Admitted, Dead, JobOwner } from "#contracts";
import { outage } from "#runtime";
import { startServer } from "../../../test/support/servers.ts";
import { eventually, silent } from "../../../test/support/system.ts";
import { Bus } from "./bus.ts";
import { consume } from "./consumer.ts";
import { Duty } from "./duty.ts";
import { JobOwnership } from "./job-ownership.ts";

const ACK_WAIT_MS = 600;

async function startQueue() {
  const server = await startServer("nats-server");
  const bus = await Bus.connect(server.url, silent);
  const stops = [];
  onTestFinished(async () => {
    await Promise.all(stops.map((stop) => stop()));
    await bus.close();
    await server.stop();
  });
  const work = async (handler, tuning = {}, { queue = Admitted, started } = {}) => {
    const defaults = { slots: 4, ackWaitMs: ACK_WAIT_MS, stallMs: 60_000, drainMs: 200 };
    stops.push(
      await consume(
        { bus, log: silent, tuning: { ...defaults, ...tuning }, started },
        queue,
        handler,
      ),
    );
    return stops.at(-1);
  };
  const letters = [];
  await work(async (letter) => void letters.push(letter), {}, { queue: Dead });
  return {
    bus,
    work,
    letters,
    consumers: (await bus.manager()).consumers,
    send: (job) => bus.enqueue(Admitted, { tenant: "t", runId: `r${job}` }, { job }, "key"),
    drained: () =>
      eventually(async () =>
        expect((await (await bus.manager()).streams.info("COTEJO_WORK")).state.messages).toBe(0),
      ),
  };
}

it("runs a job five times as long as ack_wait once, with two workers", async () => {
  const { work, send, drained } = await startQueue();
  let starts = 0;
  const slow = async () => {
    starts++;
    await sleep(5 * ACK_WAIT_MS);
  };
  await Promise.all([work(slow), work(slow)]);
  await send(1);
  await drained();
  expect(starts).toBe(1);
});

it("takes no job until its role has started, and stops though the role never does", async () => {
  const { work, send, drained } = await startQueue();
  const takenBy = [];
  const workAs = (name, started) => work(async () => void takenBy.push(name), {}, { started });
  let begin;
  const stopFailed = await workAs("failed", new Promise(() => {}));
  const stopSlow = await workAs("slow", new Promise((resolve) => (begin = resolve)));
  await Promise.all([1, 2, 3].map(send));
  await sleep(300);
  expect(takenBy).toEqual([]);
  begin();
  await drained();
  expect(takenBy).toEqual(["slow", "slow", "slow"]);
  await Promise.all([stopFailed(), stopSlow()]);
});

it.each([1, 2])("runs a job once although the server misses heartbeats: %i workers", async (n) => {
  const { work, send, drained, consumers } = await startQueue();
  let starts = 0;
  const redelivered = async () =>
    expect(
      (await consumers.info("COTEJO_WORK", "admitted")).delivered.consumer_seq,
    ).toBeGreaterThan(1);
  const slow = async () => {
    starts++;
    await eventually(redelivered);
    await sleep(ACK_WAIT_MS);
  };
  // With one slot each, it is the other worker that is given the job again.
  for (let worker = 0; worker < n; worker++) await work(slow, { ackWaitMs: 60_000, slots: 3 - n });
  await consumers.update("COTEJO_WORK", "admitted", { ack_wait: 200e6 });
  await send(1);
  await drained();
  expect(starts).toBe(1);
});

it("lets go of a job that a later delivery has taken over, and does not acknowledge it", async () => {
  const { bus, work, send, drained } = await startQueue();
  const reasons = [];
  await work(async (_, job) => {
    if (reasons.length > 0) return void reasons.push("delivered again");
    bus.emit(JobOwner, job, { messageKey: job.messageKey, heldAs: 2 });
    await once(job.signal, "abort");
    reasons.push(job.signal.reason.name);
  });
  await send(1);
  await drained();
  expect(reasons).toEqual(["Superseded", "delivered again"]);
});

it("leaves a delivery that it reads only after another worker has taken the job over", async () => {
  const { bus } = await startQueue();
  const [waking, holder] = [new JobOwnership(bus, 60_000), new JobOwnership(bus, ACK_WAIT_MS)];
  const delivery = (count) => ({ run: { tenant: "t", runId: "r" }, messageKey: "m", count });
  const outcome = await holder.unlessTaken(delivery(2), async () => {
    await bus.flush();
    return { ofWaking: await waking.unlessTaken(delivery(1), async () => "worked") };
  });
  expect(outcome).toEqual({ ofWaking: undefined });
});

it("takes no more jobs than it has slots, and each once", async () => {
  const { work, send, drained } = await startQueue();
  await Promise.all([1, 2, 3, 4, 5, 6, 1].map(send));
  const seen = [];
  let [busy, busiest] = [0, 0];
  await work(
    async ({ job }) => {
      seen.push(job);
      busiest = Math.max(busiest, ++busy);
      await sleep(400);
      busy--;
    },
    { slots: 2 },
  );
  await drained();
  expect([seen.sort((a, b) => a - b), busiest]).toEqual([[1, 2, 3, 4, 5, 6], 2]);
});

it("makes a dead letter of a job that keeps failing, while others go by", async () => {
  const { work, send, drained, letters } = await startQueue();
  const seen = [];
  await work(
    async ({ job }) => {
      seen.push(job);
      if (job === 1) throw new Error("broken");
    },
    { slots: 1 },
  );
  await send(1);
  await send(2);
  await drained();
  expect(seen.filter((job) => job === 1)).toHaveLength(5);
  expect(seen.at(-1)).toBe(1);
  expect(letters).toMatchObject([
    { reason: "broken", subject: "cotejo.v1.t.internal.work.r1.admitted" },
  ]);
});

it("does not count an outage against a job", async () => {
  const { work, send, drained, letters } = await startQueue();
  let attempts = 0;
  await work(async () => {
    if (++attempts <= 6) throw outage("away");
  });
  await send(1);
  await drained();
  expect([attempts, letters]).toEqual([7, []]);
});

it("gives up on a job that hangs, and it is delivered again", async () => {
  const { work, send, drained } = await startQueue();
  const signals = [];
  await work(
    (_, { signal }) => (signals.push(signal) === 1 ? new Promise(() => {}) : Promise.resolve()),
    { stallMs: 300 },
  );
  await send(1);
  await drained();
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
});

it("finishes the job in hand when it drains, and takes no other", async () => {
  const { work, send } = await startQueue();
  const steps = [];
  const stop = await work(
    async ({ job }) => {
      steps.push(`start ${job}`);
      await sleep(300);
      steps.push(`end ${job}`);
    },
    { slots: 1, drainMs: 10_000 },
  );
  await send(1);
  await send(2);
  await eventually(() => expect(steps).toEqual(["start 1"]));
  await stop();
  expect(steps).toEqual(["start 1", "end 1"]);
});

it("hands its job on as it goes off duty, takes no other, and takes them again afterwards", async () => {
  const { bus, work, send, drained } = await startQueue();
  const [sick, taken] = [new Duty(), []];
  const tuning = { slots: 4, ackWaitMs: 60_000, stallMs: 60_000, drainMs: 200 };
  const stop = await consume(
    { bus: bus.as("sick", silent, sick), log: silent, tuning },
    Admitted,
    async ({ job }) => {
      taken.push(`sick ${job}`);
      if (job === 1) await new Promise(() => {});
    },
  );
  await send(1);
  await eventually(() => expect(taken).toEqual(["sick 1"]));
  const stopWell = await work(async ({ job }) => void taken.push(`well ${job}`), tuning);

  sick.set(false);
  // Long before either the job's acknowledgement or an answer from its holder is overdue.
  await eventually(() => expect(taken).toContain("well 1"), 4_000);
  await send(2);
  await drained();
  await stopWell();
  sick.set(true);
  await send(3);
  await drained();
  await stop();
  expect(taken).toEqual(["sick 1", "well 1", "well 2", "sick 3"]);
});
