import { expect, it } from "vitest";
import {
  AddMemory,
  Closed,
  ERASURE_TIMEOUT_MS,
  EraseTenant,
  GetRun,
  ListDeadLetters,
  ListDocuments,
  Research,
  SearchDocuments,
  SearchMemory,
  Submit,
} from "#contracts";
import { EXACT, INVOICES, isJudge, questionOf, submit, verdicts } from "./fakes/scripts.ts";
import { cotejo } from "./support/command.ts";
import { addReplica, dump } from "./support/replica.ts";
import { eventually, HANDBOOK, startSystem, times } from "./support/system.ts";

const SECRET = { "plan.md": "The zebra merger closes in June." };
const erase = ({ bus }, tenant, confirm = tenant) =>
  bus.call(EraseTenant, tenant, { confirm }, ERASURE_TIMEOUT_MS);

it("erases a tenant from every store and cache with a call in flight, and leaves its neighbour whole", async () => {
  const script = (request) => {
    if (isJudge(request)) return verdicts(request, () => "supported");
    return questionOf(request).includes("zebra") ? new Promise(() => {}) : submit([EXACT]);
  };
  const system = await startSystem({ script });
  const { call } = system;
  await Promise.all(["memory", "library"].map((role) => addReplica(system, role)));
  const found = (tenant) =>
    times(8, async () => [
      (await call(SearchMemory, { query: "zebra invoices" }, tenant)).memories.length,
      (await call(SearchDocuments, { query: "zebra invoices", limit: 5 }, tenant)).hits.length,
      (await call(ListDocuments, {}, tenant)).files.length,
    ]).then((all) => [...new Set(all.map(String))]);

  await Promise.all([system.add(SECRET, "acme"), system.add(HANDBOOK, "acme-2")]);
  await call(AddMemory, { content: "The zebra is a code name." }, "acme");
  await system.ask(INVOICES, { id: "theirs", tenant: "acme-2" });
  system.bare.publish("cotejo.v1.acme.request.research", "zebra, not JSON");
  const calls = system.provider.calls.length;
  await call(Submit, { id: "flying", question: "When does the zebra merger close?" }, "acme");
  await eventually(async () => {
    expect(system.provider.calls.length).toBeGreaterThan(calls);
    expect((await call(ListDeadLetters, {}, "acme")).letters).toHaveLength(1);
    expect([await found("acme"), await found("acme-2")]).toEqual([["1,1,1"], ["1,1,3"]]);
  });
  const installation = () => system.db.collection("gatekeeper_ledgers").findOne({ owner: "*" });
  const before = await installation();
  expect(before.held.microUsd).toBeGreaterThan(0);

  await expect(erase(system, "acme", "acme-2")).rejects.toMatchObject({ code: "invalid" });
  expect(await erase(system, "acme")).toMatchObject({
    complete: true,
    removed: { gatekeeper_runs: 1, gatekeeper_dead_letters: 1, library_files: 1, memory_items: 1 },
  });

  // The same number of changes as before, which a stale cache would take for the same library.
  await system.add({ "other.md": "Nothing of note." }, "acme");
  expect([await found("acme"), await found("acme-2")]).toEqual([["0,0,1"], ["1,1,3"]]);
  expect((await call(GetRun, { id: "theirs" }, "acme-2")).status).toBe("complete");
  await eventually(async () => {
    const { spent, holds } = await installation();
    expect([spent.microUsd, holds]).toEqual([before.spent.microUsd + before.held.microUsd, []]);
  });
  expect(await dump(system)).not.toMatch(/zebra|flying|emVicm/);

  await system.ask(INVOICES, { id: "flying", tenant: "acme", mode: "extractive" });
  const { trail } = await system.storedRun("flying", "acme");
  expect(trail.map(({ type }) => type)).not.toContain("requeued");
});

it("takes a tenant's messages off both streams, and no other tenant's", async () => {
  const system = await startSystem({ roles: ["library"] });
  const { streams } = await system.bus.manager();
  const queued = async () => {
    const infos = await Promise.all(
      ["COTEJO_REQUESTS", "COTEJO_WORK"].map((name) =>
        streams.info(name, { subjects_filter: ">" }),
      ),
    );
    return infos
      .flatMap(({ state }) => Object.keys(state.subjects ?? {}).map((s) => s.split(".")[2]))
      .sort();
  };
  for (const tenant of ["def", "default"]) {
    const run = { tenant, runId: "r" };
    await system.bus.enqueue(Research, run, { id: "r", question: INVOICES }, "1");
    await system.bus.enqueue(Closed, run, {}, "1");
  }

  expect(await cotejo(["erase", "--tenant", "def"], system.env)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--yes"),
  });
  const erased = await cotejo(["erase", "--tenant", "def", "--yes", "--json"], system.env);
  expect(erased.json).toMatchObject([
    { tenant: "def", complete: true, messages: 2, unanswered: [] },
  ]);
  expect(await queued()).toEqual(["default", "default"]);

  await Promise.all(["gatekeeper", "researcher", "critic"].map((role) => system.host(role)));
  await eventually(async () =>
    expect((await system.call(GetRun, { id: "r" })).status).toBe("complete"),
  );
  expect(await erase(system, "def")).toMatchObject({
    complete: false,
    unanswered: ["memory"],
    removed: {},
  });
});
