import { expect, it, onTestFinished } from "vitest";
import { Admitted, Proposed } from "#contracts";
import { startServer } from "../../../test/support/servers.ts";
import { silent } from "../../../test/support/system.ts";
import { Bus } from "./bus.ts";
import { answerCensus, JobCensus } from "./job-census.ts";

it("disowns a job only when every worker that asks for work has answered without it", async () => {
  const server = await startServer("nats-server");
  const bus = await Bus.connect(server.url, silent);
  onTestFinished(() => bus.close().then(() => server.stop()));
  const busy = Array.from({ length: 10_000 }, (_, n) => `${"long".repeat(40)}.${n}`);
  answerCensus(bus, Admitted, () => busy);
  answerCensus(bus, Admitted, () => ["held"]);
  const census = new JobCensus(bus);
  census.call();
  // One round trip for the call, and one for the answers.
  await bus.flush();
  await bus.flush();

  const { isDisowned, isInHand } = census.takeAnswers();
  expect(["held", "stuck"].map(isInHand)).toEqual([true, false]);
  const among = (askingWorkers, queue = Admitted) => ({ queue: queue.path, askingWorkers });
  expect(isDisowned("stuck", among(2))).toBe(true);
  expect(isDisowned("stuck", among(1))).toBe(true);
  expect(isDisowned("held", among(2))).toBe(false);
  expect(isDisowned(busy.at(-1), among(2))).toBe(false);
  expect(isDisowned("waiting for a slot", among(0))).toBe(false);
  expect(isDisowned("with a silent worker", among(3))).toBe(false);
  expect(isDisowned("of another queue", among(1, Proposed))).toBe(false);
  expect(census.takeAnswers().isDisowned("stuck", among(2))).toBe(false);
});
