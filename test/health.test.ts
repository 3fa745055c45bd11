import { expect, it, onTestFinished } from "vitest";
import { checkStreams } from "#bus";
import { GetBudget, GetRun, Role } from "#contracts";
import { readinessOf } from "../cli/src/health.ts";
import { inTurn, INVOICES, isJudge, REWORDED, submit } from "./fakes/scripts.ts";
import { cotejo, skewedBy } from "./support/command.ts";
import { openLink } from "./support/link.ts";
import { addReplica } from "./support/replica.ts";
import { eventually, silent, startSystem, times } from "./support/system.ts";

const answer = inTurn(submit([REWORDED]));
const askMany = async (system, count, request) =>
  (
    await times(count, (n) => system.ask(INVOICES, { user: `u${n}`, memory: false, ...request }))
  ).map(({ status }) => status);
const completed = (count) => Array(count).fill("complete");

/** A replica that reaches one of its servers through a link. */
async function behindLink({ env }, setting, role, log) {
  const link = await openLink(env[setting]);
  onTestFinished(() => link.close());
  const replica = await addReplica({ env: { ...env, [setting]: link.url } }, role, log);
  onTestFinished(() => link.mend());
  return { ...replica, link };
}

it("leaves the work of any role to its other replicas while one is cut off from MongoDB", async () => {
  const system = await startSystem({ script: answer });
  const told = [];
  const log = Object.create(silent);
  log.child = ({ role }) => {
    const tell = (...args) => told.push(`${role}: ${args.at(-1)}`);
    return Object.assign(silent.child({}), { warn: tell, info: tell });
  };
  const allSay = (words) =>
    eventually(() => {
      for (const role of Role.options)
        expect(told).toContainEqual(expect.stringMatching(`${role}: .*${words}`));
    }, 10_000);
  const replicas = await Promise.all(
    Role.options.map((role) => behindLink(system, "MONGODB_URL", role, log)),
  );

  for (const { link } of replicas) link.cut();
  // With no patience, each is answered or refused: none is left to time out.
  const reads = times(8, () => system.bus.call(GetBudget, "default", {}, 20_000).catch((e) => e));
  await allSay("takes no work");
  for (const { message = "cannot reach MongoDB" } of await reads)
    expect(message).toContain("cannot reach MongoDB");
  expect(await askMany(system, 6)).toEqual(completed(6));

  for (const { link } of replicas) link.mend();
  await allSay("takes work");
});

it("goes by MongoDB's clock, and doctor names the replicas whose own is wrong", async () => {
  const system = await startSystem({
    script: (request) => ({ ...answer(request), delayMs: isJudge(request) ? 0 : 2_200 }),
  });
  await Promise.all([600_000, -600_000].map((ms) => system.spawn("gatekeeper", skewedBy(ms))));
  const [statuses, doctor] = await Promise.all([
    askMany(system, 8, { limits: { seconds: 300 } }),
    cotejo(["doctor", "--json"], system.env),
  ]);

  expect(statuses).toEqual(completed(8));
  await eventually(async () => expect((await system.call(GetBudget)).heldUsd).toBe(0));
  expect((await system.call(GetBudget)).spentUsd).toBeCloseTo(system.provider.billedUsd(), 4);
  const { detail } = doctor.json.find(({ check, ok }) => check === "clocks" && !ok);
  for (const skew of ["ahead", "behind"])
    expect(detail).toMatch(RegExp(`gatekeeper .* 600 s ${skew}`));
});

it("is not ready once NATS's store is deleted, mends the streams, and repeats no call", async () => {
  let answerNow;
  const held = new Promise((resolve) => (answerNow = resolve));
  const system = await startSystem({
    script: (request) => held.then(() => answer(request)),
    killable: true,
  });
  const { bus, store, provider } = system;
  const isReady = async (role) =>
    (await readinessOf({ bus, store, roles: [role], accepting: true })).ready;
  const inHand = system.ask(INVOICES, { memory: false });
  await eventually(() => expect(provider.calls).toHaveLength(1));

  system.nats.wipe();
  await eventually(async () => expect(await isReady("researcher")).toBe(false));
  expect(await isReady("gateway")).toBe(true);
  const later = askMany(system, 1);
  await eventually(() => expect(provider.calls).toHaveLength(2), 60_000);
  answerNow();

  expect([(await inHand).status, ...(await later)]).toEqual(completed(2));
  expect(provider.calls.filter(({ request }) => !isJudge(request))).toHaveLength(2);
  await eventually(() => checkStreams(bus));
});

it("answers reads while JetStream hangs", async () => {
  const system = await startSystem({ roles: ["researcher", "critic", "library"] });
  const { link, bus } = await behindLink(system, "NATS_URL", "gatekeeper");
  const { id } = await system.ask(INVOICES, { memory: false });
  // The server reads no further on a connection that waits for a stream.
  link.cutAt("$JS.");
  void bus.manager({ recheck: true }).catch(() => {});
  await times(2, () => bus.flush());
  expect((await system.bus.call(GetRun, "default", { id })).result.status).toBe("complete");
});
