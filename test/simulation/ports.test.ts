// One suite for the real and the simulated adapter of each port, so that they cannot drift apart.
import { describe, expect, it, onTestFinished } from "vitest";
import { Bus, JobCensus, natsPort, NoResponder, Superseded } from "#bus";
import {
  Admitted,
  Dead,
  GetModelLimits,
  GetRun,
  Name,
  Passed,
  Progress,
  subjectOf,
} from "#contracts";
import { CotejoError, invalid, outage, stopAll, systemClock, systemRandom } from "#runtime";
import { keyOf, openStore, Versioned } from "#store";
import { mongoStore, openCollections } from "../../services/gatekeeper/src/store/mongo.ts";
import { freshDatabase, startServer } from "../support/servers.ts";
import { silent } from "../support/system.ts";
import { createWorld } from "./world.ts";

const ACK_WAIT_MS = 600;

/** Each runs a test's body with the ports that it asks for. */
const ADAPTERS = {
  async real(body, needs) {
    const ports = { clock: systemClock, random: systemRandom };
    if (needs === "store") {
      const store = await openStore(freshDatabase(process.env.TEST_MONGODB_URL));
      onTestFinished(() => store.close());
      ports.store = mongoStore(await openCollections(store));
    }
    if (needs === "bus") {
      const server = await startServer("nats-server");
      const bus = await Bus.connect(server.url, silent);
      const tuning = { slots: 4, ackWaitMs: ACK_WAIT_MS, stallMs: 60_000, drainMs: 100 };
      const port = natsPort({ bus, log: silent, tuning });
      const stops = [];
      ports.bus = { ...port, consume: async (...args) => stops.push(await port.consume(...args)) };
      onTestFinished(() =>
        stopAll(stops)
          .then(() => bus.close())
          .then(server.stop),
      );
    }
    return body(ports);
  },
  simulated(body) {
    const { scheduler, random, store, bus } = createWorld(1, { ackWaitMs: ACK_WAIT_MS });
    const host = scheduler.host("test");
    const ports = {
      clock: host.clock,
      random,
      store: store.portFor(host),
      bus: bus.portFor(host, 4),
    };
    return scheduler.run(() => body(ports));
  },
};

async function until(clock, isDone) {
  for (let waits = 0; waits < 400 && !(await isDone()); waits++) await clock.sleep(25);
}

describe.each(Object.entries(ADAPTERS))("the %s adapter", (_, withPorts) => {
  it("of the clock moves on as it sleeps, wakes in order, and stops at a signal", () =>
    withPorts(async ({ clock }) => {
      const [date, start, woken] = [clock.now(), clock.elapsed(), []];
      const sleeps = [60, 20].map((ms) => clock.sleep(ms).then(() => woken.push(ms)));
      clock.soon(() => woken.push("soon"));
      woken.push("first");
      await Promise.all(sleeps);
      expect(woken).toEqual(["first", "soon", 20, 60]);
      expect(Math.min(clock.now() - date, clock.elapsed() - start)).toBeGreaterThan(50);

      const stop = new AbortController();
      const sleeping = clock.sleep(60_000, stop.signal);
      stop.abort(new Error("enough"));
      await expect(sleeping).rejects.toThrow("enough");
      await expect(clock.sleep(1, stop.signal)).rejects.toThrow("enough");
    }));

  it("of randomness gives new names, and every number under a limit", () =>
    withPorts(async ({ random }) => {
      const draws = (draw) => new Set(Array.from({ length: 1_000 }, draw));
      expect(draws(() => Name.parse(random.id())).size).toBe(1_000);
      expect(draws(() => random.below(3))).toEqual(new Set([0, 1, 2]));
      expect(draws(() => random.below(2 ** 48 - 1)).size).toBe(1_000);
    }));

  describe("of the store", () => {
    const withStore = (body) => withPorts(body, "store");
    const runOf = (id, stage, acceptedAt, more) => ({
      tenant: "a",
      id,
      stage,
      acceptedAt,
      job: 1,
      request: {},
      trail: [],
      ...more,
    });
    const put = (store, ...runs) =>
      Promise.all(
        runs.map((run) =>
          store.runs.rows.insert(keyOf(run.tenant, run.id), { ...run, version: 7 }),
        ),
      );
    const ids = async (found) => (await found).map(({ id }) => id);
    const sorted = async (found) =>
      (await found).toSorted((a, b) => (String(a) < String(b) ? -1 : 1));

    it("writes only on the version that was read, and keeps no undefined field", () =>
      withStore(
        async ({
          store: {
            runs: { rows },
          },
        }) => {
          const change = {
            $set: { version: 2 },
            $unset: { gone: "" },
            $push: { list: { $each: [2] } },
          };
          expect([
            await rows.insert("a:r", {
              version: 1,
              gone: 1,
              list: [1],
              inner: { none: undefined },
            }),
            await rows.insert("a:r", { version: 9 }),
            await rows.patch("a:r", change, { version: 9 }),
            await rows.patch("a:none", change, { version: 1 }),
            await rows.patch("a:r", change, { version: 1 }),
            await rows.replace("a:r", { version: 3 }, { version: 1 }),
          ]).toEqual([true, false, false, false, true, false]);
          expect(await rows.getWithFormat("a:r")).toStrictEqual({
            document: { version: 2, list: [1, 2], inner: {} },
            format: rows.format,
          });
          expect(await rows.getWithFormat("a:none")).toBeUndefined();
        },
      ));

    it("loses no change when replicas contend for a ledger, and finds those with holds", () =>
      withStore(async ({ store: { ledgers }, clock, random }) => {
        const replicas = [0, 1, 2].map(() => new Versioned(ledgers.rows, { clock, random }));
        const hold = (n) =>
          replicas[n % 3].update("a:d", (ledger = { day: "d", holds: [] }) => [
            { ...ledger, holds: [...ledger.holds, n] },
          ]);
        await Promise.all(Array.from({ length: 12 }, (_, n) => hold(n)));
        await ledgers.rows.insert("a:e", { day: "e", holds: [], version: 1 });
        expect((await ledgers.withHolds()).map(({ holds }) => new Set(holds).size)).toEqual([12]);
        await ledgers.rows.insert("*:e", { owner: "*", holds: [], loans: [1], version: 1 });
        await ledgers.rows.insert("*:f", { owner: "*", holds: [], loans: [], version: 1 });
        expect((await ledgers.withLoans()).map(({ loans }) => loans)).toEqual([[1]]);
        await ledgers.remove("a", "d");
        expect(await ledgers.withHolds()).toEqual([]);
      }));

    it("finds the runs that wait, are in flight, or are due", () =>
      withStore(async ({ store }) => {
        await put(
          store,
          runOf("late", "queued", 5, { notBefore: 100 }),
          runOf("early", "queued", 1),
          runOf("parked", "queued", 0, { notBefore: 101 }),
          runOf("offered", "offered", 9),
          runOf("check", "queued", 2, { check: {} }),
          runOf("other", "queued", 0, { tenant: "b" }),
          runOf("running", "running", 0, { tenant: "c", deadline: 4 }),
          runOf("pausing", "pausing", 3, { review: { until: 500 } }),
          runOf("due", "paused", 2, { review: { until: 100 } }),
          runOf("paused", "paused", 4, { review: { until: 101 } }),
          runOf("finishing", "finishing", 0),
          runOf("finished", "finished", 0),
        );
        const { runs } = store;
        expect(await ids(runs.nextInLine("a", "researcher", 100, 9))).toEqual([
          "offered",
          "early",
          "late",
        ]);
        expect(await ids(runs.nextInLine("a", "researcher", 100, 2))).toEqual(["offered", "early"]);
        expect(await runs.nextInLine("a", "critic", 100, 9)).toEqual([
          { id: "check", stage: "queued" },
        ]);
        expect(await sorted(runs.tenantsWithQueuedRuns())).toEqual(["a", "b"]);
        expect(await sorted(runs.tenants())).toEqual(["a", "b", "c"]);
        expect(await sorted(runs.countWaiting())).toEqual([
          ["a", 5],
          ["b", 1],
        ]);
        expect(new Set(await runs.inFlight())).toEqual(
          new Set([
            { tenant: "a", id: "offered", job: 1, version: 7 },
            { tenant: "c", id: "running", job: 1, version: 7, deadline: 4 },
          ]),
        );
        expect(await sorted(ids(runs.unannouncedOrUnreviewed(100, 9)))).toEqual([
          "due",
          "finishing",
          "pausing",
        ]);
        expect(await runs.unannouncedOrUnreviewed(100, 1)).toHaveLength(1);
        expect(await ids(runs.paused("a", { skip: 1, limit: 2 }))).toEqual(["pausing", "paused"]);
      }));

    it("lists, learns from, reuses and removes finished runs", () =>
      withStore(async ({ store }) => {
        const done = (id, at, more) =>
          runOf(id, "finished", at, { finishedAt: at + 1, result: { id }, ...more });
        await put(
          store,
          done("r1", 1, { strategy: "loop", cycles: 3, reuseKey: "small", trail: [{}] }),
          done("r2", 2, { strategy: "loop", cycles: 0, request: { batch: "b" } }),
          done("r3", 2, { reuseKey: "large", result: { abridged: {} } }),
          done("step", 5, { strategy: "loop", cycles: 8, parent: { id: "r1", pool: "p" } }),
          done("r4", 9, { tenant: "b", reuseKey: "theirs" }),
        );
        const { runs } = store;
        expect(await ids(runs.list("a", { limit: 9 }))).toEqual(["r3", "r2", "r1"]);
        expect(await ids(runs.list("a", { limit: 1, after: { id: "r3", acceptedAt: 2 } }))).toEqual(
          ["r2"],
        );
        expect(await ids(runs.list("a", { limit: 9, batch: "b" }))).toEqual(["r2"]);
        expect([await runs.latestCycles("a", 9), await runs.latestCycles("a", 1)]).toEqual([
          [8, 3],
          [8],
        ]);
        expect(
          await Promise.all(["small", "large", "theirs"].map((key) => runs.reusable("a", key))),
        ).toMatchObject([{ result: { id: "r1" }, finishedAt: 2 }, undefined, undefined]);
        const older = (time, withTrail) =>
          sorted(ids(runs.finishedBefore("a", time, { withTrail, limit: 9 })));
        expect([await older(6, false), await older(6, true)]).toEqual([["r1", "r2", "r3"], ["r1"]]);
        await runs.remove({ tenant: "a", runId: "r2" });
        expect(await older(7, false)).toEqual(["r1", "r3", "step"]);
      }));

    it("keeps the parts of each batch apart", () =>
      withStore(async ({ store: { batchParts } }) => {
        const [batch, longer] = ["b", "b1"].map((runId) => ({ tenant: "a", runId }));
        const rows = [{ question: "¿Sí?" }, { question: "No?" }];
        for (const one of [batch, batch, longer]) await batchParts.put(one, "h", rows, 5);
        expect(await batchParts.sizes(batch)).toEqual([{ hash: "h", rows: 2, looseSince: 5 }]);
        await batchParts.keep({ ...batch, hash: "h" });
        await batchParts.removeLoose({ ...longer, hash: "h", looseSince: 4 });
        expect(await batchParts.looseBefore(6, 9)).toEqual([
          { ...longer, hash: "h", looseSince: 5 },
        ]);
        await batchParts.remove(batch);
        const kept = await Promise.all([batch, longer].map((one) => batchParts.get(one, "h")));
        expect(kept).toEqual([undefined, rows]);
      }));

    it("lists watches by tenant", () =>
      withStore(async ({ store: { watches } }) => {
        for (const key of ["a:y", "ab:x", "a:x"]) {
          const [tenant, id] = key.split(":");
          await watches.rows.insert(key, { tenant, id, version: 1 });
        }
        expect(await watches.list("a")).toMatchObject([{ id: "x" }, { id: "y" }]);
        await watches.remove("a", "x");
        expect(await watches.list()).toMatchObject([{ id: "y" }, { tenant: "ab" }]);
      }));

    it("keeps budgets, breakers, pages of results and dead letters, each for its owner", () =>
      withStore(async ({ store: { budgets, breakers, resultPages, letters } }) => {
        await budgets.set("a", 1);
        await budgets.set("a", 0);
        expect([await budgets.get("a"), await budgets.get("ab")]).toEqual([0, undefined]);

        for (const key of ["a:tool x", "ab:tool x"])
          await breakers.rows.insert(key, { failures: 2, version: 1 });
        expect(await breakers.ownedBy("a", 9)).toMatchObject([
          { circuit: "a:tool x", failures: 2 },
        ]);

        const [run, longer] = ["r", "r1"].map((runId) => ({ tenant: "a", runId }));
        const places = [
          [run, 1],
          [run, 10],
          [longer, 1],
        ];
        const kept = () =>
          Promise.all(places.map(async (place) => (await resultPages.get(...place, 0))?.json));
        for (const place of [...places, places[0]])
          await resultPages.put(...place, 0, { json: "ñ", last: true });
        await resultPages.remove(run, 1);
        expect(await kept()).toEqual([undefined, "ñ", "ñ"]);
        await resultPages.remove(run);
        expect(await kept()).toEqual([undefined, undefined, "ñ"]);

        for (const [id, at] of [
          ["y", 2],
          ["x", 2],
          ["z", 1],
          ["z", 9],
        ])
          await letters.add({ tenant: "a", id, at });
        await letters.markReplayed("a", "x", "again");
        await letters.markReplayed("a", "none", "again");
        expect(await letters.list("a", { skip: 0, limit: 2 })).toEqual([
          { tenant: "a", id: "z", at: 1 },
          { tenant: "a", id: "x", at: 2, replayedAs: "again" },
        ]);
        expect([await letters.get("a", "none"), await letters.get("b", "x")]).toEqual([
          undefined,
          undefined,
        ]);
      }));
  });

  describe("of the bus", () => {
    const withBus = (body) => withPorts(body, "bus");
    const run = { tenant: "a", runId: "r" };

    it("gives an event only to those who listen to its run at the time", () =>
      withBus(async ({ bus, clock }) => {
        const heard = { all: [], a: [], b: [] };
        const say = (runId) =>
          bus.emit(Progress, { tenant: "a", runId }, { id: runId, step: "s", message: "" });
        say("unheard");
        await bus.flush();
        const stop = bus.listen(Progress, "all", (_, { runId }) => heard.all.push(runId));
        bus.listen(Progress, run, ({ id }) => heard.a.push(id));
        bus.listen(Progress, { tenant: "b" }, ({ id }) => heard.b.push(id));
        say("other");
        await until(clock, () => heard.all.length > 0);
        stop();
        say("r");
        await until(clock, () => heard.a.length > 0);
        expect(heard).toEqual({ all: ["other"], a: ["r"], b: [] });
      }));

    it("has one replica answer a call, and carries errors with their codes", () =>
      withBus(async ({ bus }) => {
        await expect(bus.call(GetModelLimits, "a", { model: "m" })).rejects.toThrow(NoResponder);
        const asked = [];
        const answer = ({ model }, tenant) => ({ contextTokens: asked.push(`${tenant} ${model}`) });
        for (const replica of [answer, answer]) bus.serve(GetModelLimits, replica);
        bus.serve(GetRun, ({ id }) =>
          Promise.reject(id === "bug" ? new Error("bug") : new CotejoError("not_found", id)),
        );
        expect(await bus.call(GetModelLimits, "a", { model: "m" })).toEqual({ contextTokens: 1 });
        const codeOf = (id) => bus.call(GetRun, "a", { id }).catch(({ code }) => code);
        expect(await Promise.all(["r", "bug", "not a name"].map(codeOf))).toEqual([
          "not_found",
          "internal",
          "invalid",
        ]);
        expect(asked).toEqual(["a m"]);
      }));

    it("keeps a job until it is handled, however large or slow, and drops a repeat of its key", () =>
      withBus(async ({ bus, clock }) => {
        const body = { findings: [], question: "ñ🙂".repeat(300_000) };
        for (const key of ["same", "same"]) await bus.enqueue(Passed, run, body, key);
        const queued = async () => [...(await bus.queuedSubjects([Passed])).keys()];
        expect([await queued(), (await bus.queuedSubjects([Admitted])).size]).toEqual([
          [subjectOf(Passed, "a", "r")],
          0,
        ]);
        const handled = [];
        await bus.consume(Passed, async ({ question }, { tenant, runId }) => {
          handled.push({ tenant, runId, whole: question === body.question });
          await clock.sleep(2 * ACK_WAIT_MS);
        });
        await until(clock, async () => (await queued()).length === 0);
        expect(handled).toEqual([{ ...run, whole: true }]);
      }));

    it("tries a job again after an outage or a takeover, and makes a dead letter of one that cannot be done", () =>
      withBus(async ({ bus, clock }) => {
        const errors = {
          away: outage("Away."),
          taken: new Superseded(),
          refused: invalid("No."),
          bug: new Error("Bug."),
        };
        const [keys, letters] = [{ away: [], taken: [], refused: [], bug: [] }, []];
        await bus.consume(
          Dead,
          async ({ reason }, { runId }) => void letters.push(`${runId} ${reason}`),
        );
        await bus.consume(Admitted, async (_, { runId, messageKey }) => {
          if (keys[runId].push(messageKey) === 1 || runId === "bug") throw errors[runId];
        });
        for (const runId of Object.keys(errors))
          await bus.enqueue(Admitted, { ...run, runId }, { job: 1 }, "1");
        await until(
          clock,
          async () => letters.length === 2 && (await bus.queuedSubjects([Admitted])).size === 0,
        );
        expect(letters).toEqual(["refused No.", "bug Bug."]);
        expect(Object.values(keys).map((some) => [some.length, new Set(some).size])).toEqual([
          [2, 1],
          [2, 1],
          [1, 1],
          [5, 1],
        ]);
      }));

    it("has its workers say which jobs they hold", () =>
      withBus(async ({ bus, clock, random }) => {
        let release;
        await bus.consume(Admitted, () => new Promise((resolve) => (release = resolve)));
        await bus.enqueue(Admitted, run, { job: 1 }, "1");
        await until(clock, () => release);
        const census = new JobCensus(bus, random.id());
        census.call();
        await bus.flush();
        await clock.sleep(300);
        const [[subject, whereabouts]] = await bus.queuedSubjects([Admitted]);
        const { isDisowned } = census.takeAnswers();
        release();
        expect(whereabouts).toEqual({
          queue: Admitted.path,
          askingWorkers: 1,
          ackWaitMs: ACK_WAIT_MS,
        });
        expect([isDisowned(subject, whereabouts), isDisowned("another", whereabouts)]).toEqual([
          false,
          true,
        ]);
      }));
  });
});
