import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { Admitted, CancelRun, GetBudget, ListRuns, Proposed, Role, Submit } from "#contracts";
import { ensureConsumer } from "../packages/bus/src/streams.ts";
import {
  finding,
  inTurn,
  INVOICES,
  isJudge,
  questionOf,
  REWORDED,
  submit,
  turnOf,
  use,
} from "./fakes/scripts.ts";
import { eventually, startSystem } from "./support/system.ts";

const FOUND = submit([finding("Invoices must be kept for 7 years.", "kept for seven years")]);
const QUICK_REDELIVERY = { COTEJO_ACK_WAIT_MS: "1000" };
const RUNS = 20;

describe("SIGKILL during 20 runs, with each role in its own process", () => {
  it("loses none and duplicates none, whichever service or server it hits", async () => {
    const loop = inTurn(use("search", { query: "applications" }), FOUND);
    const plan = use("submit_plan", {
      steps: [{ question: INVOICES }, { question: "Are invoices kept?" }],
    });
    const steps = (request) => (request.tools?.[0].name === "submit_plan" ? plan : loop(request));
    const system = await startSystem({
      script: (request, { number }) => ({ ...steps(request), delayMs: 50 + ((number * 37) % 400) }),
      policy: { defaults: { day: { usd: 100 } } },
      processes: Role.options,
      killable: true,
      env: QUICK_REDELIVERY,
    });
    const servers = { "nats-server": system.nats, mongod: system.mongod };
    const victims = [...Role.options, ...Object.keys(servers)];

    for (const victim of victims) {
      const ids = Array.from({ length: RUNS }, (_, n) => `${victim}-${n}`);
      const callsBefore = system.provider.calls.length;
      // Staggered, so that the kill finds runs at every stage, from the queue to the critic.
      const asking = ids.map(async (id, n) => {
        await sleep(n * 40);
        // Each has a user of its own, so that none is given another's answer.
        return system.ask(INVOICES, { id, user: id, strategy: n % 10 === 1 ? "plan" : "loop" });
      });
      await eventually(() =>
        expect(system.provider.calls.length).toBeGreaterThan(callsBefore + RUNS),
      );
      await (servers[victim]?.kill() ?? system.process(victim).stop("SIGKILL"));
      expect(ids.filter((id) => system.eventsOf(id, "finished").length === 0)).not.toEqual([]);
      await (servers[victim]?.restart() ?? system.spawn(victim));

      for (const result of await Promise.all(asking)) {
        expect(result).toMatchObject({
          status: "complete",
          answer: "Invoices must be kept for 7 years. [1]",
        });
        for (const { body } of system.eventsOf(result.id, "finished")) expect(body).toEqual(result);
        expect((await system.storedRun(result.id)).result).toEqual(result);
      }
    }

    expect(await system.db.collection("gatekeeper_runs").countDocuments()).toBe(
      victims.length * (RUNS + (RUNS / 10) * 2),
    );
    await eventually(async () => expect((await system.call(GetBudget)).heldUsd).toBe(0));
    expect(system.provider.billedUsd()).toBeLessThanOrEqual(
      (await system.call(GetBudget)).spentUsd,
    );
  }, 300_000);
});

describe("a researcher that stops", () => {
  const slowSecondCall =
    (delayMs) =>
    (request, { number }) => ({
      ...inTurn(use("search", { query: "applications" }), FOUND)(request),
      delayMs: number === 2 ? delayMs : 0,
    });
  const researchTurns = ({ provider }) =>
    provider.calls.filter(({ request }) => !isJudge(request)).map(({ request }) => turnOf(request));

  it("on SIGKILL repeats only the call that was in flight, and both attempts are charged", async () => {
    const system = await startSystem({
      script: slowSecondCall(600_000),
      processes: ["researcher"],
      env: QUICK_REDELIVERY,
    });
    const asking = system.ask(INVOICES);
    await eventually(() => expect(system.provider.calls).toHaveLength(2));
    await system.process("researcher").stop("SIGKILL");
    await system.host("researcher");

    expect(await asking).toMatchObject({ status: "complete", cost: { modelCalls: 4 } });
    expect(researchTurns(system)).toEqual([0, 1, 1]);
  });

  it("leaves its run to wait for a researcher with a model, and its findings outlast the deadline", async () => {
    const script = inTurn(submit([REWORDED], "continuing"), { ...FOUND, delayMs: 600_000 });
    const system = await startSystem({ script, processes: ["researcher"], env: QUICK_REDELIVERY });
    const asking = system.ask(INVOICES, { id: "orphan" });
    await eventually(() => expect(system.provider.calls).toHaveLength(2));
    await system.process("researcher").stop("SIGKILL");
    const keyless = await system.spawn("researcher", {
      ANTHROPIC_API_KEY: "",
      ANTHROPIC_BASE_URL: "",
    });
    await eventually(async () =>
      expect((await system.storedRun("orphan")).notBefore).toBeDefined(),
    );
    await keyless.stop();
    const yesterday = { $inc: { deadline: -86_400_000, version: 1 } };
    await system.db.collection("gatekeeper_runs").updateOne({ id: "orphan" }, yesterday);
    await system.host("researcher");

    expect(await asking).toMatchObject({
      status: "partial",
      findings: [{ claim: REWORDED.claim }],
    });
  });

  it("on SIGTERM finishes its call, hands the run over and exits 0", async () => {
    const system = await startSystem({ script: slowSecondCall(1_000), processes: ["researcher"] });
    const asking = system.ask(INVOICES);
    await eventually(() => expect(system.provider.calls).toHaveLength(2));
    expect((await system.process("researcher").stop()).code).toBe(0);
    await system.host("researcher");

    expect(await asking).toMatchObject({ status: "complete", cost: { modelCalls: 3 } });
    expect(researchTurns(system)).toEqual([0, 1]);
  });

  it("on SIGSTOP loses its job, and can do nothing with it when it wakes", async () => {
    const system = await startSystem({
      script: slowSecondCall(1_000),
      processes: ["researcher"],
      env: QUICK_REDELIVERY,
    });
    const asking = system.ask(INVOICES);
    await eventually(() => expect(system.provider.calls).toHaveLength(2));
    system.process("researcher").signal("SIGSTOP");
    await system.host("researcher");
    const result = await asking;
    system.process("researcher").signal("SIGCONT");
    await sleep(500);
    await system.process("researcher").stop();

    expect(result.status).toBe("complete");
    expect(researchTurns(system)).toEqual([0, 1, 1]);
    expect((await system.storedRun(result.id)).result).toEqual(result);
  });
});

describe("a critic", () => {
  it("does not wait for the hold of one that was killed", async () => {
    const script = (request, { number }) => ({
      ...inTurn(FOUND)(request),
      delayMs: number === 2 ? 600_000 : 0,
    });
    const system = await startSystem({ script, processes: ["critic"], env: QUICK_REDELIVERY });
    const asking = system.ask(INVOICES, { budgetUsd: 0.06 });
    await eventually(() => expect(system.provider.calls).toHaveLength(2));
    await system.process("critic").stop("SIGKILL");
    await system.host("critic");
    expect((await asking).status).toBe("complete");
  });

  it("pays for one verdict when a requeued run's first proposal turns up after all", async () => {
    const system = await startSystem({
      script: (request) => ({ ...inTurn(FOUND)(request), delayMs: isJudge(request) ? 500 : 0 }),
      roles: ["gatekeeper", "researcher", "library", "memory"],
    });
    const proposals = (count) =>
      eventually(async () => expect((await system.bus.backlog(Proposed)).waiting).toBe(count));
    const asking = system.ask(INVOICES, { id: "twice" });
    await proposals(1);
    const requeued = { $set: { stage: "queued" }, $inc: { version: 1 } };
    await system.db.collection("gatekeeper_runs").updateOne({ id: "twice" }, requeued);
    await proposals(2);
    await system.host("critic");

    expect((await asking).status).toBe("complete");
    expect(system.provider.calls.filter(({ request }) => isJudge(request))).toHaveLength(1);
  });

  it("drops the job of a run that was cancelled while it queued", async () => {
    const system = await startSystem({
      script: inTurn(FOUND),
      roles: ["gatekeeper", "researcher", "library", "memory"],
    });
    const waiting = async () => (await system.bus.queuedSubjects([Proposed])).size;
    await system.call(Submit, { id: "late", question: INVOICES });
    await eventually(async () => expect(await waiting()).toBe(1));
    await system.call(CancelRun, { id: "late" });
    await system.host("critic");
    await eventually(async () => expect(await waiting()).toBe(0), 8_000);
    expect(system.provider.calls).toHaveLength(1);
  });
});

describe("the sweeper", () => {
  const withoutResearcher = Role.options.filter((role) => role !== "researcher");

  it("requeues a run when NATS comes back with nothing", async () => {
    const system = await startSystem({ roles: withoutResearcher, killable: true });
    await system.call(Submit, { id: "lost", question: INVOICES });
    await eventually(async () => expect((await system.storedRun("lost")).stage).toBe("offered"));
    await sleep(200);
    await system.nats.kill();
    system.nats.wipe();
    await system.nats.restart();
    await eventually(() => system.bus.manager({ recheck: true }));
    await system.host("researcher");

    await eventually(async () =>
      expect((await system.storedRun("lost")).result?.status).toBe("complete"),
    );
    expect((await system.storedRun("lost")).trail[0].type).toBe("requeued");
  });

  it("requeues a run whose message no worker has, and not one that is only slow", async () => {
    let letSlowEnd;
    const slowMayEnd = new Promise((resolve) => (letSlowEnd = resolve));
    const system = await startSystem({
      script: async (request) => {
        if (questionOf(request)?.endsWith("slowly?")) await slowMayEnd;
        return inTurn(FOUND)(request);
      },
      roles: withoutResearcher,
      env: { COTEJO_ACK_WAIT_MS: "5000" },
    });
    // Like a consumer whose replica lacks the message, this never lets it be delivered again.
    const consumer = await ensureConsumer(await system.bus.manager(), Admitted, 5_000);
    const asking = system.ask(INVOICES, { id: "stuck" });
    const stuck = await consumer.next();
    const keeping = setInterval(() => stuck.working(), 100);
    onTestFinished(() => clearInterval(keeping));
    const slow = system.ask(`${INVOICES} And slowly?`, { id: "slow", memory: false });
    await system.host("researcher");

    expect((await asking).status).toBe("complete");
    await sleep(4_500);
    letSlowEnd();
    expect((await slow).status).toBe("complete");
    const requeuesOf = async (id) =>
      (await system.storedRun(id)).trail.filter(({ type }) => type === "requeued");
    expect(await requeuesOf("stuck")).toMatchObject([{ reason: "No worker had its message." }]);
    expect(await requeuesOf("slow")).toEqual([]);
  });

  it("leaves alone a run that is only waiting in the queue", async () => {
    const system = await startSystem({ roles: withoutResearcher });
    await system.call(Submit, { id: "waiting", question: INVOICES });
    await sleep(6_500);
    expect(await system.storedRun("waiting")).toMatchObject({
      stage: "offered",
      job: 1,
      trail: [],
    });
  });
});

describe("a kill between the write and the acknowledgement", () => {
  it("leaves one result, which is announced", async () => {
    const system = await startSystem({
      processes: ["gatekeeper"],
      roles: ["researcher", "library", "memory"],
      killable: true,
      env: QUICK_REDELIVERY,
    });
    await system.call(Submit, { id: "once", question: INVOICES });
    const manager = await system.bus.manager();
    const subjects = async () =>
      Object.keys(
        (await manager.streams.info("COTEJO_WORK", { subjects_filter: ">" })).state.subjects ?? {},
      );
    await eventually(async () =>
      expect(await subjects()).toEqual([expect.stringMatching(/proposed$/)]),
    );

    // The verdict reaches the gatekeeper while MongoDB is paused. NATS is paused before MongoDB
    // wakes, so the result is written and neither announced nor acknowledged.
    const gatekeeper = system.process("gatekeeper");
    gatekeeper.signal("SIGSTOP");
    await system.host("critic");
    await eventually(async () =>
      expect(await subjects()).toEqual([expect.stringMatching(/judged$/)]),
    );
    system.mongod.signal("SIGSTOP");
    gatekeeper.signal("SIGCONT");
    await eventually(async () =>
      expect((await manager.consumers.info("COTEJO_WORK", "judged")).num_ack_pending).toBe(1),
    );
    system.nats.signal("SIGSTOP");
    system.mongod.signal("SIGCONT");
    await eventually(async () => expect((await system.storedRun("once")).stage).toBe("finishing"));
    await gatekeeper.stop("SIGKILL");
    const { result, trail } = await system.storedRun("once");
    system.nats.signal("SIGCONT");
    expect(system.eventsOf("once", "finished")).toEqual([]);

    await system.host("gatekeeper");
    await eventually(async () => expect(await subjects()).toEqual([]));
    await eventually(() =>
      expect(system.eventsOf("once", "finished").at(-1)?.body).toEqual(result),
    );
    expect(await system.storedRun("once")).toMatchObject({ result, trail });
    expect((await system.call(ListRuns)).runs).toHaveLength(1);
  });
});

describe("a job that cannot be handled", () => {
  it("finishes its run as failed", async () => {
    const system = await startSystem({ roles: ["gatekeeper", "library", "critic"] });
    const asking = system.ask(INVOICES, { id: "doomed" });
    await eventually(async () => expect((await system.storedRun("doomed"))?.stage).toBe("offered"));
    system.bare.publish("cotejo.v1.default.internal.work.doomed.proposed", "{}");
    const { status, gaps } = await asking;
    expect(status).toBe("failed");
    expect(gaps[0].reason).toContain("A job could not be handled");
  });
});
