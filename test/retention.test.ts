import { expect, it } from "vitest";
import { GetRun, GetTrace, Role } from "#contracts";
import { INVOICES } from "./fakes/scripts.ts";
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
  await system.spawn("gatekeeper");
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
