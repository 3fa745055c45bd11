import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, it, onTestFinished, vi } from "vitest";
import { Admitted } from "#contracts";
import { startServer } from "../../../test/support/servers.ts";
import { eventually, silent } from "../../../test/support/system.ts";
import { Bus } from "./bus.ts";
import { consume } from "./consumer.ts";

const EXPIRY_NOTICE = /HMSG [^\r]*\r\nNATS\/1\.0 408 .*?\r\n\r\n\r\n/gs;

/** The real server leaves the notice out only in a race, so this relay leaves it out every time. */
async function relayWithoutNotices(url, onExpiry) {
  const relay = createServer((client) => {
    const server = connect(Number(new URL(url).port), "127.0.0.1").setEncoding("latin1");
    client.pipe(server);
    server.on("end", () => client.end());
    server.on("data", (text) => {
      const kept = text.replace(EXPIRY_NOTICE, "");
      if (kept !== text) onExpiry();
      client.write(kept, "latin1");
    });
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close());
  const relayed = new URL(url);
  relayed.port = relay.address().port;
  return relayed.href;
}

it("pulls again when a pull expires with no notice, and does not wait for it to fail", async () => {
  const server = await startServer("nats-server");
  const send = () => void bus.enqueue(Admitted, { tenant: "t", runId: "r" }, { job: 1 }, "key");
  const bus = await Bus.connect(await relayWithoutNotices(server.url, send), silent);
  const log = silent.child({});
  const debug = vi.spyOn(log, "debug");
  const tuning = { slots: 4, ackWaitMs: 60_000, stallMs: 60_000, drainMs: 200 };
  const jobs = [];
  const stop = await consume(
    { bus, log, tuning },
    Admitted,
    async ({ job }) => void jobs.push(job),
  );
  onTestFinished(async () => {
    await stop();
    await bus.close();
    await server.stop();
  });

  await eventually(() => expect(jobs).toEqual([1]), 20_000);
  expect(debug.mock.calls.map(([, message]) => message)).not.toContain("a pull failed");
});
