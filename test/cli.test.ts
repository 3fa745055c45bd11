import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { MongoClient } from "mongodb";
import { describe, expect, it, onTestFinished } from "vitest";
import { connectNats } from "#bus";
import { isListening } from "../cli/src/stack/ports.ts";
import manifest from "../package.json" with { type: "json" };
import { API_KEY, startMessagesApi } from "./fakes/messages-api.ts";
import { finding, inTurn, INVOICES, submit } from "./fakes/scripts.ts";
import { cotejo, launch } from "./support/command.ts";
import { eventually, HANDBOOK, scratch, startSystem } from "./support/system.ts";

const newHome = () => ({ COTEJO_HOME: scratch() });
const storedIn = (env, server, file) => readFileSync(join(env.COTEJO_HOME, server, file), "utf8");
const serversUp = (env) =>
  Promise.all(
    ["nats-server", "mongod"].map((server) =>
      isListening("127.0.0.1", JSON.parse(storedIn(env, server, "access.json")).port),
    ),
  );

async function up(env, ...args) {
  const command = launch(["up", "--json", ...args], env);
  onTestFinished(() => command.stop());
  return { ...command, urls: await command.ready() };
}

describe("the embedded stack", () => {
  it("answers with quotes, stops its servers, and still has the result after a restart", async () => {
    const env = newHome();
    const asked = await cotejo(
      ["ask", "--docs", scratch(HANDBOOK), "--id", "first", INVOICES],
      env,
    );
    expect(asked.code).toBe(0);
    expect(asked.stderr).toMatch(/Read 3 files.*Mode: extractive.*search:.*critic: passed 1/s);
    expect(asked.stdout).toMatch(
      /seven years\. \[1\]\n\n\[1\] retention\.md .*Confidence: medium.*Cost: +\$0\.00/s,
    );
    expect(await serversUp(env)).toEqual([false, false]);

    expect((await cotejo(["runs", "show", "first"], env)).stdout).toContain(asked.stdout);
    expect((await cotejo(["runs", "list", "--json"], env)).json).toMatchObject([
      { id: "first", status: "complete" },
    ]);
    expect((await cotejo(["memory", "search", "invoices"], env)).stdout).toContain("seven years");
  });

  it("lets several commands start at once on a new home", async () => {
    const [env, docs] = [newHome(), scratch(HANDBOOK)];
    const runs = await Promise.all(
      [1, 2, 3].map(() => cotejo(["ask", "--json", "--docs", docs, INVOICES], env)),
    );
    expect(runs.map(({ code, json }) => [code, json[0]?.status])).toEqual(
      runs.map(() => [0, "complete"]),
    );
    expect((await cotejo(["runs", "list", "--json"], env)).json).toHaveLength(3);
  });

  it("needs its credentials, and keeps its URLs through SIGKILL of the command or a server", async () => {
    const env = newHome();
    const first = await up(env);
    const anonymous = (url) => url.replace(/\/\/.*@/, "//");
    await expect(connectNats(anonymous(first.urls.nats), "test")).rejects.toThrow(/Authorization/i);
    const mongo = new MongoClient(anonymous(first.urls.mongodb));
    await expect(mongo.db().collection("gatekeeper_runs").findOne()).rejects.toThrow(
      /authentication/,
    );
    await mongo.close();
    expect(statSync(join(env.COTEJO_HOME, "mongod", "access.json")).mode & 0o077).toBe(0);

    // One that runs beside it takes another port, for itself alone.
    const beside = await up(env);
    expect(beside.urls.http).not.toBe(first.urls.http);
    await beside.stop();

    await first.stop("SIGKILL");
    const second = await up(env);
    expect(second.urls).toEqual(first.urls);

    process.kill(Number(storedIn(env, "mongod", "server.pid")), "SIGKILL");
    const asked = await cotejo(["ask", "--json", "--docs", scratch(HANDBOOK), INVOICES], {
      ...newHome(),
      NATS_URL: first.urls.nats,
    });
    expect(asked.json[0].status).toBe("complete");
    expect((await second.stop()).code).toBe(0);
    expect(await serversUp(env)).toEqual([false, false]);
  });

  it("starts on another port when a program has taken its usual one", async () => {
    const env = newHome();
    const first = await up(env);
    await first.stop();
    const squatter = createServer().listen(new URL(first.urls.nats).port, "127.0.0.1");
    onTestFinished(() => squatter.close());
    const refused = await cotejo(["up", "--nats-port", new URL(first.urls.nats).port], env);
    expect([refused.code, refused.stderr]).toEqual([
      3,
      expect.stringContaining("The port may be in use"),
    ]);
    expect((await up(env)).urls.nats).not.toBe(first.urls.nats);
  });

  it("says where text goes and what it may cost, and Ctrl-C cancels the run", async () => {
    const provider = await startMessagesApi(inTurn({ ...submit([]), delayMs: 600_000 }));
    onTestFinished(() => provider.close());
    const env = { ...newHome(), ANTHROPIC_BASE_URL: provider.url, ANTHROPIC_API_KEY: API_KEY };
    const asking = launch(["ask", "--docs", scratch(HANDBOOK), "--budget", "0.25", INVOICES], env);
    await eventually(() => expect(provider.calls).toHaveLength(1));
    const { code, stderr } = await asking.stop("SIGINT");
    expect(code).toBe(130);
    expect(stderr).toContain(`sent to ${provider.url}.\nIt can spend at most $0.25.`);
    expect((await cotejo(["runs", "list", "--json"], env)).json).toMatchObject([
      { status: "cancelled" },
    ]);
  });

  it("is checked by doctor", async () => {
    const healthy = await cotejo(["doctor", "--json"], newHome());
    expect([healthy.code, healthy.json.at(-1).detail]).toEqual([
      0,
      expect.stringContaining("MongoDB answer"),
    ]);
    const unpriced = await cotejo(["doctor"], {
      ...newHome(),
      ANTHROPIC_API_KEY: API_KEY,
      COTEJO_MODEL: "mystery",
    });
    expect([unpriced.code, unpriced.stdout]).toEqual([
      1,
      expect.stringMatching(/FAIL +mode +Model mystery/),
    ]);
  });
});

describe("ask, on a running stack", () => {
  it("answers a file of questions in order, with each row's id", async () => {
    const { env } = await startSystem();
    const rows = [
      { id: 7, question: "Who approves flights?" },
      { id: "b c", question: "What is on Mars?" },
      { question: INVOICES },
    ];
    const folder = scratch({ "q.jsonl": rows.map((row) => JSON.stringify(row)).join("\n") });
    const { json } = await cotejo(["ask", "--json", "--questions", join(folder, "q.jsonl")], env);
    expect(json.map(({ ref, status }) => [ref, status])).toEqual([
      ["7", "complete"],
      ["b c", "insufficient_evidence"],
      [undefined, "complete"],
    ]);
  });

  it("says so when the running researcher lacks the provider that is set here", async () => {
    const system = await startSystem();
    const env = { ...system.env, ANTHROPIC_API_KEY: API_KEY };
    const [asked, doctor] = await Promise.all([
      cotejo(["ask", INVOICES], env),
      cotejo(["doctor"], env),
    ]);
    expect(asked.stderr).toMatch(/Mode: extractive.*\n.*was started without one/);
    expect(doctor.stdout).toMatch(/mode +agent.*running in extractive mode/s);
  });

  it("puts a question to each document of a collection, and says how many it consulted", async () => {
    const { env } = await startSystem();
    const docs = scratch({
      "a.md": "Invoices are kept for five years.",
      "b.md": "Cats purr.",
      "c.pdf": "not a PDF",
    });
    await cotejo(["docs", "add", "--collection", "contracts", docs], env);
    const ask = async (...args) =>
      (await cotejo(["ask", "--json", "--collection", "contracts", ...args, INVOICES], env)).json;

    expect(await ask()).toMatchObject([
      { retrieval: { method: "lexical", documentsInScope: 2, documentsConsulted: 1 } },
    ]);
    const { json } = await cotejo(
      ["search", "--json", "--collection", "contracts", "invoices"],
      env,
    );
    expect(json[0].hits.map(({ source }) => source)).toEqual(["a.md"]);
    expect(await ask("--each-doc")).toMatchObject([
      { document: "a.md", status: "complete", gaps: [] },
      { document: "b.md", status: "insufficient_evidence", gaps: [] },
      { document: "c.pdf", status: "insufficient_evidence", gaps: [{}, { source: "c.pdf" }] },
    ]);
  });

  it("tells equal names from different folders apart", async () => {
    const { env } = await startSystem();
    const root = scratch({
      "2023/policy.md": "Invoices are kept for five years.",
      "2025/policy.md": "Invoices are kept for seven years.",
    });
    const { json } = await cotejo(
      ["ask", "--json", "--docs", join(root, "2023"), "--docs", join(root, "2025"), INVOICES],
      env,
    );
    expect(json[0].findings.map(({ evidence }) => evidence[0].source)).toEqual([
      "2025/policy.md",
      "2023/policy.md",
    ]);
  });

  it("prints no escape sequence from a document, and logs neither its text nor the key", async () => {
    const secret = "Invoices are kept in the \u001b[2Jbasement.";
    const system = await startSystem({
      script: inTurn(submit([finding(secret)])),
      documents: { "a.md": secret },
      processes: ["gatekeeper", "researcher", "critic"],
      env: { COTEJO_LOG_LEVEL: "debug" },
    });
    const { stdout } = await cotejo(
      ["ask", "--id", "logged", "Where are invoices kept?"],
      system.env,
    );
    expect(stdout).toContain("\uFFFD[2Jbasement");
    const logs = (await Promise.all(system.children.map((child) => child.stop())))
      .map(({ stderr }) => stderr)
      .join("");
    expect(logs).toContain('"tenant":"default","runId":"logged"');
    expect(logs).not.toMatch(new RegExp(`basement|invoices|${API_KEY}`, "i"));
  });
});

describe("bad input", () => {
  it.each([
    [["ask", "  "], {}, "question: is empty"],
    [["ask"], {}, "Give a question"],
    [
      ["ask", "--docs", "no-such-folder", "Why?"],
      {},
      "no-such-folder: there is no such file or folder",
    ],
    [["ask", "--questions", "none.txt"], {}, "none.txt: there is no such file"],
    [["ask", "--tenant", "a.b", "Why?"], {}, "Invalid tenant name"],
    [["ask", "--budget", "0,5", "Why?"], {}, "such as 0.25"],
    [["ask", "Why?"], { NATS_URL: "localhost" }, "NATS_URL: must be a URL"],
    [["ask", "Why?"], { COTEJO_SLOTS: "many" }, "COTEJO_SLOTS: must be a whole number"],
    [["ask", "Why?"], { COTEJO_POLICY: "package.json" }, "Invalid policy file"],
    [["ask", "How", "long?"], {}, "Put the question in quotes"],
    [["serve", "cook"], {}, "Allowed choices are gatekeeper"],
  ])("%j with %j exits 2 with one line", async (args, env, message) => {
    const { code, stdout, stderr } = await cotejo(args, { ...newHome(), ...env });
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr.trimEnd().split("\n")).toEqual([expect.stringContaining(message)]);
  });

  it("names a server that does not answer, without its password", async () => {
    const { nats } = await startSystem({ roles: [], killable: true });
    await nats.kill();
    const { code, stderr } = await cotejo(["runs", "list"], { ...newHome(), NATS_URL: nats.url });
    expect([code, stderr]).toEqual([
      3,
      expect.stringMatching(/^cotejo: Cannot connect to NATS at nats:\/\/127[^\n]*\n$/),
    ]);
  });
});

it("prints its version, and its exit codes in the help", async () => {
  expect((await cotejo(["--version"])).stdout).toBe(`${manifest.version}\n`);
  expect(await cotejo(["--help"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Exit codes:"),
  });
});
