// Cotejo as it is deployed: each role in a process of its own, started by the real command.
import { rmSync } from "node:fs";
import { pino } from "pino";
import { Bus } from "#bus";
import { Client } from "#client";
import { Closed, Passed, Role } from "#contracts";
import { sleep } from "#runtime";
import { API_KEY } from "../../fakes/messages-api.ts";
import { folderWith, launch } from "../../support/command.ts";
import { claimFor, DOCUMENTS, MODEL, questionFor, SEARCHES_PER_RUN } from "./workload.ts";

const DAY = { usd: 100_000 };
const POLICY = { installation: { day: DAY }, defaults: { day: DAY } };

export async function install({ nats, mongodbUrl, provider, memory }) {
  const home = folderWith({ "policy.json": JSON.stringify(POLICY) });
  const settings = {
    COTEJO_HOME: home,
    COTEJO_MODEL: MODEL,
    NATS_URL: nats.url,
    MONGODB_URL: mongodbUrl,
    ANTHROPIC_BASE_URL: provider.url,
    ANTHROPIC_API_KEY: API_KEY,
  };
  const bus = await Bus.connect(nats.url, pino({ level: "silent" }));
  const client = new Client(bus, "default");
  const processes = [];
  let documentSets;

  const requestFor = (run) => ({
    id: `run-${run}`,
    question: questionFor(run),
    strategy: "loop",
    documentSets,
    memory,
  });

  /** Throws unless the run did all of the workload. */
  function verify(run, result) {
    const searches = result.cost.toolCalls - Number(memory);
    const right = result.status === "complete" && result.findings[0].claim === claimFor(run);
    if (!right || searches !== SEARCHES_PER_RUN)
      throw new Error(`Cotejo got run ${run} wrong: ${JSON.stringify(result)}`);
  }

  async function serve(role, overrides) {
    const child = { role, ...launch(["serve", role, "--json"], { ...settings, ...overrides }) };
    processes.push(child);
    await child.ready();
    return child;
  }

  return {
    bus,
    client,
    mongodbUrl,
    serve,
    requestFor,
    verify,
    ask: async (run) => verify(run, await client.ask(requestFor(run))),
    pids: () => Object.fromEntries(processes.map(({ role, pid }) => [role, pid])),
    /** Waits for the work that follows results, so that none of it falls in the peer's time. */
    async idle() {
      while ((await bus.queuedSubjects([Closed, Passed])).size > 0) await sleep(50);
    },
    async start(settingsOf = (_role) => ({})) {
      await Promise.all(Role.options.map((role) => serve(role, settingsOf(role))));
      const files = DOCUMENTS.map(({ name, sections }) => {
        const text = sections.map(({ heading, text }) => `## ${heading}\n\n${text}\n`).join("\n");
        return { name, origin: name, bytes: Buffer.from(text) };
      });
      documentSets = (await client.addDocuments(files)).sets;
    },
    async stop() {
      await Promise.all([bus.close(), ...processes.map((child) => child.stop("SIGKILL"))]);
      rmSync(home, { recursive: true });
    },
  };
}
