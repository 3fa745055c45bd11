import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect, headers } from "@nats-io/transport-node";
import { expect, it, onTestFinished } from "vitest";
import { Bus } from "#bus";
import { Client } from "#client";
import { GetBudget, GetWebProvider, ListRuns, SetBudget } from "#contracts";
import { ServerProcess } from "../cli/src/stack/server-process.ts";
import { cotejo, launch } from "./support/command.ts";
import { freshDatabase, programOf, startConfiguredNats } from "./support/servers.ts";
import { eventually, HANDBOOK, scratch, silent, startSystem } from "./support/system.ts";

const QUESTION = "How long are invoices kept?";

/** A plain NATS client, which notes what it hears and what the server denies it. */
async function signIn(address, { user, password: pass, inboxPrefix }) {
  const nats = await connect({ servers: address, user, pass, inboxPrefix });
  onTestFinished(() => nats.close());
  const denied = [];
  void (async () => {
    for await (const { error } of nats.status()) if (error?.subject) denied.push(error.subject);
  })();
  return {
    nats,
    denied,
    hear(...subjects) {
      const heard = [];
      for (const subject of subjects)
        nats.subscribe(subject, { callback: (error, message) => error || heard.push(message) });
      return heard;
    },
    call: async (subject, body = {}) =>
      (await nats.request(subject, JSON.stringify(body), { timeout: 20_000 })).json(),
  };
}

it("holds each tenant to its own subjects, on a server that reads the generated file", async () => {
  const folder = scratch({
    ...HANDBOOK,
    "nats.conf": "jetstream { store_dir: $STORE }\ninclude ./users.conf\n",
  });
  const out = join(folder, "users.conf");
  const permissions = (...args) =>
    cotejo(["permissions", "--json", "--out", out, ...args], { COTEJO_HOME: folder });
  const logins = Object.fromEntries(
    (await permissions("acme", "globex")).json.map((login) => [login.tenant ?? login.user, login]),
  );
  expect(statSync(out).mode & 0o777).toBe(0o600);
  const server = await startConfiguredNats(folder, "nats.conf");
  onTestFinished(() => server.stop());
  const urlOf = (name) => logins[name].url.replace("localhost:4222", server.address);

  // An installation from before permissions has a stream that acknowledges requests.
  const earlier = await Bus.connect(urlOf("services"), silent);
  const { streams } = await earlier.manager();
  await streams.update("COTEJO_REQUESTS", { no_ack: false });
  onTestFinished(() => earlier.close());

  const services = launch(["up", "--json"], {
    COTEJO_HOME: folder,
    NATS_URL: urlOf("services"),
    MONGODB_URL: freshDatabase(process.env.TEST_MONGODB_URL),
  });
  onTestFinished(() => services.stop("SIGKILL"));
  await services.ready();

  // The command works with a tenant's credentials, and trips over no permission.
  const asked = await cotejo(
    ["ask", "--json", "--tenant", "acme", "--docs", join(folder, "retention.md"), QUESTION],
    { COTEJO_HOME: folder, NATS_URL: urlOf("acme") },
  );
  expect(asked).toMatchObject({ code: 0, json: [{ status: "complete" }] });
  expect(server.log()).not.toMatch(/violation/i);

  const [acme, globex, operator, observer] = await Promise.all(
    ["acme", "globex", "operator", "services"].map((name) => signIn(server.address, logins[name])),
  );
  const everything = observer.hear("cotejo.v1.>", "_INBOX.>");
  await observer.nats.flush();

  // Globex cannot listen in on Acme's run, nor on the services.
  const unreadable = [
    ">",
    "cotejo.v1.*.event.>",
    "cotejo.v1.acme.event.>",
    "cotejo.v1.acme.request.research",
    "cotejo.v1.globex.api.>",
    "cotejo.v1.globex.internal.>",
    "_INBOX.>",
    "_INBOX.*.>",
    "_INBOX.acme.>",
    "_INBOX.~cotejo.>",
    "$JS.>",
  ];
  const overheard = globex.hear(...unreadable);
  const own = acme.hear("cotejo.v1.acme.event.mine.finished");
  await globex.nats.flush();
  acme.nats.publish(
    "cotejo.v1.acme.request.research",
    JSON.stringify({ id: "mine", question: QUESTION }),
  );
  await eventually(() => expect(own[0].json().status).toBe("complete"));
  expect((await acme.call("cotejo.v1.acme.api.get", { id: "mine" })).status).toBe("complete");
  await eventually(() => expect(globex.denied.splice(0)).toEqual(unreadable));
  expect(overheard).toEqual([]);

  // It cannot publish as Acme, to admin, or in a service's place, even for itself.
  const unwritable = [
    "cotejo.v1.acme.request.research",
    "cotejo.v1.acme.api.cancel",
    "cotejo.v1.globex.admin.budget.set",
    "cotejo.v1.globex.internal.work.run.judged",
    "cotejo.v1.globex.internal.work.run.checked",
    "cotejo.v1.globex.internal.lease",
    "cotejo.v1.globex.event.run.finished",
    "cotejo.permissions.off",
    "_INBOX.acme.x",
    "$JS.API.STREAM.PURGE.COTEJO_WORK",
  ];
  for (const subject of unwritable) globex.nats.publish(subject, "{}");
  await eventually(() => expect(globex.denied).toEqual(unwritable));

  // Nor can it have a service, or JetStream, publish there for it.
  const elsewhere = [
    "_INBOX.acme.steered",
    "_INBOX.globex2.steered",
    "_INBOX.steered",
    "cotejo.v1.acme.event.steered.finished",
    "cotejo.v1.acme.internal.work.steered.closed",
    "cotejo.v1.globex.admin.steered",
    "$JS.API.STREAM.PURGE.steered",
  ];
  const replies = observer.hear("_INBOX.globex.>");
  const ended = globex.hear("cotejo.v1.globex.event.*.finished");
  const rollup = headers();
  rollup.set("Nats-Rollup", "all");
  for (const [n, reply] of elsewhere.entries()) {
    const send = (path, id, options) =>
      globex.nats.publish(`cotejo.v1.globex.${path}`, JSON.stringify({ id, question: QUESTION }), {
        reply,
        ...options,
      });
    send("api.submit", `call${n}`);
    send("request.research", `queued${n}`);
    // JetStream refuses this header, and would say so in a reply.
    send("request.research", `rollup${n}`, { headers: rollup });
  }
  // A newer server itself refuses the last of these, so that run may never start.
  const ids = elsewhere.map((_, n) => `queued${n}`);
  await eventually(async () => {
    expect(ended.length).toBeGreaterThanOrEqual(ids.length - 1);
    const { runs } = await globex.call("cotejo.v1.globex.api.list");
    expect([ids, ids.slice(0, -1)]).toContainEqual(runs.map(({ id }) => id).sort());
  });
  await observer.nats.flush();
  expect(replies).toHaveLength(1);
  expect(everything.map(({ subject }) => subject).filter((s) => /steered/.test(s))).toEqual([]);
  expect((await streams.info("COTEJO_REQUESTS")).config.no_ack).toBe(true);

  // An operator reaches admin and any tenant's calls, and still cannot forge a verdict.
  const asOperator = await Bus.connect(urlOf("operator"), silent, { asClient: true });
  const asTenant = await Bus.connect(urlOf("acme"), silent, { asClient: true });
  onTestFinished(() => Promise.all([asOperator.close(), asTenant.close()]));
  const inbox = acme.hear("_INBOX.acme.>");
  await acme.nats.flush();
  await new Client(asOperator, "acme").call(SetBudget, { limitUsd: 3 });
  await acme.nats.flush();
  expect(inbox).toEqual([]);
  expect((await asOperator.call(GetBudget, "acme", {})).limitUsd).toBe(3);
  operator.nats.publish("cotejo.v1.acme.internal.work.run.judged", "{}");
  await eventually(() => expect(operator.denied).toHaveLength(1));
  const refusal = { code: "invalid", message: expect.stringMatching(/credentials do not allow/) };
  // `ask --web` must be able to say where searches go.
  expect(await asTenant.call(GetWebProvider, "acme", {})).toHaveProperty("host");
  await expect(asTenant.call(SetBudget, "acme", { limitUsd: 9 })).rejects.toMatchObject(refusal);
  await expect(asTenant.call(ListRuns, "globex", {})).rejects.toMatchObject(refusal);

  // Removing a tenant leaves the others' passwords, and a reload shuts it out.
  await permissions("--remove", "globex");
  expect(readFileSync(out, "utf8")).not.toContain("globex");
  server.reload();
  await expect(globex.nats.closed()).resolves.toBeInstanceOf(Error);
  expect((await acme.call("cotejo.v1.acme.api.budget")).limitUsd).toBe(3);
  // JetStream outlives the reload, which it does not if only the -js flag asked for it.
  expect((await streams.info("COTEJO_REQUESTS")).config.no_ack).toBe(true);

  writeFileSync(out, "port: 4222\n");
  expect(await permissions("acme")).toMatchObject({ code: 2, stdout: "" });
  expect(readFileSync(out, "utf8")).toBe("port: 4222\n");
});

it("applies to the embedded NATS too, whose own URL stays the same", async () => {
  const home = scratch();
  const { json } = await cotejo(["permissions", "acme", "--embedded", "--json"], {
    COTEJO_HOME: home,
  });
  const server = await ServerProcess.start({
    server: "nats-server",
    program: await programOf("nats-server"),
    folder: join(home, "nats-server"),
    host: "127.0.0.1",
  });
  onTestFinished(() => server.stop());
  const services = await Bus.connect(server.url, silent);
  const acme = await Bus.connect(json.at(-1).url, silent, { asClient: true });
  onTestFinished(() => Promise.all([services.close(), acme.close()]));

  expect(services.permissionsOn).toBe(true);
  services.serve(ListRuns, () => ({ runs: [] }));
  await services.flush();
  expect(await acme.call(ListRuns, "acme", {})).toEqual({ runs: [] });
  await expect(acme.call(ListRuns, "globex", {})).rejects.toThrow(/do not allow/);
});

it("without permissions, answers at any inbox but never on Cotejo's own subjects", async () => {
  const { bare, db } = await startSystem({ roles: ["gatekeeper"] });
  const submit = (id, reply) =>
    bare.request("cotejo.v1.default.api.submit", JSON.stringify({ id, question: QUESTION }), {
      reply,
      noMux: true,
      timeout: 20_000,
    });
  bare.publish("cotejo.v1.default.api.submit", JSON.stringify({ id: "x", question: QUESTION }), {
    reply: "cotejo.v1.other.event.x.finished",
  });
  expect((await submit("usual", "_INBOX.abc.def")).json()).toEqual({ id: "usual" });
  expect((await submit("custom", "replies.app")).json()).toEqual({ id: "custom" });
  expect(await db.collection("gatekeeper_runs").distinct("id")).toEqual(["custom", "usual"]);
  const ack = await bare.request("cotejo.v1.default.request.research", '{"question":"Why?"}');
  expect(ack.json()).toMatchObject({ stream: "COTEJO_REQUESTS" });
});
