import { expect, it } from "vitest";
import {
  AddBatchPart,
  DismissDeadLetter,
  GetRun,
  GetTrace,
  ListDeadLetters,
  Role,
  SubmitBatch,
} from "#contracts";
import { INVOICES } from "./fakes/scripts.ts";
import { addReplica } from "./support/replica.ts";
import { eventually, startSystem } from "./support/system.ts";

const DAY_MS = 86_400_000;

it("deletes old runs and empties old trails, for each tenant by its own policy", async () => {
  const policy = {
    defaults: { retention: { runDays: 30, traceDays: 7 } },
    tenants: { archive: { retention: { runDays: 3_650 } } },
  };
  const system = await startSystem({
    policy,
    roles: Role.options.filter((role) => role !== "memory"),
  });
  const aged = async (days, tenant = "default") => {
    const { id } = await system.ask(INVOICES, { tenant });
    await eventually(async () =>
      expect((await system.storedRun(id, tenant)).stage).toBe("finished"),
    );
    await system.db
      .collection("gatekeeper_runs")
      .updateOne(
        { _id: `${tenant}:${id}` },
        { $inc: { acceptedAt: -days * DAY_MS, finishedAt: -days * DAY_MS, version: 1 } },
      );
    return id;
  };
  const [fresh, middling, old, archived] = await Promise.all([
    aged(1),
    aged(10),
    aged(40),
    aged(40, "archive"),
  ]);

  // A gatekeeper applies the policy as it starts.
  await addReplica(system, "gatekeeper");
  const traceOf = async (id, tenant) =>
    (await system.call(GetTrace, { id }, tenant)).entries.map(({ type }) => type);
  await eventually(async () => {
    expect(await system.storedRun(old)).toBeNull();
    expect(await traceOf(middling)).toEqual(["accepted"]);
    expect(await traceOf(archived, "archive")).toEqual(["accepted"]);
  });
  expect((await system.call(GetRun, { id: middling })).result.status).toBe("complete");
  expect(await traceOf(fresh)).toContain("finished");
});

it("deletes dead letters that are dismissed or expired, and parts that no batch came for", async () => {
  const system = await startSystem({ roles: ["gatekeeper"] });
  const [letters, parts] = ["dead_letters", "batch_parts"].map((name) =>
    system.db.collection(`gatekeeper_${name}`),
  );
  for (const id of ["dismissed", "expired", "older", "recent"])
    system.bare.publish("cotejo.v1.default.request.research", JSON.stringify({ id }));
  await eventually(async () => expect(await letters.countDocuments()).toBe(4));
  const { id } = await letters.findOne({ requestId: "dismissed" });
  for (const dismissed of [true, false])
    expect(await system.call(DismissDeadLetter, { id })).toEqual({ dismissed });
  await letters.updateOne({ requestId: "expired" }, { $inc: { expiresAt: -31 * DAY_MS } });
  // As the first version stored it.
  await letters.updateOne({ requestId: "older" }, { $unset: { expiresAt: "" }, $set: { at: 0 } });

  const rows = [{ question: INVOICES }];
  const partOf = async (batch) => (await system.call(AddBatchPart, { id: batch, rows })).part;
  const submit = (batch, part) => system.call(SubmitBatch, { id: batch, parts: [part] });
  const part = await partOf("abandoned");
  await submit("sent", await partOf("sent"));
  await parts.updateMany({}, { $inc: { looseSince: -3 * DAY_MS } });
  await partOf("coming");
  await expect(submit("abandoned", part)).rejects.toThrow("over a day old");
  await submit("sent", part);

  await addReplica(system, "gatekeeper");
  await eventually(async () => {
    expect(await parts.distinct("runId")).toEqual(["coming", "sent"]);
    expect((await system.call(ListDeadLetters)).letters).toMatchObject(
      ["older", "recent"].map((name) => ({
        body: `{"id":"${name}"}`,
        expiresAt: expect.any(String),
      })),
    );
  });
});
