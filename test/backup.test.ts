// Runs the commands of docs/operating/backup.md as they are written there.
import { exec } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import which from "which";
import { API_KEY, startMessagesApi } from "./fakes/messages-api.ts";
import { EXACT, INVOICES, questionOf, submit, turnOf, use } from "./fakes/scripts.ts";
import { launch } from "./support/command.ts";
import { callerOf } from "./support/gateway.ts";
import { startPrimary } from "./support/mongod.ts";
import { startEmbedded } from "./support/servers.ts";
import { eventually, HANDBOOK, scratch, times } from "./support/system.ts";

const PAGE = readFileSync(new URL("../docs/operating/backup.md", import.meta.url), "utf8");
const SLOW = "How long are invoices kept, in the end?";
const hasTools = Boolean(which.sync("mongodump", { nothrow: true }));

/** The two commands under a heading of the page, to be run in one folder. */
function commandsUnder(heading) {
  const section = PAGE.split(`## ${heading}\n`)[1].split("\n#")[0];
  const cwd = scratch();
  return Array.from(
    section.matchAll(/```sh\n(.*?)```/gs),
    ([, command]) =>
      (env) =>
        promisify(exec)(command, { cwd, env: { ...process.env, ...env } }),
  );
}

/** A run searches, and then answers. A slow one takes `world.searchMs` to ask for its search. */
async function startProvider() {
  const world = { searchMs: 1_500 };
  const provider = await startMessagesApi((request) => {
    if (turnOf(request) > 0) return submit([EXACT]);
    const delayMs = questionOf(request) === SLOW ? world.searchMs : 0;
    return { ...use("search", { query: "invoices" }), delayMs };
  });
  onTestFinished(() => provider.close());
  const env = { ANTHROPIC_BASE_URL: provider.url, ANTHROPIC_API_KEY: API_KEY };
  const slowCalls = () => provider.calls.filter(({ request }) => questionOf(request) === SLOW);
  return Object.assign(world, { env, slowCalls, billedUsd: provider.billedUsd });
}

/** `token` is one from before the backup. */
async function up(env, token) {
  const command = launch(["up", "--json"], env);
  onTestFinished(() => command.stop());
  const { origin, password } = new URL((await command.ready()).http);
  const http = callerOf(origin, token ?? password);
  return { http, token: password, stop: (signal) => command.stop(signal) };
}

const ask = (http, id, question) =>
  http("POST /v1/runs", { id, question, strategy: "loop", memory: question !== SLOW });

const resultOf = (http, id) =>
  eventually(async () => (await http(`GET /v1/runs/${id}`)).body.result ?? expect.unreachable());

async function keptBy(http) {
  const paths = [
    "me",
    "runs/done",
    "runs/done/trace",
    "documents",
    "documents/text?source=oficina.md",
    "memories?types=note",
  ];
  const replies = await Promise.all(paths.map((path) => http(`GET /v1/${path}`)));
  expect(replies.map(({ status }) => status)).toEqual(paths.map(() => 200));
  return replies.map(({ body }) => body);
}

/** Stores one of everything, and leaves two runs unfinished, the first in the middle of a call. */
async function fill({ http }, provider) {
  const files = Object.entries(HANDBOOK).map(([name, text]) => ({ name, text }));
  await http("POST /v1/documents", { files });
  await http("PUT /v1/budget", { limitUsd: 25 });
  await http("POST /v1/memories", { content: "The lockers are on the third floor." });
  await ask(http, "done", INVOICES);
  expect((await resultOf(http, "done")).status).toBe("complete");
  const kept = await keptBy(http);
  expect(kept.at(-1).memories).toHaveLength(1);
  await ask(http, "first", SLOW);
  await ask(http, "second", SLOW);
  await eventually(() => expect(provider.slowCalls()).not.toEqual([]));
  return kept;
}

async function expectWhole({ http }, kept) {
  expect(await keptBy(http)).toEqual(kept);
  expect((await http("GET /v1/memories/search?query=lockers")).body.memories).toHaveLength(1);
  for (const id of ["first", "second"]) {
    expect(await resultOf(http, id)).toMatchObject({
      status: "complete",
      findings: [{ claim: EXACT.claim }],
    });
  }
  return eventually(async () => {
    const { body: budget } = await http("GET /v1/budget");
    expect(budget).toMatchObject({ limitUsd: 25, heldUsd: 0 });
    return budget;
  });
}

async function withStandalone() {
  const mongod = await startEmbedded("mongod");
  onTestFinished(() => mongod.stop());
  return { COTEJO_HOME: scratch(), MONGODB_URL: mongod.url };
}

it.for([
  {
    heading: "The embedded stack",
    placeOf: () => ({ COTEJO_HOME: join(scratch(), "home") }),
    canRun: true,
  },
  { heading: "A standalone MongoDB", placeOf: withStandalone, canRun: hasTools },
])(
  "$heading is restored whole onto an empty NATS, and repeats no call",
  async ({ heading, placeOf, canRun }, { skip }) => {
    skip(!canRun, "mongodump is not on PATH");
    const [backUp, restore] = commandsUnder(heading);
    const [provider, old, fresh] = await Promise.all([startProvider(), placeOf(), placeOf()]);
    const env = { ...provider.env, COTEJO_SLOTS: "1" };
    const before = await up({ ...env, ...old });
    const kept = await fill(before, provider);
    await before.stop();
    expect(provider.slowCalls()).toHaveLength(1);
    provider.searchMs = 0;

    await backUp(old);
    await restore(fresh);
    const budget = await expectWhole(await up({ ...env, ...fresh }, before.token), kept);
    expect(provider.slowCalls()).toHaveLength(4);
    expect(budget.spentUsd).toBeCloseTo(provider.billedUsd(), 4);
  },
);

async function startReplicaSet() {
  const { host } = await startPrimary();
  return {
    COTEJO_HOME: scratch(),
    SERVER_URL: `mongodb://${host}/?replicaSet=rs`,
    MONGODB_URL: `mongodb://${host}/cotejo?replicaSet=rs`,
  };
}

it.runIf(hasTools)("restores a dump of a replica set that was taken under load", async () => {
  const [backUp, restore] = commandsUnder("A replica set");
  const [provider, old, fresh] = await Promise.all([
    startProvider(),
    startReplicaSet(),
    startReplicaSet(),
  ]);
  provider.searchMs = 600_000;
  const before = await up({ ...provider.env, ...old });
  const kept = await fill(before, provider);
  const load = { asked: 0, over: false };
  const loading = times(4, async () => {
    while (!load.over) await ask(before.http, `load${load.asked++}`, `${INVOICES} (${load.asked})`);
  });
  const { stderr } = await backUp(old);
  load.over = true;
  await loading;
  expect(stderr).toMatch(/dumped [1-9]\d+ oplog entries/);
  await before.stop("SIGKILL");
  provider.searchMs = 0;

  await restore(fresh);
  const after = await up({ ...provider.env, ...fresh }, before.token);
  const ids = await times(load.asked, async (n) =>
    (await after.http(`GET /v1/runs/load${n}`)).status === 200 ? [`load${n}`] : [],
  );
  const results = await Promise.all(
    [...ids.flat(), "done", "first", "second"].map((id) => resultOf(after.http, id)),
  );
  expect(results.length).toBeGreaterThan(3);
  expect(results.filter(({ status }) => status !== "complete")).toEqual([]);
  const budget = await expectWhole(after, kept);
  expect(budget.spentUsd).toBeCloseTo(
    results.reduce((sum, { cost }) => sum + cost.usd, 0),
    4,
  );
});
